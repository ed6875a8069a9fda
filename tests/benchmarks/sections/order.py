"""What the commands that need order cost beside `metrics`, and what a second core gains."""

import functools
import os
import statistics
from collections.abc import Sequence
from pathlib import Path

import measure

# Each with the most that it may cost, in CPU time over that of `metrics`.
COMMANDS = {"report flat": 3, "report callers": 3, "export pprof": 3, "export collapsed": 3,
            "export dot": 3, "export lcov": 3, "check": 4, "print --event GCFinish": 1}
TARGET_SPEEDUP = 1.5
ROWS = {"other one": "the other build, seconds on one core", "other two": "and on two",
        "one": "seconds on one core", "two": "seconds on two"}


def cpu_seconds(command: str, trace: Path) -> float:
    output = ["-o", str(trace.with_suffix(".out"))] if command.startswith("export") else []
    # The workloads come without line numbers of their own; the JDK has them.
    space = ["--space", "whole"] if command.endswith("lcov") else []
    words = [measure.STARTRAIL, *command.split(), str(trace), *output, *space]
    return measure.run(words).cpu_seconds


def seconds_on(cores: Sequence[int], trace: Path, tool: str = measure.STARTRAIL) -> float:
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    return measure.run([*pinned, tool, "metrics", str(trace)]).seconds


def measure_workload(bench: measure.Bench, workload: str) -> dict[str, float]:
    trace = bench.scratch / "order.trail"
    spec = bench.scratch / "order.sj"
    spec.write_text("use metrics; use gc;")
    measure.run(bench.workload(workload, f"spec={spec},out={trace}"))
    cores = sorted(os.sched_getaffinity(0))
    measurements = {name: functools.partial(cpu_seconds, name, trace)
                    for name in ("metrics", *COMMANDS)}
    measurements["one"] = functools.partial(seconds_on, cores[:1], trace)
    measurements["two"] = functools.partial(seconds_on, cores[:2], trace)
    # Release 1 does not read today's format.
    older = bench.scratch / "beside.trail"
    if bench.beside:
        measure.run(bench.workload(workload,
                                   flags=[f"-agentpath:{bench.beside}=spec={spec},out={older}"]))
        other = str(bench.beside.with_name("startrail"))
        measurements["other one"] = functools.partial(seconds_on, cores[:1], older, other)
        measurements["other two"] = functools.partial(seconds_on, cores[:2], older, other)
    medians = [statistics.median(samples) for samples in bench.alternate(*measurements.values())]
    trace.unlink()
    older.unlink(missing_ok=True)
    measure.progress(workload)
    return dict(zip(measurements, medians))


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; median of {bench.runs} runs.")
    results = {workload: measure_workload(bench, workload) for workload in bench.workloads}
    ratios = {name: [result[name] / result["metrics"] for result in results.values()]
              for name in COMMANDS}
    measure.print_table(["CPU time over that of `metrics`", *results, "Target"], [
        ["`metrics`, seconds", *(f"{result['metrics']:.2f}" for result in results.values()), ""],
        *([f"`{name}`", *(f"{ratio:.2f}" for ratio in ratios[name]), str(most)]
          for name, most in COMMANDS.items())])
    speedups = {workload: result["one"] / result["two"] for workload, result in results.items()}
    measure.print_table(["`metrics`", *results], [
        *([label, *(f"{result[key]:.2f}" for result in results.values())]
          for key, label in ROWS.items() if bench.beside or not key.startswith("other")),
        ["times as fast", *(f"{speedup:.2f}" for speedup in speedups.values())]])
    if not bench.is_standard():
        return
    for name, most in COMMANDS.items():
        measure.print_target(f"{name} at most {most}", max(ratios[name]) <= most)
    measure.print_target(f"javac {TARGET_SPEEDUP} times as fast on two cores",
                         speedups["javac"] >= TARGET_SPEEDUP)
