import socket
import threading

import pytest

from screenlore import InputError, ModelError
from screenlore.jobs.pool import Pool
from tests.support.cluster import local_cluster
from tests.support.jobs import Squarer


@pytest.mark.parametrize("workers", [None, 1, 3, 50])
def test_every_job_is_done_once_by_one_worker(workers):
    done = list(Pool(Squarer, workers).run(range(20)))
    assert sorted((job, result[0]) for job, result in done) == [(n, n * n) for n in range(20)]
    assert len({result[2] for _, result in done}) == 1


def test_jobs_run_together_and_are_drawn_only_as_workers_come_free():
    together, drawn = threading.Barrier(3, timeout=30), []

    def jobs():
        for job in range(9):
            drawn.append(job)
            yield job

    for finished, _ in enumerate(Pool(lambda: lambda job: together.wait(), workers=3).run(jobs())):
        assert len(drawn) <= finished + 3
    assert len(drawn) == 9


def test_no_worker_is_built_when_nothing_is_left_to_do():
    assert list(Pool(lambda: pytest.fail("built")).run([])) == []


def test_an_error_ends_the_run_and_its_threads():
    with pytest.raises(ZeroDivisionError):
        list(Pool(lambda: lambda job: 1 / job, workers=2).run(range(-5, 10**9)))
    assert not [thread for thread in threading.enumerate() if thread.name == "screenlore-job"]


def test_a_cluster_outlives_killed_workers(tmp_path):
    with local_cluster() as cluster:
        address = cluster.scheduler_address
        once, fetched = tmp_path / "once", tmp_path / "fetched"
        done = dict(Pool(Squarer, cluster=address).run([once, *range(10), fetched, 10, 11]))
        lost = list(Pool(Squarer, cluster=address, if_lost=lambda job, why: why).run(["poison"]))
    assert [done.pop(once)[0], done.pop(fetched)[0]] == ["survived"] * 2
    assert {job: result[0] for job, result in done.items()} == {n: n * n for n in range(12)}
    assert len({result[1:] for result in done.values()}) == len({result[1] for result in done.values()})
    assert "died" in lost[0][1]


def test_a_cluster_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr("screenlore.jobs.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="No Dask scheduler answers"):
            list(Pool(Squarer, cluster=f"tcp://127.0.0.1:{unserved.getsockname()[1]}").run([1]))
    with pytest.raises(InputError, match="not a Dask scheduler's address"):
        list(Pool(Squarer, cluster="nonsense://127.0.0.1:1").run([1]))
