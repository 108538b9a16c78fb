"""The classifiers on this machine, with their records."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from condattn.classify.record import RunRecord, read_record
from condattn.core.checkpoint import CLASSIFIER, RECORD, kind_of
from condattn.core.errors import UserError
from condattn.core.model_store import ModelFolder, mark_of, model_folders
from condattn.resources.catalogue import CATALOGUE


@dataclass(frozen=True)
class StoredModel(ModelFolder):
    record: RunRecord

    @property
    def identity(self) -> str:
        """The same after a renaming, and another each time that a model is trained or imported."""
        return self.record.identity + mark_of(self.folder)


def stored_models() -> list[StoredModel]:
    """Those that cannot be read are left out. The Library says what is wrong with them."""
    models = []
    for each in model_folders():
        if kind_of(each.folder) == CLASSIFIER:
            with suppress(UserError):
                models.append(StoredModel(each.name, each.folder, each.origin, current_record(each.folder / RECORD)))
    return models


def current_record(path: Path) -> RunRecord:
    """Read again only when the file has changed: pages list the models at every keystroke."""
    status = path.stat() if path.is_file() else None
    return _record_at(path, status and (status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=4096)
def _record_at(path: Path, version: object) -> RunRecord:
    return read_record(path)


def share_a_test_set(one: RunRecord, other: RunRecord) -> bool:
    """Whether both were scored on the same rows. Two files of one name may hold anything, so fingerprints decide."""
    if one.cross_validated != other.cross_validated:
        return False
    if "test" in one.fingerprints and "test" in other.fingerprints:
        return one.fingerprints["test"] == other.fingerprints["test"]
    if one.fingerprints["dataset"] == other.fingerprints["dataset"]:
        return True
    # Before format 5 there was no fingerprint of the test rows alone, but those of a published dataset are fixed.
    is_published = one.config.dataset in CATALOGUE
    return is_published and one.config.dataset == other.config.dataset and one.rows["test"] == other.rows["test"]


def by_training_rows(chosen: list[StoredModel], models: list[StoredModel]) -> dict[int, list[StoredModel]]:
    """For each number of training rows, the counterparts of all the chosen models, where `models` has them."""

    def recipe(model: StoredModel) -> tuple[object, ...]:
        config = model.record.config
        sources = model.record.fingerprints
        names = ("source", "model_name", "encoder", "fine_tune", "members", "seed", "revision")
        # The shipped models of a variant are one series, though that with the fewest rows has a codebook.
        lexicons = None if model.origin == "shipped" else (sources["lexicons"], config.balanced_sample)
        return model.origin, sources["embedder"], lexicons, *(getattr(config, name) for name in names)

    if len({model.record.rows["train"] for model in chosen}) != 1 or not all(model.record.test for model in chosen):
        return {}
    models = [model for model in models if model.record.test]
    alike = [model for model in models if share_a_test_set(model.record, chosen[0].record)]
    found = {(model.record.rows["train"], recipe(model)): model for model in alike}
    stops = {rows: [found.get((rows, recipe(model))) for model in chosen] for rows in sorted(rows for rows, _ in found)}
    stops[chosen[0].record.rows["train"]] = [*chosen]
    return {rows: list(filter(None, each)) for rows, each in sorted(stops.items()) if all(each)}


def other_seed(model: StoredModel, models: list[StoredModel]) -> StoredModel | None:
    """A model that differs from this one by its seed alone."""
    ours = model.record
    for other in models:
        theirs = other.record
        same = theirs.fingerprints == ours.fingerprints and replace(theirs.config, seed=ours.config.seed) == ours.config
        if same and theirs.config.seed != ours.config.seed:
            return other
    return None
