"""Records, arrays, counts and metrics: from Zoo.java, and against the command's."""

import json

import pytest

import startrail
from harness import tool

AWKWARD = ["Gr\u00f6\u00dfe", "\u8ddf\u8e2a", "\U0001d54f\U0001f680", "lone\ud800", "nul\0inside",
           'a b,"c"\\d\te\nf', "%s%n*?#=:(x)", "\u05d0\u05d1", "m" * 65535]


def test_reads_the_header_and_the_entities(zoo):
    trace = startrail.Trace(zoo)
    assert trace.header.command_line[-1] == "zoo.Zoo"
    assert trace.header.records("ObjectAlloc", "size") and not trace.header.records("ObjectFree")
    assert ("zoo.Zoo", "fib", "(I)I") in trace.methods.values()
    assert {"main", "keeper"} <= {thread.name for thread in trace.threads.values()}
    assert trace.coverage.complete


def test_records_are_those_that_print_has(detailed):
    printed = [json.loads(line) for line in tool("print", detailed, "--format=jsonl").splitlines()]
    records = list(startrail.Trace(detailed).records())
    assert len(records) == len(printed) > 2000
    for record, line in zip(records, printed):
        assert record.event == line.pop("event")
        assert record.fields == {name: line[name] for name in record.fields}
        assert all(name in record or name == "env_id" or name.endswith(("_name", "_names"))
                   for name in line)


def test_a_record_has_the_fields_that_apply(detailed):
    view = startrail.Trace(detailed).where(methods="pick")
    load, switch, *_ = view.records("Instruction*")
    assert (load["opcode"], load.method.name, load.thread.name) == ("iload_0", "pick", "main")
    assert "key" not in load
    assert (switch["opcode"], switch["key"], switch["low"]) == ("tableswitch", -1, -1)
    rows = view.array("InstructionStart")
    assert [startrail.OPCODES[code] for code in rows["opcode"]] == [
        "iload_0", "tableswitch", "iconst_1", "ireturn"]
    assert rows["key"].tolist() == [0, -1, 0, 0]


def test_arrays_have_numbers_and_text(zoo):
    trace = startrail.Trace(zoo)
    rows = trace.where(methods="stock").array("ObjectAlloc")
    assert sorted(rows["size"]) == [24, 32, 32, 96, 96, 96] and rows["is_array"].all()
    assert trace.classes[rows["class_id"][0]].name == "long[]"
    assert trace.threads[rows["thread"][0]].name == "main"
    [load] = trace.where(classes="zoo.Zoo$Proxy").array("ClassLoad")
    assert [trace.methods[number].name for number in load["methods"]] == ["<init>", "legs"]
    assert load["source_name"] == "Zoo.java"
    with pytest.warns(startrail.CoverageWarning, match="'none' matches no class"):
        assert trace.where(classes="none").array("ObjectAlloc")["size"].shape == (0,)


def test_bulk_data_comes_in_bounded_pieces(zoo):
    trace = startrail.Trace(zoo)
    sizes = [len(rows) for rows in trace.arrays("InstructionStart")]
    assert sum(sizes) == trace.metrics()["base.instructions"] and max(sizes) < 10_000


@pytest.mark.parametrize("by", ["instruction", "method", "allocation"])
def test_counts_are_those_of_the_command(zoo, by):
    titles, *rows = [line.split("\t") for line in tool("counts", zoo, "--by", by).splitlines()]
    counts = startrail.Trace(zoo).counts(by)
    assert list(counts.dtype.names) == titles
    assert [list(map(str, row)) for row in counts.tolist()] == rows


def test_counts_of_a_view(zoo):
    view = startrail.Trace(zoo).where(methods="fib")
    assert view.counts("method").tolist() == [("zoo.Zoo", "fib", "(I)I", 192)]
    assert view.counts()["count"].sum() == (89 + 8) * 5 + (88 + 7) * 13


def test_metrics_are_those_of_the_command(zoo):
    metrics = startrail.Trace(zoo).metrics()
    expected = json.loads(tool("metrics", zoo, "--format=json"))
    for space, values in expected["spaces"].items():
        numbers = {name: value for name, value in values.items() if not name.endswith(".bin")}
        assert numbers.items() <= metrics.spaces[space].items() and len(numbers) > 40
    assert metrics["base.appMethods.value"] == 218
    assert metrics["polymorphism.appReceiverArity.bin"][2][:2] == (3, None)
    assert startrail.Trace(zoo, library="zoo/*").metrics()["base.appMethods"] == 0
    assert {one.name for one in metrics["threads.appShare.bin"] if one.share} == {"main", "keeper"}
    with pytest.raises(KeyError, match="did you mean 'size.run.value'"):
        metrics["size.rnu.value"]


def test_unavailable_metrics_say_what_they_need(zoo):
    trace = startrail.Trace(zoo)
    with pytest.raises(startrail.MissingEventsError, match="ObjectFree"):
        trace.metrics()["objects.liveSize"]
    metrics = trace.metrics(run_time=0.5)
    assert metrics["ARA"] == metrics["base.bytes"] / 500_000


def test_intervals_add_up(split):
    trace = startrail.Trace(split)
    total = trace.metrics()["base.methods"]
    intervals = list(trace.intervals("50k calls", "base.methods"))
    assert [(one.number, one.unit, one.start, one["base.methods"]) for one in intervals] == [
        (1, "calls", 0, 50_000), (2, "calls", 50_000, 50_000), (3, "calls", 100_000, 50_000),
        (4, "calls", 150_000, total - 150_000)]
    assert list(intervals[0].spaces["app"]) == ["base.methods.value"]
    assert next(trace.intervals("100 calls"))["size.run"] > 0
    with pytest.raises(ValueError, match="^every takes a number and a unit"):
        trace.intervals("often")
    with pytest.raises(ValueError, match="no operation or pack is named"):
        trace.intervals("gc", "sise.*")


def test_names_come_through_exactly(awkward):
    trace = startrail.Trace(awkward)
    entries = [(record.method.name, record.thread.name) for record in trace.records("MethodEntry")]
    assert sorted(method for method, _ in entries) == sorted(AWKWARD)
    assert all(thread.startswith(method) for method, thread in entries)
    assert sorted(trace.counts("method")["method"]) == sorted(AWKWARD)
    assert len(trace.where(methods=["lone\ud800", "nul\0inside"]).counts("method")) == 2


def test_wrong_questions_name_the_cause(zoo):
    trace = startrail.Trace(zoo)
    for ask in (trace.array, lambda event: list(trace.records(event))):
        with pytest.raises(startrail.MissingEventsError, match="did you mean 'ObjectAlloc'"):
            ask("ObjectAloc")
    with pytest.raises(ValueError, match="cannot be a glob"):
        trace.array("Method*")
    with pytest.raises(ValueError, match="whole, app, lib"):
        trace.where(space="application")
    with pytest.raises(ValueError, match="each space as a whole"):
        trace.where(methods="main").metrics()
