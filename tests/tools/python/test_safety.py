"""No question gives a silent zero, and no result replaces or exposes a file."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import startrail
from startrail import CoverageWarning, Results


class Calls(startrail.Profiler):
    def on_entry(self, call):
        self.results[call.method]["calls"] += 1


@pytest.mark.parametrize("ask", [lambda view: list(view.records("MethodEntry")),
                                 lambda view: view.counts("method"),
                                 lambda view: view.profile(Calls())])
def test_a_glob_that_matches_nothing_is_named(detailed, ask):
    view = startrail.Trace(detailed).where(classes=["zoo.Zoo", "zoo.Zoo.Dog"])
    with pytest.warns(CoverageWarning, match=r"'zoo.Zoo.Dog' matches no class.*'zoo.Zoo\$Dog'"):
        ask(view)


def test_on_a_cluster_a_glob_need_match_in_one_part_only(split):
    trace = startrail.Trace(split)
    with ThreadPoolExecutor(2) as pool, pytest.warns(CoverageWarning) as caught:
        list(startrail.Cluster(pool).counts([trace.where(methods=["onMain", "onMian"])], "method"))
    [warning] = caught
    assert "'onMian' matches no method; did you mean 'onMain'" in str(warning.message)


def test_results_are_private_and_keep_their_notes(detailed, tmp_path):
    with pytest.warns(CoverageWarning):
        results = startrail.Trace(detailed).where(threads="mian").profile(Calls())
    umask = os.umask(0)
    try:
        results.save(tmp_path / "r.json")
    finally:
        os.umask(umask)
    assert (tmp_path / "r.json").stat().st_mode & 0o777 == 0o600
    [note] = Results.load(tmp_path / "r.json").coverage.notes
    assert "did you mean 'main'" in note


def test_results_replace_no_trace_or_database(detailed, split, tmp_path):
    trace = shutil.copy(detailed, tmp_path / "run.trail")
    startrail.Trace(trace).metrics().add_to(tmp_path / "study.db")
    (tmp_path / "link").symlink_to(trace)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in *before, split:
        with pytest.raises(FileExistsError, match="would replace"):
            Results().save(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert not split.exists()


def test_a_header_does_not_show_its_command_line(detailed):
    header = startrail.Trace(detailed).header
    assert "zoo.Zoo" in header.command_line and "zoo.Zoo" not in repr(header)
