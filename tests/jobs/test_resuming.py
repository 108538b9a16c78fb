"""Resuming a stopped job. Its steps are stand-ins that start no process."""

import pytest
from conftest import show
from helpers.pages import messages, press

from condattn.core.errors import UserError
from condattn.core.storage import read_json, write_json
from condattn.jobs import job as jobs
from condattn.jobs.dependants import remove_resource
from condattn.resources import library


@pytest.fixture
def spawned(monkeypatch):
    steps = []

    def spawn(step, order):
        write_json(step / jobs.ORDER, order)
        (step / "log.txt").touch()
        steps.append(step.name)
        return jobs.StepProcess(len(steps), -100.0)

    monkeypatch.setattr(jobs, "_spawn", spawn)
    monkeypatch.setattr(jobs.Job, "_alive", lambda job: [])
    return steps


def stopped_job(**config):
    job = jobs.start("two runs", [{"kind": "classifier", "config": config}] * 2, 2, "macro_f1")
    write_json(job.steps[0] / "outcome.json", {"ok": True})
    job.cancel()
    return job


def test_resume_continues_its_own_card_with_the_steps_that_are_left(spawned):
    job = stopped_job(dataset="starter")
    press(show("train"), "Resume")
    (resumed,) = jobs.all_jobs()
    assert spawned == ["step0", "step1", "step1"]
    assert resumed.folder == job.folder and [each.pid for each in resumed.processes] == [1, 3]
    assert resumed.state() != "cancelled"


def test_a_job_resumes_only_on_the_data_that_it_began_with(spawned, files, save, cli):
    assert cli("resources", "add", "hotel", files["data"]).status == 0
    job = stopped_job(dataset="hotel")
    library.rename("hotel", "old hotel")
    job.check_inputs()

    assert cli("resources", "add", "hotel", save(files["data"].read_text().replace("film", "room"))).status == 0
    assert "hotel has been replaced" in messages(press(show("train"), "Resume")) and len(spawned) == 2

    remove_resource("hotel")
    remove_resource("old hotel")
    assert cli("resources", "add", "hotel", files["data"]).status == 0
    job.resume()
    assert len(spawned) == 3


def test_a_file_that_was_edited_is_other_data(spawned, save):
    job = stopped_job(lexicons=[str(save("good\n", "words.txt"))])
    save("bad\n", "words.txt")
    with pytest.raises(UserError, match=r"words\.txt has been replaced"):
        job.resume()


def test_a_job_that_noted_no_inputs_still_opens(spawned):
    file = stopped_job(dataset="starter").folder / "job.json"
    write_json(file, {name: value for name, value in read_json(file).items() if name != "inputs"})
    assert [job.state() for job in jobs.all_jobs()] == ["cancelled"]
