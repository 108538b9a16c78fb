import gc
import importlib

import pytest
from joblib import delayed

from condattn.core.errors import UserError
from condattn.runs.executing import workers

distributed = pytest.importorskip("distributed", reason="Dask is not installed")


@pytest.fixture(scope="module")
def address():
    settings = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **settings) as cluster:
        yield cluster.scheduler_address


class FromAMissingModule:
    def __reduce__(self):
        return importlib.import_module, ("not_on_the_worker",)


def refuse():
    raise UserError("Row 3 is wrong.")


def test_workers_give_every_result_and_collect_garbage_seldom(address):
    gc.set_threshold(700)
    with workers(1, address) as pool:
        assert pool.n_jobs == 2
        assert sorted(pool([delayed(sum)([number, 1], start=10) for number in (1, 1, 2)])) == [12, 12, 13]
        assert next(pool([delayed(gc.get_threshold)()]))[0] == 100_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (delayed(refuse)(), "^Row 3 is wrong.$"),
        (delayed(divmod)(1, 0), "cluster with ZeroDivisionError"),
        (delayed(print)(FromAMissingModule()), "No module named 'not_on_the_worker'"),
    ],
)
def test_a_task_that_fails_ends_the_work_with_its_reason(address, call, message):
    with workers(1, address) as pool, pytest.raises(UserError, match=message):
        list(pool([call]))
