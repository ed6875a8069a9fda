"""Expected values are worked out from java/Zoo.java, Rounds.java and StuckThreads.java."""

from collections import Counter

import pytest

import startrail
from harness import record, short


class Log(startrail.Profiler):
    def on_start(self):
        self.entries, self.exits, self.unfinished = [], [], []

    def on_entry(self, call):
        self.entries.append(call)

    def on_exit(self, call):
        self.exits.append(call)

    def on_unfinished(self, call):
        self.unfinished.append(call)


class Allocations(startrail.Profiler):
    def on_start(self):
        self.seen = []

    def on_allocation(self, allocation):
        self.seen.append(allocation)


def run(profiler, path, **where):
    startrail.Trace(path).where(**where or {"space": "app"}).profile(profiler)
    return profiler


def receivers(log):
    return [(short(call.method), call.receiver and call.receiver.name.partition("$")[2])
            for call in log.entries if call.method.name == "legs"]


@pytest.fixture(scope="module")
def log(zoo):
    return run(Log(), zoo)


def test_hears_each_entry(log):
    assert Counter(short(call.method) for call in log.entries) == {
        "main": 1, "count": 4, "relay": 1, "fail": 1, "stock": 1, "pick": 1, "fib": 177 + 15,
        "leave": 1, "Dog.<init>": 3, "Puppy.<init>": 1, "Bird.<init>": 1, "Proxy.<init>": 1,
        "Feeder.<init>": 1, "Keeper.<init>": 1, "Dog.legs": 4, "Bird.legs": 1, "Proxy.legs": 1,
        "Feeder.accept": 1, "Keeper.run": 1}


def test_every_call_exits_or_is_unfinished(log):
    assert [short(call.method) for call in log.unfinished] == ["leave", "main"]
    assert Counter(log.entries) == Counter(log.exits + log.unfinished)
    assert [short(call.method) for call in log.exits if call.by_exception] == ["fail", "relay"]


def test_calls_know_their_callers_and_threads(log):
    [accept] = [call for call in log.entries if call.method.name == "accept"]
    assert (short(accept.caller.method), accept.depth) == ("main", 1)
    assert accept.direct_caller.name == "forEach" and accept.direct_caller.class_.library
    fibs = [call for call in log.entries if call.method.name == "fib"]
    assert Counter(call.thread.name for call in fibs) == {"main": 177, "keeper": 15}
    assert max(call.depth for call in fibs) == 10
    assert fibs[0].method.is_static and fibs[0].method.package == "zoo"


def test_counts_the_bytecodes_of_a_call_and_its_callees(log):
    [outer] = [call for call in log.exits
               if call.method.name == "fib" and short(call.caller.method) == "main"]
    assert outer.instructions == 89 * 5 + 88 * 13


def test_takes_receivers_from_call_sites(log):
    # super.legs() is no virtual call, so the preset does not record its receiver.
    assert receivers(log) == [("Dog.legs", "Dog"), ("Dog.legs", "Puppy"), ("Bird.legs", "Bird"),
                              ("Dog.legs", None), ("Proxy.legs", "Proxy"), ("Dog.legs", "Dog")]
    assert all(call.receiver is None for call in log.entries if call.method.is_static)


def test_does_not_take_the_receiver_of_an_untraced_target(tmp_path):
    spec = "use metrics; scope { include class zoo.*; exclude class *Proxy; }"
    assert receivers(run(Log(), record(tmp_path / "t.trail", spec, "zoo.Zoo")))[-2:] == [
        ("Dog.legs", None), ("Dog.legs", None)]


WITH_RECEIVERS = [("Dog.legs", "Dog"), ("Dog.legs", "Puppy"), ("Bird.legs", "Bird"),
                  ("Dog.legs", "Bird"), ("Proxy.legs", "Proxy"), ("Dog.legs", "Dog")]


def test_takes_receivers_from_entries(detailed):
    assert receivers(run(Log(), detailed)) == WITH_RECEIVERS


def test_hears_events_that_have_object_ids(tmp_path):
    spec = "use lifetimes; event MethodEntry2 { *: yes; } scope { include class zoo.*; }"
    path = record(tmp_path / "t.trail", spec, "zoo.Zoo")
    assert receivers(run(Log(), path)) == WITH_RECEIVERS
    assert [one.size for one in run(Allocations(), path, methods="stock").seen][:3] == [96] * 3


def test_a_callee_lies_within_its_caller_in_time(detailed):
    exits = run(Log(), detailed).exits
    nested = [call for call in exits if call.caller and call.caller.duration is not None]
    assert len(nested) > 177
    for call in nested:
        assert call.caller.start_time < call.start_time
        assert 0 < call.duration < call.caller.duration


def test_says_what_the_spec_lacks(log, tmp_path):
    with pytest.raises(startrail.MissingEventsError, match="MethodEntry { recorded: yes; time"):
        log.entries[0].duration
    path = record(tmp_path / "t.trail", "use alloc; scope { include class zoo.*; }", "zoo.Zoo")
    with pytest.raises(startrail.MissingEventsError, match="needs event MethodEntry"):
        run(Log(), path)
    seen = run(Allocations(), path, methods="stock").seen
    assert [(one.method.name, one.call) for one in seen] == [("stock", None)] * 6


def test_hears_each_allocation_with_its_stack(zoo):
    seen = run(Allocations(), zoo, methods="zoo.Zoo.stock").seen
    assert Counter((one.class_.name, one.size, one.offset) for one in seen) == {
        ("long[]", 96, 9): 3, ("int[][]", 24, 22): 1, ("int[]", 32, 22): 2}
    [error] = [one for one in run(Allocations(), zoo).seen if one.method.name == "fail"]
    stack = [error.call, error.call.caller, error.call.caller.caller]
    assert [short(call.method) for call in stack] == ["fail", "relay", "main"]


def test_picks_threads(zoo):
    assert len(run(Log(), zoo, threads="keep*", methods="fib").entries) == 15


def test_calls_go_on_across_parts(split):
    whole = run(Log(), split, methods=["main", "round"])
    assert [short(call.method) for call in whole.exits] == ["round"] * 5
    assert all(call.entered for call in whole.exits + whole.unfinished)

    last = max(split.parent.glob("split.*.trail"))
    with pytest.warns(startrail.CoverageWarning, match="covers only parts"):
        startrail.Trace(last, only=True).where(methods="main").profile(log := Log())
    assert log.entries == [] and [call.entered for call in log.unfinished] == [False]


def test_a_call_that_is_blocked_all_through_a_window_is_unfinished(tmp_path):
    spec = """use calls; scope { include class StuckThreads; }
              window { during: call 3 of StuckThreads.start; }"""
    path = record(tmp_path / "t.trail", spec, "StuckThreads")
    with pytest.warns(startrail.CoverageWarning):
        log = run(Log(), path, methods=["block", "await"])
    assert log.entries == log.exits == []
    assert Counter((short(call.method), call.entered) for call in log.unfinished) == {
        ("block", False): 1, ("await", False): 1501}
    depths = [call.depth for call in log.unfinished if call.method.name == "await"]
    assert depths == list(reversed(range(1501)))


def test_refuses_what_is_no_profiler(zoo):
    class Misspelt(startrail.Profiler):
        def on_enter(self, call):
            pass

    with pytest.raises(TypeError, match="define on_entry"):
        run(Misspelt(), zoo)
    with pytest.raises(TypeError, match="an instance"):
        run(Log, zoo)
