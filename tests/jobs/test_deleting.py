"""Renaming and deleting what other things were made from."""

import shutil

import pytest
from conftest import ROOT, TINY, show, wait_for
from helpers.pages import messages, press

import condattn
from condattn.classify.experiments.folder import Experiment
from condattn.core import paths
from condattn.core.storage import stored_by_content
from condattn.jobs.dependants import remove_resource
from condattn.jobs.job import all_jobs
from condattn.resources import added, library


@pytest.fixture
def resources(files, cli):
    for name, file in {"tickets": files["data"], "moods": files["lexicons"][0], "mini": files["vectors"]}.items():
        assert cli("resources", "add", name, file).status == 0
    yield {"dataset": "tickets", "lexicons": ["moods"], "vectors": "mini"}
    for job in all_jobs():
        job.cancel()


@pytest.fixture
def upload(files):
    return stored_by_content(paths.uploads(), "reviews.csv", files["data"].read_bytes())


def test_a_renamed_resource_is_found_by_what_was_made_with_it(resources, cli):
    condattn.experiment(
        **resources, **TINY, variants="gate", seeds=1, jobs=1, out=(out := paths.home() / "experiments/e")
    )
    for name in ("tickets", "moods", "mini"):
        assert cli("resources", "rename", name, f"new {name}").out == f"Renamed {name} to new {name}.\n"
    assert set(added.all_added()) == {"new tickets", "new moods", "new mini"}
    assert cli("experiment", "--dataset=tickets", "--variant=gate", "--seeds=2", "--jobs=1", "--out", out).status == 0
    assert len(Experiment(out).records()[0]) == 2
    assert "the experiment e" in cli("resources", "remove", "new moods").err


@pytest.mark.parametrize(
    ("name", "new_name", "why"),
    [
        ("moods", "Tickets", "already here"),
        ("moods", "afinn", "built-in"),
        ("moods", " ", "empty"),
        ("vader", "v", "you added"),
    ],
)
def test_a_bad_renaming_is_refused_and_changes_nothing(name, new_name, why, resources, cli):
    assert cli("resources", "rename", name, new_name).refused(why)
    assert set(added.all_added()) == {"tickets", "moods", "mini"}


def test_a_resource_of_the_first_release_is_renamed_and_removed(home, cli):
    shutil.copytree(ROOT / "tests/fixtures/format-1/added", home / "added")
    load = {
        "dataset": lambda name: library.load_dataset(name).train,
        "lexicon": lambda name: library.load_lexicon(name).words,
    }
    own = [each for each in added.all_added().values() if each.kind in load]
    assert own
    for each in own:
        before = load[each.kind](each.name)
        assert load[each.kind](library.rename(each.name, "other")) == before
        assert cli("resources", "remove", "other").status == 0


def test_removing_names_the_dependants_which_keep_working(resources, cli):
    folder = condattn.train(**resources, **TINY).checkpoint
    for name in ("tickets", "moods", "mini"):
        assert f"Made with it: the model {folder.name}." in cli("resources", "remove", name).err
    assert condattn.load(folder).predict("a good film")[0].label


def test_an_upload_goes_with_the_last_thing_that_was_made_from_it(upload, files, cli, home):
    settings = files | TINY | {"data": upload}
    condattn.train(**settings, out=home / "checkpoints/mine")
    condattn.experiment(**settings, variants="gate", seeds=1, jobs=1)
    cli("resources", "add", "tickets", upload)
    assert "stays, for the experiment reviews, the dataset tickets" in cli("models", "delete", "mine", "--yes").err
    Experiment(home / "experiments/reviews").remove()
    assert upload.exists()
    assert "The upload reviews.csv is deleted too" in cli("resources", "remove", "tickets").err
    assert not [
        file
        for file in home.rglob("*")
        if file.is_file() and b"lovely" in file.read_bytes() and "vectors" not in file.parts
    ]
    assert files["data"].exists()  # a file of the user's own is never deleted


@pytest.mark.parametrize(
    ("key", "name"), [("train dataset", "tickets"), ("train lexicons", "moods"), ("vectors", "mini")]
)
def test_train_follows_a_renaming_and_stops_at_a_deletion(key, name, resources):
    def as_chosen(name):
        return [name] if key == "train lexicons" else name

    app = show("train", **{key: as_chosen(name)})
    library.rename(name, "other")
    assert f"{name} has been renamed to other" in messages(app.run()) and app.session_state[key] == as_chosen("other")
    remove_resource("other")
    for _ in range(2):  # and it goes on saying so
        assert "other has been deleted" in messages(app.run()) and app.session_state[key] == as_chosen("other")
        assert next(button for button in app.button if button.label == "Start").disabled


@pytest.mark.slow
def test_a_running_experiment_keeps_its_data_and_once_cancelled_is_not_running(resources, cli, home, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")  # so that it has workers, which outlive it for a moment
    state = {"train dataset": "tickets", "runs": 50, "variants": ["baseline"]}
    app, experiment = press(show("train", **state), "Start"), Experiment(home / "experiments/tickets")
    wait_for(lambda: all_jobs()[0].progress())
    assert cli("resources", "remove", "tickets").refused("in use by the job")
    all_jobs()[0].cancel()
    assert not experiment.is_running()
    assert "was stopped" in messages(app.run()) and "tickets is running" not in messages(app)
