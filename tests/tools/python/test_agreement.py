"""Holds every command, export, viewer answer and Python question to the totals of one program.

The expected values are worked out from the program's text, in generated_program.py. Set
STARTRAIL_TEST_SEED for another program.
"""

import csv
import gzip
import io
import itertools
import json
import re
import sqlite3
import subprocess
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import startrail
from generated_picks import MEASURES, PROGRAM, Pick, summed
from generated_program import NATIVE, THREADS
from harness import BUILD, output_of, tool
from protobuf_fields import message, varints
from viewer_client import viewer_panels

SPEC = f"""use metrics; event MethodEntry {{ time: yes; }} event MethodExit {{ time: yes; }}
scope {{ include class gen.*; include method {NATIVE}; }}"""
METRICS = dict(zip(MEASURES, (f"base.{name}.value"
                              for name in ("methods", "instructions", "objects", "bytes"))))
EVENTS = {"MethodEntry": "calls", "InstructionStart": "bytecodes", "ObjectAlloc": "objects"}
BY = dict(zip(MEASURES, ("calls", "bytecodes", "objects", "allocation")))


def class_of(method):
    return method.rpartition(".")[0]


SPACES = [Pick(), Pick("app"), Pick("lib"), Pick("app", "gen.util."), Pick("lib", "gen.util."),
          Pick("app", app="gen.Main")]
PARTS = [Pick(thread="main"), Pick("app", "gen.util.", thread="worker-1"),
         Pick(under="gen.Main.down"),
         Pick("lib", app="gen.Shop", thread="main", under="gen.Shop.m7")]
CODE_PICKS = [Pick(package="gen.util"), Pick(method="gen.Main$Node.m6"), Pick(method=NATIVE)]
COMBINED = Pick("app", package="gen.util", method="gen.util.Box.m8", thread="worker-2")
ALL_PICKS = [*SPACES, *PARTS, *CODE_PICKS, COMBINED]


def each(picks):
    return pytest.mark.parametrize("pick", picks, ids=str)


def table(*arguments):
    return list(csv.DictReader(io.StringIO(tool(*arguments, "--format", "tsv")), delimiter="\t"))


def name_in(row, prefix=""):
    return f"{row[prefix + 'class']}.{row[prefix + 'method']}" if row[prefix + "method"] else ""


def bare(method):
    return method.partition("(")[0]


def column(rows, name):
    return summed((name_in(row), row[name]) for row in rows)


def export(trace, kind, *options):
    path = trace.with_name(f"export.{kind}")
    tool("export", kind, trace, "-o", path, *options)
    return path


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """Beside it is idle.trail, of a run that does none of the work."""
    folder = tmp_path_factory.mktemp("generated")
    for name, text in {**PROGRAM.sources(), "spec.sj": SPEC}.items():
        (folder / name).write_text(text)
    jdk = Path((BUILD / "java/home.txt").read_text()) / "bin"
    output_of(jdk / "javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, *folder.glob("*.java"))
    for name, *arguments in ["run"], ["idle", "idle"]:
        output_of(jdk / "java", "-Xverify:all", "-cp", folder, f"-agentpath:{BUILD}/libstartrail.so"
                  f"=spec={folder}/spec.sj,out={folder}/{name}.trail", "launch.Launcher",
                  *arguments)
    return folder / "run.trail"


@each(ALL_PICKS)
def test_each_pick_has_something_to_count(pick):
    assert pick.total("calls") > 0


def test_info(trace):
    text = tool("info", trace)
    for event, measure in {**EVENTS, "MethodExit": "calls"}.items():
        [count] = re.findall(rf"^ +{event} +([\d,]+)$", text, re.MULTILINE)
        assert int(count.replace(",", "")) == Pick().total(measure)


@each(SPACES + PARTS)
def test_counts(trace, pick):
    def counts(by):
        lines = tool("counts", trace, "--by", by, *pick.options()).splitlines()
        return [line.split("\t") for line in lines[1:]]

    for by, measure in ("method", "calls"), ("instruction", "bytecodes"):
        assert summed((f"{row[0]}.{row[1]}", row[-1]) for row in counts(by)) == pick.own(measure)
    classes = counts("allocation")
    assert [sum(int(row[i]) for row in classes) for i in (1, 2)] == [pick.total("objects"),
                                                                     pick.total("bytes")]


@each(SPACES + PARTS)
def test_metrics_and_the_database(trace, pick, tmp_path):
    values = json.loads(tool("metrics", trace, "--format", "json", *pick.options()))["spaces"]
    in_python = startrail.Trace(trace, library=pick.library or ()).where(
        **pick.part()).metrics().spaces
    tool("db", "add", tmp_path / "study.db", trace, *pick.libraries())
    stored = table("db", "query", tmp_path / "study.db",
                   f"SELECT metric, value FROM measurements WHERE space = '{pick.space}'")
    whole_run = Pick(pick.space, pick.library, app=pick.app)
    for found, wanted in ((values[pick.space], pick), (in_python[pick.space], pick),
                          ({row["metric"]: row["value"] for row in stored}, whole_run)):
        assert {measure: float(found[name]) for measure, name in METRICS.items()} == wanted.totals()


@each(SPACES + PARTS)
def test_reports_of_own_work(trace, pick):
    methods = table("report", "methods", trace, *pick.options())
    classes = table("report", "methods", trace, "--merge", "class", *pick.options())
    for measure in MEASURES:
        assert column(methods, measure) == pick.own(measure)
        by_class = summed((row["class"], row[measure]) for row in classes)
        assert by_class == pick.own(measure, class_of)
    lines = table("report", "lines", trace, *pick.options())
    assert column(lines, "bytecodes") == pick.own("bytecodes")
    sites = table("report", "allocations", trace, *pick.options())
    assert (column(sites, "objects"), column(sites, "bytes")) == (pick.own("objects"),
                                                                  pick.own("bytes"))


@each(SPACES[:2])
def test_polymorphism(zoo, pick):
    """The generated program makes no virtual calls."""
    calls = int(tool("metrics", zoo, "--metric", "polymorphism.calls", *pick.options()))
    assert calls > 0
    assert f"of {calls:,} virtual calls" in tool("report", "polymorphism", zoo, *pick.options())


@each(SPACES + PARTS)
def test_flat_callers_and_dot(trace, pick):
    options = ["--by", "bytecodes", *pick.options()]
    flat = table("report", "flat", trace, *options)
    assert column(flat, "calls") == pick.own("calls")
    for measure in MEASURES[1:]:
        assert column(flat, f"self_{measure}") == pick.on_top(measure)
        assert column(flat, f"total_{measure}") == summed(
            (method, amount) for stack, amount in pick.charged(measure).items()
            for method in set(stack))

    def edges(*more):
        return summed(((name_in(row, "caller_"), name_in(row, "callee_")), row["calls"])
                      for row in table("report", "callers", trace, *options, *more))

    assert edges() == pick.edges()
    one = min(pick.own("calls"))
    assert edges("--method", one) == {ends: n for ends, n in pick.edges().items() if one in ends}

    dot = export(trace, "dot", *options).read_text()
    nodes = re.findall(r'(n\d+) \[label="(.*?)\\n(\w+)\(.*\\n([\d,]+) calls?"', dot)
    names = {node: f"{owner}.{method}" for node, owner, method, _ in nodes}
    assert summed((names[node[0]], node[3].replace(",", "")) for node in nodes) == pick.own("calls")
    assert summed(((names[caller], names[callee]), calls.replace(",", "")) for caller, callee, calls
                  in re.findall(r'(n\d+) -> (n\d+) \[label=" ([\d,]+)', dot)
                  ) == {ends: calls for ends, calls in pick.edges().items() if ends[0]}


@each(SPACES + PARTS)
def test_diff(trace, pick):
    done = subprocess.run([BUILD / "startrail", "diff", trace.with_name("idle.trail"), trace,
                           "--format", "tsv", *pick.options()], capture_output=True, text=True)
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(done.stdout), delimiter="\t"):
        rows[row["name"]].append(row)
    for measure, metric in METRICS.items():
        assert sum(int(row["after"]) for row in rows[metric]) == pick.total(measure), done.stderr
        assert column(rows[f"method.{measure}"], "after") == pick.on_top(measure)
        if pick.space != "whole":
            assert sum(int(row["after"]) for row in rows[f"charged.{measure}"]) == sum(
                costs[measure] for stack, costs in pick.stacks() if any(map(pick.has, stack)))


@each(SPACES + PARTS)
def test_collapsed_and_pprof(trace, pick):
    profile = message(gzip.decompress(export(trace, "pprof", *pick.options()).read_bytes()))
    texts = [text.decode() for text in profile[6]]
    types = [texts[message(each)[1][0]] for each in profile[1]]
    names = {function[1][0]: texts[function[2][0]] for function in map(message, profile[5])}
    samples = [(tuple(names[number] for number, _ in varints(sample[1][0]))[::-1],
                dict(zip(types, (number for number, _ in varints(sample[2][0])))))
               for sample in map(message, profile[2])]

    def collapsed(by):
        lines = tool("export", "collapsed", trace, "-o", "-", "--by", by, *pick.options())
        leaf = -1 if by in ("objects", "allocation") else None  # the allocated class
        return summed((tuple(stack.split(";")[:leaf]), amount)
                      for stack, amount in map(str.split, lines.splitlines()))

    for measure, by in BY.items():
        assert collapsed(by) == pick.charged(measure)
        assert summed((stack, values[by]) for stack, values in samples) == pick.charged(measure)
    # Times cannot be worked out, but must agree.
    times = collapsed("time")
    assert times == summed((stack, values["time"]) for stack, values in samples)
    assert column(table("report", "flat", trace, *pick.options()), "self_nanos") == summed(
        (stack[-1], nanos) for stack, nanos in times.items())


@each(SPACES + PARTS)
def test_perfetto(trace, pick):
    names, open_slices, stacks = {}, defaultdict(list), Counter()
    for packet in map(message, message(export(trace, "perfetto", *pick.options()).read_bytes())[1]):
        for name in (message(name) for data in packet[12] for name in message(data)[2]):
            names[name[1][0]] = bare(name[2][0].decode())
        for event in map(message, packet[11]):
            stack = open_slices[event[11][0]]
            if event[9] == [1]:
                stack.append(names[event[10][0]])
                stacks[tuple(stack)] += stack[0].startswith(("gen.", NATIVE))
            elif event[9] == [2]:
                stack.pop()
    assert +stacks == pick.charged("calls")


@each([Pick(), Pick("app", "gen.util."), Pick("lib", "gen.util."), *PARTS])
def test_lcov(trace, pick):
    text = tool("export", "lcov", trace, "-o", "-", *pick.options())
    functions = summed((name, calls) for calls, name in re.findall(r"FNDA:(\d+),(.*)\(", text))
    assert functions == {name: n for name, n in pick.own("calls").items() if name != NATIVE}


def expect_records(records, pick):
    """Each is an event, a method and a size."""
    for event, measure in EVENTS.items():
        assert summed((bare(method), 1) for kind, method, _ in records
                      if kind == event) == pick.own(measure)
    assert summed((bare(method), size) for _, method, size in records) == pick.own("bytes")


def csv_records(trace, *options):
    text = tool("export", "csv", trace, "-o", "-", *(f"--event={event}" for event in EVENTS),
                *options)
    return list(csv.DictReader(io.StringIO(text)))


@each(ALL_PICKS)
def test_print_csv_and_sqlite(trace, pick):
    options = [*(f"--event={event}" for event in EVENTS), *pick.options()]
    printed = map(json.loads, tool("print", trace, "--format", "jsonl", *options).splitlines())
    expect_records([(line["event"], line["method_name"], line.get("size"))
                    for line in printed], pick)
    expect_records([(row["event"], row["method_name"], row["size"])
                    for row in csv_records(trace, *pick.options())], pick)

    with closing(sqlite3.connect(export(trace, "sqlite", *options))) as database:
        expect_records([row for event in EVENTS for row in database.execute(
            f"""SELECT '{event}', Class.name || '.' || Method.name,
                       {"size" if event == "ObjectAlloc" else 0}
                FROM {event} JOIN Method ON Method.id = method_id
                JOIN Class ON Class.id = Method.class_id""")], pick)
        # --class and --method bear only on the records.
        space = replace(pick, package="", method="")
        name = "class || '.' || method"
        for measure, metric in METRICS.items():
            assert summed(database.execute(
                f"SELECT {name}, {measure} FROM report_methods")) == space.own(measure)
            assert summed(database.execute(
                f"SELECT {name}, {'' if measure == 'calls' else 'self_'}{measure} FROM report_flat")
            ) == space.on_top(measure)
            assert database.execute("SELECT value FROM metrics WHERE space = ? AND metric = ?",
                                    (pick.space, metric)).fetchall() == [(space.total(measure),)]


def test_two_time_windows_add_up(trace):
    times = sorted(int(row["time"]) for row in csv_records(trace) if row["event"] == "MethodEntry")
    middle = times[len(times) // 2]
    early, late = (csv_records(trace, edge, f"{middle}ns") for edge in ("--to", "--from"))
    assert sum(row["event"] == "MethodEntry" for row in early) == times.index(middle)
    expect_records([(row["event"], row["method_name"], row["size"])
                    for row in early + late], Pick())


class Tally(startrail.Profiler):
    def on_entry(self, call):
        self.results[call.method]["calls"] += 1

    def on_allocation(self, allocation):
        self.results[allocation.method]["objects"] += 1
        self.results[allocation.method]["bytes"] += allocation.size


@each(ALL_PICKS)
def test_python(trace, pick):
    view = startrail.Trace(trace, library=pick.library or ()).where(
        space=pick.space, classes=pick.package and pick.package + ".*" or (),
        methods=pick.method or (), **pick.part())
    expect_records([(record.event, str(record.method), record.fields.get("size"))
                    for record in view.records(*EVENTS)], pick)
    results = view.profile(Tally()).by_method()
    for measure in "calls", "objects", "bytes":
        assert summed((bare(str(method)), own[measure])
                      for method, own in results.items()) == pick.own(measure)
    for by, measure in ("method", "calls"), ("instruction", "bytecodes"):
        assert summed((f"{row[0]}.{row[1]}", row[-1])
                      for row in view.counts(by).tolist()) == pick.own(measure)
    assert view.counts("allocation")["bytes"].sum() == pick.total("bytes")


@pytest.fixture(scope="module")
def viewer(trace):
    with viewer_panels(trace) as panel:
        yield panel


def request_for(pick):
    entities = None
    if pick.thread:
        entities = {"entity": "Thread", "names": [pick.thread]}
    elif pick.package:
        entities = {"entity": "Package", "names": [pick.package]}
    elif pick.method:
        entities = {"entity": "Method", "pattern": re.escape(pick.method + "(")}
    return {"space": pick.space, "selection": {"entities": entities} if entities else {}}


def bars(viewer, request, event, by, measure="count"):
    data = viewer("bars", request, subject=event, by=by, measure=measure, rows=1000)
    [values] = (each["values"] for each in data["measures"] if each["name"] == measure)
    return summed(zip(map(bare, data["rows"]), values))


# The viewer has no --library, and shows no library alone.
VIEWER_PICKS = [Pick(), Pick("app"), Pick(thread="main"), Pick("app", thread="worker-1")]


@each(VIEWER_PICKS + CODE_PICKS)
def test_viewer_bars(viewer, pick):
    for event, measure in EVENTS.items():
        assert bars(viewer, request_for(pick), event, "method") == pick.own(measure)
    assert bars(viewer, request_for(pick), "ObjectAlloc", "class", "size") == pick.own("bytes",
                                                                                       class_of)


@each(VIEWER_PICKS)
def test_viewer_flame_graph(viewer, pick):
    for measure in "bytecodes", "bytes", "calls":
        data = viewer("flame", request_for(pick), axis=measure)
        stacks = [()]
        for parent, row, _, _ in data["nodes"][1:]:
            stacks.append((*stacks[parent], bare(data["rows"][row])))
        # It shows direct recursion as one frame.
        assert summed((stack, node[3]) for stack, node in zip(stacks, data["nodes"]) if stack
                      ) == summed((tuple(name for name, _ in itertools.groupby(stack)), amount)
                                  for stack, amount in pick.charged(measure).items())


def test_viewer_threads_time_and_metrics(viewer):
    assert bars(viewer, {}, "MethodEntry", "thread") == {
        thread: Pick(thread=thread).total("calls") for thread in THREADS}
    end = Pick().total("bytecodes")
    spans = [{"axis": "bytecodes", "from": start, "to": stop}
             for start, stop in ((0, end // 2), (end // 2, end))]
    halves = [bars(viewer, {"selection": {"time": span}}, "InstructionStart", "method")
              for span in spans]
    assert all(halves)
    assert Counter(halves[0]) + Counter(halves[1]) == Pick().own("bytecodes")
    metrics = {metric["name"]: metric["values"] for metric in viewer("metrics", {})["metrics"]}
    for space in "whole", "app", "lib":
        assert {measure: metrics[name][space]
                for measure, name in METRICS.items()} == Pick(space).totals()
