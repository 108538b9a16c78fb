from contextlib import ExitStack
from dataclasses import asdict, replace

import joblib
import psutil
import pytest
from conftest import TINY, wait_for

from condattn.classify.config import Config
from condattn.jobs.job import Job, all_jobs, start
from condattn.jobs.reporting import free_cores

pytestmark = pytest.mark.slow


def order(files, **settings):
    return {"kind": "classifier", "config": asdict(Config.of(files | TINY | settings))}


@pytest.fixture(autouse=True)
def no_job_outlives_its_test(home):
    yield
    for job in all_jobs():
        job.cancel()


def test_a_run_waits_for_a_core_and_is_followed_from_disk_alone(files, home):
    with ExitStack() as cores:
        for _ in range(joblib.cpu_count()):
            cores.enter_context(free_cores(False))
        start("mine", [order(files)], 1, "macro_f1")
        (job,) = all_jobs()
        (run,) = wait_for(job.progress)
        assert (job.state(), run.doing) == ("running", "Waiting for a free core")
    wait_for(lambda: job.state() != "running")
    assert job.state() == "done", job.log()
    assert [report.epoch for report in job.progress()[0].epochs] == [1, 2, 3]
    assert list(job.records()) == [path.name for path in home.glob("checkpoints/*")] == ["reviews-gate-emb-conc"]


def test_killed_failed_and_cancelled_jobs(files, home):
    endless = order(files, epochs=99999, patience_steps=999999)
    killed, cancelled = (start(title, [endless], 1, "macro_f1") for title in ("killed", "cancelled"))
    failed = start("failed", [{"kind": "classifier", "config": {"dataset": "absent"}}], 1, "macro_f1")
    psutil.Process(killed.processes[0][0]).kill()
    cancelled.cancel()
    wait_for(lambda: not any(job._alive() for job in all_jobs()))
    assert [job.state() for job in (killed, cancelled, failed)] == ["failed", "cancelled", "failed"]
    assert "Unknown dataset 'absent'" in failed.log()
    assert not list(home.glob("checkpoints/*"))


def test_another_process_with_a_dead_jobs_id_is_not_that_job(tmp_path):
    job = Job(tmp_path, "old", 0, 1, "macro_f1", None, [[psutil.Process().pid, -100.0]])
    assert job.state() == "failed"


def test_a_job_stays_alive_when_the_clock_is_corrected(files):
    job = start("mine", [order(files, epochs=99999, patience_steps=999999)], 1, "macro_f1")
    wait_for(job.progress)
    ((pid, born),) = job.processes
    assert replace(job, processes=[[pid, born - 3600]]).state() == "running"


def test_on_windows_a_job_gets_a_hidden_console(monkeypatch):
    def popen(command, creationflags, **options):
        raise LookupError(creationflags)

    monkeypatch.setattr(psutil, "WINDOWS", True)
    monkeypatch.setattr(psutil, "Popen", popen)
    with pytest.raises(LookupError) as raised:
        start("mine", [{}], 1, "macro_f1")
    create_no_window, detached_process = 0x08000000, 0x00000008
    assert raised.value.args[0] & create_no_window and not raised.value.args[0] & detached_process
