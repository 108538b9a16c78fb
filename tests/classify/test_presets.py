import numpy as np
import pytest
from conftest import flags_for

import condattn
from condattn.classify.config import Config
from condattn.classify.experiments.folder import Experiment
from condattn.classify.record import read_record
from condattn.text.piece_vectors import included_vectors


def test_the_paper_preset_has_the_papers_settings_and_none_of_ours():
    config = Config.of({"preset": "paper", "dataset": "starter", "vectors": "wordllama", "lexicons": ["afinn"]})
    assert config.settled(100) == config.settled(100_000) == config
    assert (config.hidden_size, config.batch_size, config.clip_norm) == (300, 64, 0.5)
    assert (config.noise, config.dropout) == (0.1, 0.2)
    assert {config.gate_rate, config.attention_rate, config.input_gain, config.lexicon_scale} == {1}
    assert not any([config.word_dropout, config.lexicon_dropout, config.embedding_dropout, config.weight_decay])
    assert not any([config.average_weights, config.calibrate, config.class_weights, config.start_as_baseline])
    assert not config.reading.tokenizer.rules.negation


def test_a_flag_overrides_it_even_with_the_usual_default(files, cli, tmp_path):
    assert cli("train", "--preset=paper", *flags_for(files), "--dropout=0.3", "--out", tmp_path / "m", "--json").json
    record = read_record(tmp_path / "m" / "run.json")
    assert (record.config.dropout, record.config.hidden_size, record.config.noise) == (0.3, 8, 0.1)
    assert "--no-calibrate" in record.command and "--preset" not in record.command


def test_an_experiment_takes_it_and_is_not_resumed_under_another(files, tmp_path):
    small = {"variants": "baseline", "seeds": 1, "jobs": 1, "hidden_size": 8, "epochs": 1}
    condattn.experiment(**files, **small, preset="paper", out=tmp_path / "paper")
    assert Experiment(tmp_path / "paper").records()[0][0].config.batch_size == 64
    condattn.experiment(**files, **small, out=tmp_path / "ours")
    with pytest.raises(ValueError, match="batch_size was 32 and is now 64"):
        condattn.experiment(**files, **small, preset="paper", out=tmp_path / "ours")


def test_it_says_how_to_get_all_that_is_missing(cli, no_downloads):
    result = cli("train", "--dataset=starter", "--preset=paper")
    assert result.refused("resources add spacy-lg", "resources get mpqa", "resources add emolex", "--vectors")
    assert cli("train", "--dataset=starter", "--preset=papers").refused("preset", "paper")


def test_an_estimator_takes_its_vectors_and_lexicons_too(no_downloads):
    with pytest.raises(ValueError, match=r"spacy-lg.*emolex"):
        condattn.LexiconClassifier(settings={"preset": "paper"}).fit(["good", "bad"], [1, 0])


def test_random_vectors_tell_words_apart_and_know_no_meanings():
    vectors = included_vectors("random-256").matrix(["good", "great", "good"]).astype(float)
    good, great, again = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert good @ again == pytest.approx(1) and abs(good @ great) < 0.2
    assert list(vectors[0, :4]) == [-0.25, 0.25, 0.25, 0.25]  # the SHA-256 of "good" starts with 7
