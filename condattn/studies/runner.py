"""Beginning a study, and doing whatever it still lacks."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import condattn
from condattn.classify.codebooks import with_codebook
from condattn.classify.config import Config
from condattn.classify.data import features_of
from condattn.classify.suitability import (
    MULTILINGUAL,
    matches_any,
    no_match,
    unsuited_embedder,
    unsuited_lexicons,
    with_language,
)
from condattn.core import paths
from condattn.core.errors import UserError, plain_message
from condattn.core.hardware import choose_hardware, take_over_process
from condattn.core.mentions import mention
from condattn.core.progress import Watcher
from condattn.core.storage import fingerprint, from_plain
from condattn.data.knowledge import Knowledge
from condattn.data.records import Lexicon
from condattn.data.targets import Target
from condattn.resources.catalogue import DEFAULT_VECTORS
from condattn.resources.encoders import find_encoder
from condattn.resources.pooling import read_pooling
from condattn.runs.executing import execute
from condattn.studies import summary
from condattn.studies.audit import Audit, audit_split, column_effects
from condattn.studies.changed import changed_rows
from condattn.studies.config import BEST, ENCODER, NO_ENCODER, StudyConfig
from condattn.studies.evaluator import Evaluator, training_size
from condattn.studies.findings import AuditFindings, StudyFindings
from condattn.studies.folder import StudyFolder, Task
from condattn.studies.inputs import StudyInputs
from condattn.studies.refit import checkpoint_name, refit
from condattn.studies.report import write_report
from condattn.studies.revision_gains import revision_gains
from condattn.studies.verdict import Results
from condattn.studies.worth import worth
from condattn.text.closeness import as_entries
from condattn.text.entries import notes_on_files
from condattn.text.languages import ENGLISH
from condattn.text.vector_choice import word_vectors

Work = Callable[[Evaluator], object]
_AUDIT = Task("audit", 0, 0)
_FOR_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"


def begin(inputs: StudyInputs, folder: Path | None, watcher: Watcher) -> StudyFolder:
    """Checks everything first. Without a folder, it takes a new one among the user's studies."""
    config = inputs.config
    rows = inputs.rows
    notes = list(inputs.notes)
    warnings = list(inputs.warnings)
    folder = folder.expanduser().absolute() if folder else paths.unused(paths.home() / "studies", paths.slug(rows.name))
    if StudyFolder(folder).has("study"):
        config = _as_begun(config, StudyFolder(folder).config)
    config = replace(config, base=with_language(config.base, rows.texts, notes))
    lexicons = list(inputs.knowledge.lexicons)
    notes += notes_on_files(lexicons, config.base.reading.tokenizer)
    if config.base.codebook:
        lexicons.append(_closeness(config.base, inputs.knowledge, rows.target, notes))
    if not lexicons:
        raise UserError(f"A study needs a lexicon. Choose one with {mention('lexicon')}.")
    for lexicon in features_of(lexicons, config.base).lexicons:
        if not matches_any(lexicon, rows.texts, config.base.reading):
            raise UserError(no_match(lexicon.name, rows.name))
    choose_hardware(config.base.device)
    vectors = word_vectors(config.base.vectors, partial(watcher.stage, "Loading"))
    warnings += unsuited_lexicons(lexicons, config.base.reading.tokenizer.language)
    warnings += unsuited_embedder(vectors, rows.texts, config.base)
    StudyFolder(folder).begin(config, rows, lexicons, notes, warnings)
    for note in notes:
        watcher.note(note)
    for warning in warnings:
        watcher.warn(warning)
    return StudyFolder(folder)


def _closeness(base: Config, knowledge: Knowledge, target: Target, notes: list[str]) -> Lexicon:
    """A study keeps its codebook as its last lexicon."""
    features = with_codebook(features_of(knowledge.lexicons, base), base, knowledge.codebook, target, notes)
    if not features.has_codebook:
        raise UserError(f"The classes' names are no English words. Give {mention('codebook')} a file with keywords.")
    return as_entries(features.lexicons[-1])


def _as_begun(config: StudyConfig, stored: StudyConfig) -> StudyConfig:
    """What is left at its default stays as the folder has it."""
    base = replace(
        config.base,
        language=config.base.language or stored.base.language,
        vectors=stored.base.vectors if config.base.vectors == DEFAULT_VECTORS else config.base.vectors,
    )
    return replace(config, base=base, judge=stored.judge if config.judge == BEST else config.judge)


def finish(study: StudyFolder, watcher: Watcher, jobs: int | None = None, scheduler: str | None = None) -> None:
    with study.at_work():
        if not study.has("findings"):
            _choose_encoder(study, watcher)
            _work(study, watcher, jobs, scheduler)
        write_report(study)


def _choose_encoder(study: StudyFolder, watcher: Watcher) -> None:
    if "name" in (study.read("encoder") or {}):
        return
    name = study.config.sentence_encoder or (_FOR_ENGLISH if study.config.base.language == ENGLISH else MULTILINGUAL)
    try:
        if name == NO_ENCODER:
            raise UserError("It was switched off.")
        files = find_encoder(name, progress=partial(watcher.stage, f"Downloading {name}"))
        study.write("encoder", {"name": files.name, "revision": files.revision, "pooling": asdict(read_pooling(files))})
    except UserError as error:
        if study.config.judge == ENCODER or study.config.sentence_encoder not in (None, NO_ENCODER):
            raise
        study.write("encoder", {"problem": f"No sentence encoder was tried. {plain_message(error)}"})
        watcher.note(study.read("encoder")["problem"])


def _work(study: StudyFolder, watcher: Watcher, jobs: int | None, scheduler: str | None) -> None:
    run = partial(_run, study.folder, fingerprint(study.settings.fixed), watcher.for_workers())
    set_up = partial(take_over_process, study.config.base.device, "fp32")

    def do(stage: str, work: Mapping[Task, Work]) -> None:
        missing = {str(task): partial(run, task, each) for task, each in work.items() if not study.is_done(task)}
        for done, outcome in enumerate(execute(study, missing, set_up, jobs, scheduler), len(work) - len(missing) + 1):
            if outcome.error:
                raise UserError(outcome.error)
            watcher.stage(stage, done / len(work))

    def cross_validate(stage: str) -> Results:
        do(stage, {task: partial(Evaluator.run, task=task) for task in study.tasks()})
        return summary.results_of(study)

    results = cross_validate("Cross-validating")
    while finalists := summary.new_finalists(study, results):
        study.write("finalists", sorted(study.finalists() | finalists))
        results = cross_validate("Cross-validating the best network further")
    verdict = summary.verdict_of(study, results)
    assert verdict, "every task is done"

    models = summary.model_scores(study, results)
    best = summary.best_of(models)
    network = summary.best_of(each for each in models if each.lexicon and not each.linear)
    compared = [each for each in models if each.key == network.key]
    refits = {Task(checkpoint_name(model), 0, 0): partial(refit, model=model) for model in (best, *compared)}
    do("Auditing the lexicon, and refitting on all rows", {_AUDIT: _audit, **refits})

    curve = summary.learning_curve(study, results, training_size(study.rows))
    found = StudyFindings(
        verdict=verdict,
        models=models,
        best=best,
        checkpoint=checkpoint_name(best),
        compare=tuple(map(checkpoint_name, compared)),
        curve=curve,
        worth=worth(curve),
        audit=from_plain(AuditFindings, study.read(_AUDIT)),
        disputed=summary.disputed(study, results),
        changed=changed_rows(Evaluator(study), results, verdict),
        date=date.today().isoformat(),
        version=condattn.__version__,
    )
    study.write_findings(found)


def _run(folder: Path, version: str, watcher: Watcher, task: Task, work: Work) -> None:
    evaluator = _evaluator(folder, version)
    with watcher.running(task.model, evaluator.base.seed), threadpool_limits(1):
        evaluator.study.write(task, work(evaluator))


@lru_cache(maxsize=1)
def _evaluator(path: Path, version: str) -> Evaluator:
    return Evaluator(StudyFolder(path))


def _audit(evaluator: Evaluator) -> AuditFindings:
    audit = Audit(evaluator)
    misleading = audit.misleading()
    missing = audit.missing()
    clear = [change for change in misleading + missing if change.clear]
    return AuditFindings(
        columns=column_effects(evaluator),
        misleading=misleading,
        missing=missing,
        rows=len(audit_split(evaluator)[0]),
        texts_matched=float(np.mean(evaluator.counts.any(axis=1))),
        revision=revision_gains(evaluator, clear) if clear else None,
    )
