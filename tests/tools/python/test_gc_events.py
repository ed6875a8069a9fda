"""The events of the object graph, against the export that has them as text."""

import collections
import sys

import pytest

import startrail
from harness import EXAMPLES, output_of, record, tool


@pytest.fixture(scope="module")
def graph(folder):
    return record(folder / "graph.trail", "use graph;", "CallCosts")


def test_rows_are_the_lines_of_the_export(graph):
    trace = startrail.Trace(graph)
    events = trace.gctrace(calls=False)
    lines = [line.split() for line in
             tool("export", "gctrace", graph, "--no-calls", "-o", "-").splitlines()]
    assert events["kind"].tolist() == [line[0] for line in lines]
    updates = events[events["kind"] == "U"][["old_target", "object", "target", "field", "thread"]]
    assert updates.tolist() == [tuple(int(word, 16) for word in line[1:])
                                for line in lines if line[0] == "U"]


def test_allocations_and_calls_are_those_of_the_source(graph):
    trace = startrail.Trace(graph)
    events = trace.gctrace()
    [allocate] = [key for key, method in trace.methods.items()
                  if (method.class_name, method.name) == ("CallCosts", "allocate")]
    own = events[events["method_id"] == allocate]
    assert collections.Counter(own["kind"].tolist()) == {"M": 3000, "A": 3000, "E": 3000}
    assert own["size"].sum() == 108_000


def test_a_nursery_is_collected_as_often_as_it_fills(graph):
    events = startrail.Trace(graph).gctrace(calls=False)
    allocated = events["size"][(events["kind"] == "N") | (events["kind"] == "A")].sum()
    small, large = (output_of(sys.executable, EXAMPLES / "nursery.py", graph, size).split()
                    for size in (64, 1_000_000))
    assert allocated // 65536 <= int(small[0]) <= allocated // 32768
    assert 0 < int(small[3]) < allocated
    assert large == "0 collections copy 0 bytes".split()


def test_a_trace_without_a_graph_is_refused(zoo):
    with pytest.raises(startrail.MissingEventsError, match="spec=graph"):
        startrail.Trace(zoo).gctrace()
