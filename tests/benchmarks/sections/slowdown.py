"""Run time, trace size and buffer memory of each preset.

Slowdown is the whole process's wall time traced to a file over the same untraced, in alternating
runs, as the geometric mean over the workloads of the ratio of medians. Start-up and JIT warm-up are
part of it, because the user waits for them.
"""

import dataclasses
import functools
import statistics
from pathlib import Path

import measure

TARGET_PRESET = "bytecode"
TARGET_SLOWDOWN = 4
TARGET_BUFFER_MB = 64
MB = 1_000_000


@dataclasses.dataclass
class Result:
    untraced: list[float] = dataclasses.field(default_factory=list)
    traced: list[float] = dataclasses.field(default_factory=list)
    buffer_bytes: int = 0  # the highest of all runs
    trace_bytes: int = 0  # of the last run, as are the instructions
    instructions: int = 0

    def slowdown(self) -> float:
        return statistics.median(self.traced) / statistics.median(self.untraced)

    def row(self) -> list[str]:
        bits = f"{8 * self.trace_bytes / self.instructions:.4f}" if self.instructions else ""
        return [
            measure.median_and_range(self.untraced),
            measure.median_and_range(self.traced),
            f"{self.slowdown():.2f}x",
            f"{self.instructions / 1e6:,.0f}" if self.instructions else "",
            f"{self.trace_bytes / MB:.1f}",
            bits,
            f"{self.buffer_bytes / MB:.1f}",
        ]


def inspect(trace: Path, result: Result) -> None:
    """Not timed. It fails on a trace that is cut short or damaged."""
    info = measure.run([measure.STARTRAIL, "info", str(trace)]).stdout
    result.buffer_bytes = max(result.buffer_bytes, measure.info_number(info, "peak buffer memory"))
    result.trace_bytes = trace.stat().st_size
    if "\nbits per bytecode" in info:
        result.instructions = measure.info_number(info, "InstructionStart")
    trace.unlink()


def measure_workload(bench: measure.Bench, workload: str) -> dict[str, Result]:
    results = {preset: Result() for preset in bench.presets}
    checksums: set[str] = set()
    trace = bench.scratch / "slowdown.trail"

    def time_run(preset: str | None) -> float:
        agent = None if preset is None else f"spec={preset},out={trace}"
        done = measure.run(bench.workload(workload, agent))
        measure.progress(f"{workload} {preset or 'untraced'}: {done.seconds:.2f} s")
        checksums.add(done.stdout)
        if len(checksums) > 1:
            raise measure.BenchError(f"{workload} printed other checksums with spec={preset}")
        if preset is not None:
            inspect(trace, results[preset])
        return done.seconds

    untraced, *traced = bench.alternate(
        *(functools.partial(time_run, preset) for preset in [None, *results])
    )
    for result, seconds in zip(results.values(), traced):
        result.untraced, result.traced = untraced, seconds
    return results


def report(bench: measure.Bench, preset: str, results: dict[str, Result]) -> None:
    measure.print_table(
        [f"spec={preset}", "untraced s", "traced s", "slowdown", "M bytecodes", "trace MB",
         "bits/bytecode", "buffers MB"],
        [[workload, *result.row()] for workload, result in results.items()],
    )
    mean = statistics.geometric_mean(result.slowdown() for result in results.values())
    by_run = [
        statistics.geometric_mean(each.traced[i] / each.untraced[i] for each in results.values())
        for i in range(bench.runs)
    ]
    print(f"Geometric mean: {mean:.2f}x (single runs: {min(by_run):.2f}x to {max(by_run):.2f}x)")
    if preset == TARGET_PRESET and bench.is_standard():
        buffers = max(result.buffer_bytes for result in results.values()) / MB
        measure.print_target(f"{TARGET_SLOWDOWN}x or less", mean <= TARGET_SLOWDOWN)
        measure.print_target(f"buffers under {TARGET_BUFFER_MB} MB", buffers < TARGET_BUFFER_MB)


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; median (range) of {bench.runs} runs.")
    results = {workload: measure_workload(bench, workload) for workload in bench.workloads}
    for preset in bench.presets:
        report(bench, preset, {workload: each[preset] for workload, each in results.items()})
