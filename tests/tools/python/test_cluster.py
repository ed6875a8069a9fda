"""A real Dask scheduler and two worker processes on loopback give the local results."""

import os
import runpy
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import startrail
from harness import EXAMPLES, tool

Dependencies = runpy.run_path(str(EXAMPLES / "dependencies.py"))["Dependencies"]


def contents(results):
    return results.by_method(), results.edges, results.coverage


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    import distributed

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0", silence_logs=50,
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as cluster, distributed.Client(cluster) as client:
        yield client


def test_a_killed_worker_changes_nothing(client, zoo, split, tmp_path):
    victim = tmp_path / "victim"

    class Fatal(Dependencies):
        """Kills the first worker that gets part of the way through a part."""

        def on_entry(self, call):
            super().on_entry(call)
            if self.results[call.method]["calls"] == 1000:
                try:
                    victim.symlink_to(str(os.getpid()))
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    workers = client.run(os.getpid).values()
    views = [startrail.Trace(split), startrail.Trace(zoo).where(space="app")]
    spread = list(startrail.Cluster(client).profile(views, Fatal()))
    assert len(workers) == 2 and int(os.readlink(victim)) in workers
    assert list(map(contents, spread)) == [contents(view.profile(Dependencies())) for view in views]
    assert spread[0]["Rounds", "onWorker", "()V"] == {"calls": 3 * 15 * 2000, "incoming": 1}


@pytest.mark.parametrize("by", ["instruction", "method", "allocation"])
def test_counts_of_parts_sum_exactly(client, split, by):
    trace = startrail.Trace(split)
    [spread] = startrail.Cluster(client).counts([trace], by)
    assert spread.tolist() == trace.counts(by).tolist() != []


def test_fills_the_database_as_the_command_does(client, zoo, split, tmp_path):
    traces = [startrail.Trace(zoo), startrail.Trace(split)]
    ids = [metrics.add_to(tmp_path / "spread.db", tags={"gc": "serial"})
           for metrics in startrail.Cluster(client).metrics(traces)]
    tool("db", "add", tmp_path / "local.db", zoo, split, "--tag", "gc=serial")

    def dump(name):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute("UPDATE runs SET added = ''")
            return list(database.iterdump())

    assert ids == [1, 2] and dump("spread.db") == dump("local.db")
    with pytest.raises(startrail.DatabaseError, match="not a database"):
        traces[1].metrics().add_to(zoo)


@pytest.mark.parametrize("lost", [1, -1])
def test_a_missing_part_is_reported_as_it_is_locally(split, tmp_path, lost):
    parts = sorted(split.parent.glob("split.*.trail"))
    del parts[lost]
    for part in parts:
        shutil.copy(part, tmp_path)
    trace = startrail.Trace(tmp_path / "split.trail")
    with ThreadPoolExecutor(2) as executor, pytest.warns(startrail.IncompleteTraceWarning) as said:
        [spread] = startrail.Cluster(executor).counts([trace], "method")
        local = trace.counts("method")
    assert spread.tolist() == local.tolist()
    messages = [str(warning.message) for warning in said]
    assert messages == 2 * messages[:len(messages) // 2]
