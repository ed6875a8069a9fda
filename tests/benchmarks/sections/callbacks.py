"""Probes beside tools that take a callback or an event for each step or call.

Those are too slow for the standard size, so this runs one small round of Xalan, in which start-up
and the interpreter weigh much more. JFR's MethodTrace needs --jdk with JDK 25.
"""

import dataclasses
import functools
import re
import statistics
from pathlib import Path

import measure
import others

WORKLOAD = "xalan"
SMALL_SIZE = 1
# MethodTrace takes no wildcard. This is the workload's most called class.
VALUE_CALLS = 30_000_000
TRACED_CLASS = "org.apache.xml.dtm.ref.DTMDefaultBase"


def medians(bench: measure.Bench, *commands: list[str]) -> list[float]:
    def seconds(command: list[str]) -> float:
        return measure.run(command).seconds

    samples = bench.alternate(*(functools.partial(seconds, command) for command in commands))
    return [statistics.median(each) for each in samples]


def compare_with_jvmti(bench: measure.Bench) -> None:
    out = f"out={bench.scratch}/callbacks.trail"
    commands = {
        "untraced": bench.workload(WORKLOAD),
        "spec=bytecode": bench.workload(WORKLOAD, f"spec=bytecode,{out}"),
        "spec=bytecode,engine=step": bench.workload(WORKLOAD, f"spec=bytecode,engine=step,{out}"),
        "spec=calls": bench.workload(WORKLOAD, f"spec=calls,{out}"),
        "empty method callbacks":
            bench.workload(WORKLOAD, flags=[others.flag(bench, others.EMPTY_CALLS)]),
    }
    times = medians(bench, *commands.values())
    measure.print_table(
        [f"{WORKLOAD}, size {bench.size}", "s", "slowdown"],
        [[name, f"{time:.2f}", f"{time / times[0]:.1f}x"] for name, time in zip(commands, times)],
    )


def method_trace_flag(recording: Path, methods: str) -> str:
    return (f"-XX:StartFlightRecording:filename={recording},maxsize=0,settings=none,"
            "+jdk.MethodTrace#enabled=true,+jdk.MethodTrace#stackTrace=false,"
            f"+jdk.MethodTrace#threshold=0ms,+jdk.MethodTrace#filter={methods}")


def compare_values_with_jfr(bench: measure.Bench) -> None:
    trace, recording = bench.scratch / "v.trail", bench.scratch / "v.jfr"

    def command(method: str, *flags: str) -> list[str]:
        return [bench.jdk_tool("java"), *flags, "-cp", str(measure.BUILD / "java/programs"),
                "ThreeValues", method, str(VALUE_CALLS)]

    rows = []
    for method in "numbers", "mixed":
        ours = (f"-agentpath:{measure.BUILD}/libstartrail.so=spec=calls,include=ThreeValues,"
                f"values=ThreeValues.{method},out={trace}")
        theirs = method_trace_flag(recording, f"ThreeValues::{method}")
        untraced, *times = medians(bench, command(method), command(method, ours),
                                   command(method, theirs))
        costs = [(time - untraced) / VALUE_CALLS * 1e9 for time in times]
        rows.append([method, *(f"{cost:.0f}" for cost in costs), f"{costs[0] / costs[1]:.2f}"])
    measure.print_table(["three arguments, ns a call", "`values`", "jdk.MethodTrace, with none",
                         "ratio; the target is 0.25"], rows)


def compare_with_jfr(bench: measure.Bench) -> None:
    trace, recording, spec = (bench.scratch / name for name in ("c.trail", "c.jfr", "c.sj"))
    spec.write_text(f"use calls; scope {{ include class {TRACED_CLASS}; }}")
    jfr = method_trace_flag(recording, TRACED_CLASS)
    untraced, ours, theirs = medians(bench, bench.workload(WORKLOAD),
                                     bench.workload(WORKLOAD, f"spec={spec},out={trace}"),
                                     bench.workload(WORKLOAD, flags=[jfr]))
    info = measure.run([measure.STARTRAIL, "info", str(trace)]).stdout
    summary = measure.run([bench.jdk_tool("jfr"), "summary", str(recording)]).stdout
    events = re.search(r"jdk\.MethodTrace +([1-9]\d*)", summary)
    if events is None:
        raise measure.BenchError("the flight recording has no MethodTrace event")
    measure.print_table(
        [f"calls of {TRACED_CLASS}", "calls", "ns a call, with start-up", "bytes a call"],
        [[name, f"{calls:,}", f"{(time - untraced) / calls * 1e9:.0f}",
          f"{path.stat().st_size / calls:.2f}"]
         for name, time, calls, path in (
             ("spec=calls", ours, measure.info_number(info, "MethodEntry"), trace),
             ("jdk.MethodTrace", theirs, int(events[1]), recording))],
    )


def run(bench: measure.Bench) -> None:
    compare_with_jvmti(dataclasses.replace(bench, rounds=1, size=SMALL_SIZE))
    if bench.jdk_release() < 25:
        print("MethodTrace is not measured: it needs JDK 25.")
    else:
        compare_with_jfr(dataclasses.replace(bench, rounds=min(bench.rounds, 3)))
        compare_values_with_jfr(bench)
