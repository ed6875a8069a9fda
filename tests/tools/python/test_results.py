"""A profiler's results, their file, and the examples."""

import json
import runpy
import sys

import numpy as np
import pytest

import startrail
from harness import EXAMPLES, SOURCE, short
from startrail import MethodName, Results

F, G, H = MethodName("a.b.C", "f", "()V"), MethodName("a.b.D", "g", "()V"), MethodName("E", "h", "")


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return [line.split() for line in capsys.readouterr().out.splitlines()]

    return run


def test_sums_by_class_and_package():
    results = Results()
    results[F]["n"] += 1
    results[G]["n"] += 2000
    results[H]["share"] += 0.5
    assert results.by_package() == {"": {"share": 0.5}, "a.b": {"n": 2001}}
    assert results.tree()["a.b"] == {"a.b.C": {F: {"n": 1}}, "a.b.D": {G: {"n": 2000}}}
    assert results.table("class", sort="n", limit=2).splitlines() == [
        "    n  share  class", "2,000      0  a.b.D", "    1      0  a.b.C"]


def test_the_file_is_as_documented(tmp_path):
    results = Results("Mine")
    results[G]["n"] += np.uint64(2)
    results.edges[G, F] += 3
    results.save(tmp_path / "r.json")
    assert json.loads((tmp_path / "r.json").read_text()) == {
        "format": "startrail-profile", "version": 1, "profiler": "Mine", "complete": True,
        "measures": ["n"], "edges": [{"from": 1, "to": 0, "weight": 3}],
        "methods": [{"class": "a.b.C", "method": "f", "descriptor": "()V", "values": {}},
                    {"class": "a.b.D", "method": "g", "descriptor": "()V", "values": {"n": 2}}]}


def test_a_failed_save_keeps_the_old_file(tmp_path):
    (tmp_path / "r.json").write_text("old")
    results = Results()
    results[F]["n"] = float("nan")
    with pytest.raises(ValueError, match=r"'n' of a.b.C.f\(\)V is nan"):
        results.save(tmp_path / "r.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("text, cause", [
    ("{", "Expecting"), ("{}", "lacks 'format'"),
    ('{"format": "startrail-profile", "version": 2}', "version 2")])
def test_loads_nothing_else(tmp_path, text, cause):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        Results.load(tmp_path / "r.json")


def test_examples_are_short_and_the_manual_has_the_first():
    for path in EXAMPLES.glob("*.py"):
        assert len(path.read_text().splitlines()) < 30, path
    source = (EXAMPLES / "dependencies.py").read_text()
    profiler = source[source.index("class "):source.index("if __name__")].strip()
    assert profiler in (SOURCE / "docs/python.md").read_text()


def test_dependencies(example, zoo, tmp_path):
    lines = example("dependencies.py", zoo, tmp_path / "r.json")
    assert ["192", "3", "1", "fib(I)I"] in lines  # from main, run and itself, and to itself
    assert lines[1][::3] == ["218", "zoo"]
    results = Results.load(tmp_path / "r.json")
    edges = {(short(caller), short(callee)): n for (caller, callee), n in results.edges.items()}
    assert {edge: n for edge, n in edges.items() if "legs" in edge[1] or "fib" in edge} == {
        ("count", "Dog.legs"): 2, ("count", "Bird.legs"): 1, ("count", "Proxy.legs"): 1,
        ("Bird.legs", "Dog.legs"): 1, ("Proxy.legs", "Dog.legs"): 1,
        ("main", "fib"): 1, ("Keeper.run", "fib"): 1, ("fib", "fib"): 190}


def test_names_stay_text(example, awkward, tmp_path):
    lines = example("dependencies.py", awkward, tmp_path / "r.json")
    assert len(lines) == 2 + 9 * 2
    assert ["1", "lone\\ud800()V"] in lines and ["1", "nul\\u0000inside()V"] in lines
    counted = startrail.Trace(awkward).counts("method").tolist()
    assert list(Results.load(tmp_path / "r.json")) == [row[:3] for row in counted]


def test_receivers(example, detailed):
    assert example("receivers.py", detailed)[1] == ["3", "zoo.Zoo$Dog.legs()I"]


def test_blame(example, zoo):
    lines = example("blame.py", zoo)
    assert [str(3 * 96 + 24 + 2 * 32), "6", "zoo.Zoo.stock()V"] in lines
    # Thread's constructor allocates, and Keeper's own does not.
    assert "zoo.Zoo$Keeper.<init>()V" in [line[-1] for line in lines]


def test_opcode_pairs(example, zoo):
    assert ["192", "iconst_2", "if_icmpge"] in example("opcode_pairs.py", zoo)
