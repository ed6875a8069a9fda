"""Run time, trace size and buffer memory of each preset, beside other tools.

Slowdown is the whole process's wall time traced to a file over the same untraced, in alternating
runs, as the geometric mean over the workloads of the ratio of medians. Start-up and JIT warm-up are
part of it, because the user waits for them.
"""

import dataclasses
import functools
import statistics
from pathlib import Path

import measure
import others

TARGETS = {"bytecode": 1.65, "metrics": 2.0, "calls": 1.5, "counts": 1.45, "closed": 1.25,
           "alloc": 1.3, "gc": 1.05, "heap": 1.05}
# What the names that are no presets stand for.
SPECS = {"closed": "use metrics; window { start: 24h; }",
         "calls-no-exceptions": "use calls; event Exception* { recorded: no; }"}
BESIDE = " (beside)"  # after the name of a preset, for the other build of the agent
TARGET_BITS = 0.05  # for each bytecode, under spec=bytecode
TARGET_BUFFER_MB = 64
TARGET_COUNTS_SECONDS = 1  # for `metrics` on a trace of spec=counts
WORST_OVER_TARGET = 1.5  # for any one workload
MB = 1_000_000


@dataclasses.dataclass
class Result:
    untraced: list[float] = dataclasses.field(default_factory=list)
    traced: list[float] = dataclasses.field(default_factory=list)
    buffer_bytes: int = 0  # of the first run, as are the next three
    trace_bytes: int = 0
    instructions: int = 0
    analysis_seconds: float = 0  # only under spec=counts

    def slowdown(self) -> float:
        return statistics.median(self.traced) / statistics.median(self.untraced)

    def bits(self) -> float:
        return 8 * self.trace_bytes / self.instructions

    def row(self) -> list[str]:
        return [
            measure.median_and_range(self.untraced),
            measure.median_and_range(self.traced),
            f"{self.slowdown():.2f}x",
            f"{self.instructions / 1e6:,.0f}" if self.instructions else "",
            f"{self.trace_bytes / MB:.1f}" if self.trace_bytes else "",
            f"{self.bits():.4f}" if self.instructions else "",
            f"{self.buffer_bytes / MB:.1f}" if self.trace_bytes else "",
        ]


def inspect(trace: Path, result: Result) -> None:
    """Not timed. It fails on a trace that is cut short or damaged."""
    info = measure.run([measure.STARTRAIL, "info", str(trace)]).stdout
    result.buffer_bytes = measure.info_number(info, "peak buffer memory")
    result.trace_bytes = trace.stat().st_size
    if "\nbits per bytecode" in info:
        result.instructions = measure.info_number(info, "InstructionStart")


def measure_workload(bench: measure.Bench, workload: str) -> dict[str, Result]:
    alone = {*others.NAMES, "counts"}  # release 1 lacks that preset
    results = {preset + build: Result() for preset in bench.presets
               for build in (["", BESIDE] if bench.beside and preset not in alone else [""])}
    checksums: set[str] = set()
    trace = bench.scratch / "slowdown.trail"

    files = {name: bench.scratch / f"{name}.sj" for name in SPECS}
    for name, file in files.items():
        file.write_text(SPECS[name])

    def options_of(preset: str) -> str:
        return f"spec={files.get(preset, preset)},out={trace}"

    def time_run(preset: str | None) -> float:
        if preset is None:
            command = bench.workload(workload)
        elif preset in others.NAMES:
            command = bench.workload(workload, flags=[others.flag(bench, preset)])
        elif preset.endswith(BESIDE):
            options = options_of(preset.removesuffix(BESIDE))
            command = bench.workload(workload, flags=[f"-agentpath:{bench.beside}={options}"])
        else:
            command = bench.workload(workload, options_of(preset))
        done = measure.run(command)
        measure.progress(f"{workload} {preset or 'untraced'}: {done.seconds:.2f} s")
        checksums.add(done.stdout)
        if len(checksums) > 1:
            raise measure.BenchError(f"{workload} printed other checksums with {preset}")
        if preset is not None and trace.exists() and not results[preset].trace_bytes:
            inspect(trace, results[preset])
            if preset == "counts":
                analysis = measure.run([measure.STARTRAIL, "metrics", str(trace)])
                results[preset].analysis_seconds = analysis.seconds
        trace.unlink(missing_ok=True)
        return done.seconds

    untraced, *traced = bench.alternate(
        *(functools.partial(time_run, preset) for preset in [None, *results])
    )
    for result, seconds in zip(results.values(), traced):
        result.untraced, result.traced = untraced, seconds
    return results


def mean_slowdown(results: dict[str, Result]) -> float:
    return statistics.geometric_mean(result.slowdown() for result in results.values())


def report(bench: measure.Bench, preset: str, results: dict[str, Result]) -> None:
    measure.print_table(
        [preset, "untraced s", "traced s", "slowdown", "M bytecodes", "trace MB",
         "bits/bytecode", "buffers MB"],
        [[workload, *result.row()] for workload, result in results.items()],
    )
    by_run = [
        statistics.geometric_mean(each.traced[i] / each.untraced[i] for each in results.values())
        for i in range(bench.runs)
    ]
    print(f"Geometric mean: {mean_slowdown(results):.2f}x",
          f"(single runs: {min(by_run):.2f}x to {max(by_run):.2f}x)")
    if preset == "counts":
        print("Seconds for `metrics`:",
              ", ".join(f"{each.analysis_seconds:.2f}" for each in results.values()))


def judge(label: str, values: list[float], target: float) -> None:
    mean = statistics.geometric_mean(values)
    measure.print_target(f"{label} {mean:.3g}, at most {target:.3g}", mean <= target)
    limit = WORST_OVER_TARGET * target
    measure.print_target(f"its worst workload {max(values):.3g}, at most {limit:.3g}",
                         max(values) <= limit)


def judge_beside(results: dict[str, dict[str, Result]]) -> None:
    if "bytecode" + BESIDE in results:
        own, other = (mean_slowdown(results["bytecode" + build]) - 1 for build in ("", BESIDE))
        measure.print_target(f"overhead of bytecode {own / other:.2f} of the other build's, "
                             "at most 0.5 of release 1's", own <= other / 2)


def judge_all(results: dict[str, dict[str, Result]]) -> None:
    print()
    for preset in filter(results.__contains__, TARGETS):
        judge(f"slowdown of {preset}", [each.slowdown() for each in results[preset].values()],
              TARGETS[preset])
    judge_beside(results)
    if "lifetimes" in results and others.EMPTY_LIFETIMES in results:
        half = 1 + (mean_slowdown(results[others.EMPTY_LIFETIMES]) - 1) / 2
        judge("slowdown of lifetimes", [each.slowdown() for each in results["lifetimes"].values()],
              half)
    if "counts" in results:
        longest = max(each.analysis_seconds for each in results["counts"].values())
        measure.print_target(f"counts analysed within {TARGET_COUNTS_SECONDS} s",
                             longest <= TARGET_COUNTS_SECONDS)
    if "bytecode" in results:
        judge("bits a bytecode", [each.bits() for each in results["bytecode"].values()],
              TARGET_BITS)
        buffers = max(each.buffer_bytes for each in results["bytecode"].values()) / MB
        measure.print_target(f"buffers under {TARGET_BUFFER_MB} MB", buffers < TARGET_BUFFER_MB)


def measure_all(bench: measure.Bench) -> dict[str, dict[str, Result]]:
    """Prints the results, and gives them by preset and workload."""
    print(f"{bench.rounds} rounds at size {bench.size}; median (range) of {bench.runs} runs.")
    results: dict[str, dict[str, Result]] = {}
    for workload in bench.workloads:
        for preset, result in measure_workload(bench, workload).items():
            results.setdefault(preset, {})[workload] = result
    for preset, each in results.items():
        report(bench, preset, each)
    return results


def run(bench: measure.Bench) -> None:
    results = measure_all(bench)
    if bench.is_standard():
        judge_all(results)
