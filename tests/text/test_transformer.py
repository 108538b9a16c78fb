import json
import os
import pickle
import re
import shutil
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest
from conftest import FILLER, ROOT, TINY
from helpers.encoders import transformers, write_encoder
from helpers.gradients import assert_complete
from helpers.targets import write_coded, write_rated
from safetensors.numpy import load_file
from tokenizers import Tokenizer as Pieces
from tokenizers import models, pre_tokenizers, trainers

import condattn
from condattn.classify.config import Config
from condattn.classify.explain.tokens import explain
from condattn.classify.inputs import read_inputs
from condattn.classify.run import train_and_save
from condattn.classify.scores import scores_of
from condattn.classify.variants import VARIANTS
from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.data.records import PublishedTexts
from condattn.files.dataset_file import DataFile
from condattn.nn.epochs import warming_then_falling
from condattn.resources import encoders, library
from condattn.studies.config import StudyConfig
from condattn.studies.evaluator import Evaluator
from condattn.studies.folder import Task
from condattn.studies.inputs import read_study_inputs
from condattn.studies.runner import begin
from condattn.text import state_cache
from condattn.text.corpus import Reading
from condattn.text.encoding import encode_cached
from condattn.text.tokenizer import Tokenizer
from condattn.text.transformer import PretrainedEncoder, alignment, shared_encoder
from condattn.text.tuning import Learner, Tunable, TunedEncoder, Tuning

TEXT = "the cat the dog: I don't 😀 #goodfilm SOOO"
tokenize = Tokenizer()
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["WordPiece", "byte-level"])
def folder(request, tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"), request.param)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("bert"), "WordPiece")


@pytest.fixture
def encoder(folder):
    return PretrainedEncoder(encoders.find_encoder(str(folder)))


def test_each_token_gets_the_pieces_that_spell_it(encoder):
    tokens, pieces = tokenize(TEXT).tokens, encoder._tokenizer(TEXT, return_offsets_mapping=True)["offset_mapping"]
    shares = alignment(tokens, pieces)
    spelled = ["".join(dict.fromkeys(TEXT[slice(*pieces[p])] for p in row.nonzero()[:, 0])).strip() for row in shares]
    found = dict(zip((token.text for token in tokens), spelled, strict=True))
    assert [found[word] for word in ("the", "dog", "😀", "good", "film", "<hashtag>")] == [
        "the",
        "dog",
        "😀",
        "good",
        "film",
        "",
    ]
    assert (found["do"][:2], found["not"][-2:]) == ("do", "'t")
    assert shares.any(dim=1).all()
    assert not (shares[0] * shares[2]).any()  # each "the" has its own


def test_a_text_past_the_window_is_read_to_its_end(encoder):
    long, other_end = (encoder.states([tokenize("the film was good " * 40 + last)]) for last in ("plot", "cast"))
    assert long.shape == (161, 16)
    assert np.abs(long).sum(axis=1).all()
    assert np.array_equal(long[:20], other_end[:20])
    assert not np.allclose(long[-1], other_end[-1], atol=0.01)


def test_the_cache_resumes_and_equals_live_encoding(encoder, monkeypatch):
    texts = PublishedTexts([TEXT, "", "good film", "so dull " * 30, "a plot"])
    live = np.concatenate([encoder.states([tokenize(text)]) for text in texts])
    monkeypatch.setattr(state_cache, "_TEXTS_PER_CHUNK", 2)
    with pytest.raises(ZeroDivisionError):
        encode_cached(texts, Reading(Tokenizer(2), 512), encoder, progress=lambda share: 1 / 0)
    shares = []
    assert np.allclose(
        encode_cached(texts, Reading(Tokenizer(2), 512), encoder, progress=shares.append).vectors, live, atol=4e-3
    )
    assert shares == [0.8, 1.0]


def test_a_users_own_texts_are_encoded_once_and_leave_no_file(encoder, home):
    texts = [TEXT, "", "a private plot"]
    live = np.concatenate([encoder.states([tokenize(text)]) for text in texts])
    first, again = (encode_cached(texts, Reading(Tokenizer(2), 512), encoder).vectors for _ in range(2))
    assert first is again and np.allclose(first, live, atol=4e-3)
    assert os.name == "nt" or not [file for file in home.rglob("*") if file.is_file()]


@pytest.mark.parametrize("fine_tune", [False, True])
def test_a_codebook_lets_an_encoder_learn_from_few_rows_or_none(bert, files, fine_tune):
    codebook = {"negative": "bad, awful", "positive": "good, great"}
    settings = TINY | {"codebook": codebook, "encoder": bert, "fine_tune": fine_tune, "epochs": 1}
    classifier = condattn.LexiconClassifier(files["lexicons"], **settings)
    texts = ["a bad film", "a good film", "an awful plot", "a great plot"]
    classifier.fit(texts, ["negative", "positive"] * 2 if fine_tune else None)
    assert list(classifier.predict(["so good", "so bad"])) == ["positive", "negative"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_predicts_live_as_it_scored_from_the_cache(bert, files, tmp_path, variant):
    model = condattn.load(condattn.train(**files, **TINY, encoder=bert, variant=variant, out=tmp_path / "m").checkpoint)
    assert_complete(model)
    record = model.record
    test = library.load_dataset(record.config.source).test
    right = [
        each.label == model.labels[label] for each, label in zip(model.predict(test.texts), test.labels, strict=True)
    ]
    assert np.mean(right) == pytest.approx(record.test["accuracy"])
    explanation = explain(model, "a good film")
    label, (shortened,) = explanation.prediction.label, model.predict(["a film"])
    expected = explanation.prediction.probabilities[label] - shortened.probabilities[label]
    assert explanation.leave_one_out[1] == pytest.approx(expected, abs=1e-3)


def test_a_changed_encoder_is_noticed(folder, files, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "encoder")
    trained = condattn.train(**files, **TINY, encoder=copy)
    (copy / "model.safetensors").write_bytes(b"other")
    with pytest.raises(UserError, match="not the one this model was trained on"):
        condattn.load(trained.checkpoint)


def test_a_repositorys_own_code_is_never_run(tmp_path, cli):
    (tmp_path / "config.json").write_text('{"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}')
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert cli("train", "--dataset=starter", "--variant=baseline", "--encoder", tmp_path).refused("no code of its own")
    assert not (tmp_path / "ran").exists()


def test_offline_or_without_the_extra_the_message_says_what_to_do(cli, monkeypatch):
    command = ("train", "--dataset=starter", "--variant=baseline", "--encoder=nobody/nothing")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert cli(*command).refused("nobody/nothing", "connection")
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    assert cli(*command).refused("[transformers]")


def test_the_manuals_example_of_a_foreign_encoder_runs():
    manual = (ROOT / "docs" / "command-line-and-python.md").read_text(encoding="utf-8")
    (example,) = (
        code for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "ConditionedAttention" in code
    )
    exec(example, names := {})
    assert names["logits"].shape == (2, 3)
    assert names["model"].attention.gate.weight.grad.abs().sum() > 0


def test_the_encoder_reads_repaired_html_as_the_plain_text(encoder):
    web, plain = (
        encoder.states([tokenize(text)]) for text in ("I don&#39;t<br />go\u00adod film", "I don't\ngood film")
    )
    assert np.array_equal(web, plain)


def test_an_encoder_without_its_tokenizer_is_refused(folder, tmp_path):
    bare = shutil.copytree(folder, tmp_path / "bare", ignore=shutil.ignore_patterns("token*", "special*"))
    with pytest.raises(UserError, match="tokenizer"):
        PretrainedEncoder(encoders.find_encoder(str(bare))).states([tokenize(TEXT)])


def test_an_encoder_folder_is_the_same_with_other_line_endings(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    revision = encoders.find_encoder(str(copy)).revision
    (copy / "config.json").write_bytes((copy / "config.json").read_bytes().replace(b"\n", b"\r\n"))
    assert encoders.find_encoder(str(copy), revision).revision == revision


def test_a_sentencepiece_model_is_fetched(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **options: asked.append(options) or tmp_path)
    encoders.find_encoder("some/encoder")
    assert any(fnmatch("spiece.model", pattern) for pattern in asked[0]["allow_patterns"])


@pytest.mark.parametrize(
    ("family", "sizes"),
    [
        ("xlnet", {"d_model": 16, "n_layer": 2, "n_head": 2, "d_inner": 16}),
        ("modernbert", {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "pad_token_id": 0}),
        ("gpt2", {"n_embd": 16, "n_layer": 2, "n_head": 2}),
        ("qwen2", {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 2}),
    ],
)
def test_other_families_encode_too(tmp_path, family, sizes):
    tokenizer = Pieces(models.BPE())  # like theirs, it adds no pieces of its own
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    tokenizer.train_from_iterator([TEXT], trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet()))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path)
    config = transformers.AutoConfig.for_model(family, vocab_size=400, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    encoder, texts = PretrainedEncoder(encoders.find_encoder(str(tmp_path))), [*map(tokenize, ["the cat", "", TEXT])]
    states = encoder.states(texts)
    assert len(states) == sum(len(text.tokens) for text in texts) and np.abs(states).sum(axis=1).all()
    np.testing.assert_allclose(states[:2], encoder.states(texts[:1]), atol=2e-3)
    tuned = TunedEncoder(encoder, Tuning("top", 1))
    if family == "xlnet":  # whose layers take their input time first
        with pytest.raises(UserError, match="`tune` to all"):
            Learner(tuned)
    else:
        cached = Tunable.of([text.text for text in texts], Reading(tokenize, 512), Learner(tuned))
        np.testing.assert_allclose(cached.batch(np.arange(3)).vectors.detach(), tuned.states(texts), atol=1e-2)


TUNING = TINY | {"fine_tune": True, "encoder_rate": 0.01, "tuning_epochs": 3, "batch_size": 16}


@pytest.mark.parametrize(
    ("tune", "variant", "layers"), [("top", "guided", "23"), ("lora", "gate", "0123"), ("all", "baseline", "0123")]
)
def test_an_encoder_is_fine_tuned_saved_loaded_and_explained(bert, files, tmp_path, cli, tune, variant, layers):
    base = shared_encoder(encoders.find_encoder(str(bert)), "cpu")
    before = base.states([tokenize(TEXT)])
    trained = condattn.train(**files, **TUNING, encoder=bert, tune=tune, variant=variant, out=tmp_path / "m")
    model, saved = condattn.load(trained.checkpoint), load_file(tmp_path / "m" / "encoder.safetensors")
    assert "".join(sorted({name.split(".")[2] for name in saved if ".layer." in name})) == layers
    assert all("lora" in name for name in saved) == (tune == "lora")
    assert np.array_equal(base.states([tokenize(TEXT)]), before)
    untrained = TunedEncoder(base, model.embedder.tuning)
    assert np.abs(model.embedder.states([tokenize(TEXT)]) - untrained.states([tokenize(TEXT)])).max() > 0.03

    test = library.load_dataset(model.record.config.source).test
    predicted = [model.labels.index(each.label) for each in model.predict(test.texts)]
    assert np.mean(np.equal(predicted, test.labels)) == pytest.approx(trained.test["accuracy"])
    assert model.record.curves[-1].train_loss < model.record.curves[0].train_loss
    assert_complete(model)
    assert len(cli("explain", trained.checkpoint, "so good", "--gradients", "--json").json["integrated_gradients"]) == 2
    cli("models", "export", trained.checkpoint, tmp_path / "copy.zip", "--yes")
    assert cli("models", "import", tmp_path / "copy.zip").refused("needs the encoder", "--encoder")
    cli("models", "import", tmp_path / "copy.zip", "--encoder", model.record.config.encoder)
    assert condattn.load("copy").predict([TEXT]) == model.predict([TEXT])


@pytest.mark.parametrize("write", [write_coded, write_rated])
@pytest.mark.parametrize("fine_tune", [False, True])
def test_several_labels_and_ratings_are_learned_on_an_encoder_and_predicted_as_scored(bert, tmp_path, write, fine_tune):
    settings = TUNING if fine_tune else TINY
    trained = condattn.train(**write(tmp_path), **settings, encoder=bert, variant="guided")
    model = condattn.load(trained.checkpoint)
    test = library.load_dataset(model.record.config.source).test
    predicted = [model.target.label(each.answer) for each in model.predict(test.texts)]
    score = scores_of(model.target, test.labels, predicted)[trained.metric]
    assert score == pytest.approx(trained.test[trained.metric], abs=0.01) and score > 0.8


def test_an_interrupted_fine_tuning_resumes_to_the_same_weights(bert, files, tmp_path, home):
    class Interrupting(Watcher):
        def __init__(self, last):
            self.last, self.trained = last, set()

        def stage(self, doing, share=0):
            self.trained.update(re.findall(r"epoch (\d)", doing))
            if self.last in self.trained and share:
                raise KeyboardInterrupt

    config = Config.of(files | TUNING | {"encoder": bert, "variant": "guided"})
    whole = train_and_save(read_inputs(config), tmp_path / "whole", Watcher()).checkpoint
    with pytest.raises(KeyboardInterrupt):
        train_and_save(read_inputs(config), tmp_path / "resumed", Interrupting("2"))
    resumed = train_and_save(read_inputs(config), tmp_path / "resumed", watcher := Interrupting(None)).checkpoint
    assert watcher.trained == {"2", "3"} and not any((home / "cache" / "tuning").iterdir())
    for name in ("weights.safetensors", "encoder.safetensors"):
        assert (whole / name).read_bytes() == (resumed / name).read_bytes()


def test_the_rates_warm_up_and_fall():
    assert list(map(warming_then_falling(10, 0.2), range(10))) == [0.5, 1, *(step / 8 for step in range(8, 0, -1))]


def test_the_estimator_and_a_study_fine_tune(bert, files, tmp_path):
    rows = library.load_dataset(DataFile(str(files["data"]))).train
    classifier = condattn.LexiconClassifier(
        files["lexicons"], encoder=bert, fine_tune=True, epochs=1, settings={"precision": "bf16"}
    )
    probabilities = classifier.fit(rows.texts, rows.labels).predict_proba(["so good"])
    assert isinstance(classifier.predictor_.embedder, TunedEncoder)
    assert pickle.loads(pickle.dumps(classifier)).predict_proba(["so good"]) == pytest.approx(probabilities, abs=1e-2)

    config = StudyConfig.of(files | {"effort": "thorough", "fine_tune": True, "sentence_encoder": bert})
    study = begin(read_study_inputs(config), tmp_path / "s", Watcher())
    study.write("encoder", {"name": str(bert), "revision": None})
    assert Task("fine-tuned", 0, 0) in study.tasks()
    assert Evaluator(study).run(Task("fine-tuned", 0, 0))["with"].score > 0.8


def test_fine_tuning_is_refused_where_it_makes_no_sense(cli):
    assert cli("train", "--dataset=starter", "--fine-tune").refused("--encoder", "roberta-base")
    assert cli("train", "--dataset=starter", "--encoder=some/name", "--tune=lora").refused("Add --fine-tune")
    assert cli("study", "--dataset=starter", "--fine-tune").refused("thorough")


def test_a_fine_tuned_checkpoint_of_format_3_still_opens(monkeypatch):
    monkeypatch.chdir(ROOT / "tests" / "fixtures" / "format-3" / "tuned")
    expected = json.loads(Path("expected.json").read_text())
    for name, probabilities in expected.items():
        assert condattn.load(name).predict(["a good film"])[0].probabilities == pytest.approx(probabilities, abs=1e-3)


def test_an_encoder_suits_the_words_that_it_has_whole(bert):
    encoder = PretrainedEncoder(encoders.find_encoder(str(bert)))
    assert encoder.suits("en", FILLER * 9) and not encoder.suits("de", ["und", "nicht", "schön", "film"] * 27)
