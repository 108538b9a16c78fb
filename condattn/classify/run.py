"""Training one model and scoring it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from condattn.classify.checkpoint import Checkpoint, save_checkpoint
from condattn.classify.conditioning import OwnConditioning, with_conditioning
from condattn.classify.config import Config
from condattn.classify.data import Prepared, learner_for, prepare
from condattn.classify.ensemble import members_of
from condattn.classify.fitting import fit_encoded
from condattn.classify.inputs import Inputs
from condattn.classify.model import Classifier
from condattn.classify.outputs import Outputs, outputs_of
from condattn.classify.predictor import Predictor
from condattn.classify.record import LexiconWords, MemberRecord
from condattn.classify.recording import record_of
from condattn.classify.references import reference_scores
from condattn.classify.scores import jackknife_of, scores_of
from condattn.classify.teaching import taught_rows
from condattn.core import model_store
from condattn.core.hardware import reproducible
from condattn.core.mentions import with_arguments
from condattn.core.progress import Watcher
from condattn.data.targets import Label
from condattn.nn.weights import round_as_saved
from condattn.text.corpus import TokenizedTexts
from condattn.text.features import Features

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Trained:
    checkpoint: Path
    task: str
    labels: list[str]
    metric: str
    rows: dict[str, int]
    best_epoch: int
    test: dict[str, float] | None  # None where no labelled rows could be spared
    references: dict[str, float]
    notes: list[str]  # what was guessed in the files, and any warnings

    def to_frame(self) -> "pd.DataFrame":
        """The test scores, and under the dataset's metric those of the simple references."""
        import pandas as pd

        return pd.DataFrame([*(self.test or {}).items(), *self.references.items()], columns=["measure", "score"])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:.3f}".format)
        return f"<p>Saved epoch {self.best_epoch} as {escape(str(self.checkpoint))}</p>{table}"


def run(
    config: Config, prepared: Prepared, watcher: Watcher, conditioning: OwnConditioning = None
) -> tuple[Checkpoint, list[Label]]:
    """The trained model, and its predictions for the test rows."""
    features = prepared.features_for(config)
    whole = prepared  # as the runs that it may be set against have it
    prepared = prepared.for_few_rows(config, features)
    dataset = prepared.dataset
    hardware = prepared.hardware
    taught = taught_rows(len(dataset.train), len(prepared.unlabelled)) if features.has_codebook else 0
    config = replace(config, language=prepared.reading.tokenizer.language)
    config = config.settled(len(dataset.train) + taught, validated=bool(dataset.validation))
    learner = learner_for(config, prepared.embedder)
    embedder = learner.encoder if learner else prepared.embedder
    with reproducible(config.seed, hardware.device, one_thread=not learner):
        train, validation, test = (
            prepared.labelled(name, features, learner, partial(watcher.stage, f"Encoding the {name} texts"))
            for name in dataset.splits
        )
        unlabelled = prepared.encoded_unlabelled(features, partial(watcher.stage, "Encoding the unlabelled texts"))
        references = {}
        if all(whole.dataset.splits.values()):
            watcher.stage("Scoring the simple references")
            references = reference_scores(whole.dataset, config)
    started = time.perf_counter()
    target = dataset.target
    model, curves = fit_encoded(
        train, validation, target, dataset.metric, config, hardware, watcher, conditioning, features, unlabelled
    )
    with reproducible(config.seed, hardware.device, one_thread=not learner):
        watcher.stage("Scoring the test texts")
        if learner:
            learner.encoder.round_as_saved()
        outputs = outputs_of(round_as_saved(model), test.texts)
        values, predicted = model.answers(target, outputs.logits)

    focus = target.focus(values, predicted)
    on_lexicons = lexicon_words_of(prepared.watched, test.texts.corpus, prepared.watched_table("test")[1])

    def lexicon_words(own: Outputs) -> LexiconWords | None:
        return on_lexicons(own.attention_on(focus, test.texts.corpus.lengths))

    def alone(member: Classifier, own: Outputs) -> MemberRecord:
        scores = scores_of(target, test.labels, member.answers(target, own.logits).labels)
        words = lexicon_words(own)
        return MemberRecord(scores[dataset.metric], words.attention if words else None)

    rows = {name: len(split) for name, split in dataset.splits.items()}
    trained = Predictor(model, embedder, features, config.reading, target)
    record = record_of(
        trained,
        config=config,
        hardware=hardware,
        curves=curves,
        dataset=dataset.name,
        fingerprint=whole.dataset.fingerprint,
        metric=dataset.metric,
        rows=rows | {"unlabelled": len(prepared.unlabelled)} if unlabelled else rows,
    )
    record = replace(
        record,
        command=config.command,
        # Those of what it started from, which the other runs of an experiment share.
        fingerprints=whole.fingerprints | ({} if features.lexicons else {"lexicons": ""}),
        references=references,
        seconds=round(time.perf_counter() - started, 1),
        warnings=prepared.warnings if features.lexicons else prepared.baseline_warnings,
    )
    if dataset.test:
        record = replace(
            record,
            test=scores_of(target, test.labels, predicted),
            lexicon_words=lexicon_words(outputs),
            members=list(map(alone, members_of(model), outputs.members)),
            correct=np.packbits(target.is_right(predicted, test.labels)).tobytes().hex(),
            jackknife=jackknife_of(target, test.labels, predicted, dataset.metric),
        )
    return Checkpoint.of(trained, record), predicted.tolist()


def lexicon_words_of(
    features: Features, texts: TokenizedTexts, lexicon_ids: np.ndarray
) -> Callable[[np.ndarray], LexiconWords | None]:
    """Measures any attention that is parallel to the texts' tokens."""
    lengths = texts.lengths[texts.lengths > 0]
    if not (features.lexicons and len(lengths)):
        return lambda _: None
    known = lexicon_ids > 0
    names = [lexicon.name for lexicon in features.lexicons]

    def share(weights: np.ndarray) -> float:
        return round(float(weights[known].sum()) / len(lengths), 4)

    return lambda attention: LexiconWords(names, share(attention), share(np.repeat(1 / lengths, lengths)))


def train_and_save(inputs: Inputs, out: Path | None, watcher: Watcher, conditioning: OwnConditioning = None) -> Trained:
    out = model_store.checked_out(out)
    config = with_conditioning(inputs.config, conditioning)
    with watcher.running(config.model_name, config.seed, every_core=config.fine_tune):
        prepared = prepare(inputs, partial(watcher.stage, "Loading"))
        prepared.tell(watcher)
        checkpoint, _ = run(config, prepared, watcher, conditioning)
        name = config.run_name(prepared.dataset.name).removesuffix("-seed0")
        saved = model_store.keep(
            lambda folder: save_checkpoint(checkpoint, folder, prepared.word_counts), out, name, watcher
        )
    record = checkpoint.record
    return Trained(
        checkpoint=saved,
        task=record.target.TASK,
        labels=record.labels,
        metric=record.metric,
        rows=record.rows,
        best_epoch=record.best_epoch,
        test=record.test.summary(record.labels) if record.test else None,
        references=record.references,
        notes=list(map(with_arguments, prepared.notes + prepared.warnings)),
    )
