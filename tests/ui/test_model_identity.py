"""Pages know models and their data by fingerprint, and never by name."""

import io
import shutil
from dataclasses import replace

from condattn import archive
from condattn.classify.config import Config
from condattn.classify.data import prepare
from condattn.classify.inputs import read_inputs
from condattn.classify.record import read_record
from condattn.classify.stored import share_a_test_set
from condattn.core import model_store
from condattn.core.storage import read_json, write_json
from condattn.jobs.dependants import delete_model
from condattn.ui.models import all_tasks, followed


def test_other_data_of_the_same_name_is_another_task(own_model):
    for name, fingerprints in {"again": {}, "other": {"dataset": "other rows", "test": "other rows"}}.items():
        file = shutil.copytree(own_model, own_model.with_name(name)) / "run.json"
        record = read_json(file)
        write_json(file, record | {"fingerprints": record["fingerprints"] | fingerprints})
    tasks = all_tasks()
    assert [model.name for model in tasks["reviews"].own] == ["again", "mine"]
    assert [model.name for model in tasks["reviews (2)"].own] == ["other"]
    assert len({model.record.rows["train"] for model in tasks["goemotions"].own}) == 3


def test_fewer_training_rows_keep_the_test_set(tiny, files):
    whole = read_record(tiny() / "run.json")
    fewer = replace(whole, fingerprints=prepare(read_inputs(Config.of(files | {"max_rows": 20}))).fingerprints)
    assert fewer.fingerprints["dataset"] != whole.fingerprints["dataset"] and share_a_test_set(whole, fewer)
    # Earlier records have no fingerprint of the test rows alone.
    assert share_a_test_set(whole, replace(whole, fingerprints={"dataset": whole.fingerprints["dataset"]}))
    assert not share_a_test_set(whole, replace(whole, fingerprints={"dataset": "other rows"}))


def test_a_deleted_model_was_not_renamed_to_its_imported_copy(own_model):
    original = {"mine": followed({"mine": None})[0][0].identity}
    archive.export_model(own_model, packed := io.BytesIO(), confirmed=True)
    folder = archive.import_model(packed, "copy")
    copy = {"copy": followed({"copy": None})[0][0].identity}
    delete_model(own_model)
    assert followed(original) == ([], ["The model mine is not here. It has been deleted, or is on another machine."])

    model_store.rename(folder, "better")
    assert followed(copy)[1] == ["copy has been renamed to better."]
    archive.import_model(packed, "mine")
    assert [model.name for model in followed(original)[0]] == ["mine"]
