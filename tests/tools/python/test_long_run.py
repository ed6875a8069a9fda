"""Loader N of ClassMaker has three classes with N in their names, and takes N % 20 steps."""

import pickle
from collections import Counter

import pytest

import startrail
from harness import record, tool

LOADERS = 2400


@pytest.fixture(scope="module")
def made(folder):
    return record(folder / "made.trail", "use metrics; scope { include class ClassMaker*; }",
                  "ClassMaker", "16", "150", "200")


class Steps(startrail.Profiler):
    def on_start(self):
        self.calls, self.receivers = [], Counter()

    def on_entry(self, call):
        if call.method.name == "step":
            self.calls.append(call)
            self.receivers[call.receiver] += 1


def test_what_a_profiler_keeps_outlasts_the_class(made):
    trace, steps = startrail.Trace(made), Steps()
    trace.profile(steps)
    assert len(trace._source.entities.classes.loaded) < len(trace.classes) - LOADERS
    expected = {f"ClassMaker$Made{n:07}": n % 20 for n in range(1, LOADERS + 1) if n % 20}
    assert {class_.name: count for class_, count in steps.receivers.items()} == expected
    assert Counter(call.receiver for call in steps.calls) == steps.receivers
    again = Steps()
    trace.profile(again)
    assert again.receivers == steps.receivers


def test_unloaded_classes_and_methods_are_listed(made):
    trace = startrail.Trace(made)
    assert sum(method.name == "step" for method in trace.methods.values()) == LOADERS
    first = trace.array("ObjectAlloc")["class_id"]
    assert "ClassMaker$Heir0000001" in {trace.classes[number].name for number in first[:100]}
    assert len(set(trace.classes)) == len(trace.classes)
    assert not any(key in trace.classes for key in (0, -1, 2**64, "1"))
    entry = list(trace.where(methods="step").records("MethodEntry"))[0]
    assert str(pickle.loads(pickle.dumps(entry)).method) == "ClassMaker$Made0000001.step(I)I"


def test_counts_are_those_of_the_command(made):
    rows = ["\t".join(map(str, row)) for row in startrail.Trace(made).counts("allocation").tolist()]
    assert rows == tool("counts", made, "--by", "allocation").splitlines()[1:]
