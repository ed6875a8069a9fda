"""How fast `startrail metrics` computes all metrics from a file, and in how much memory."""

import dataclasses
import statistics
from pathlib import Path

import measure

TARGET_BYTECODES_PER_SECOND = 2e9
TARGET_BYTES = 500e6


@dataclasses.dataclass(frozen=True)
class Result:
    workload: str
    bytecodes: int
    words: int
    seconds: list[float]
    zstd_seconds: list[float]
    peak_bytes: int

    def rate(self) -> float:
        return self.bytecodes / statistics.median(self.seconds)

    def row(self) -> list[str]:
        return [self.workload, f"{self.bytecodes / 1e6:,.0f}",
                measure.median_and_range(self.seconds),
                measure.median_and_range(self.zstd_seconds), f"{self.rate() / 1e6:,.0f}",
                f"{statistics.median(self.seconds) / self.words * 1e9:.1f}",
                f"{self.peak_bytes / 1e6:.0f}"]


def analyse(trace: Path) -> measure.Run:
    return measure.run([measure.STARTRAIL, "metrics", str(trace)])


def measure_workload(bench: measure.Bench, workload: str) -> Result:
    trace = bench.scratch / "analysis.trail"
    agent = f"spec=metrics,out={trace}"
    measure.run(bench.workload(workload, agent))
    info = measure.run([measure.STARTRAIL, "info", str(trace)]).stdout
    peaks = []

    def time_metrics() -> float:
        run = analyse(trace)
        peaks.append(run.peak_bytes)
        return run.seconds

    seconds, zstd_seconds = bench.alternate(
        time_metrics, lambda: measure.run(["zstd", "-tq", str(trace)]).seconds)
    trace.unlink()
    measure.progress(f"{workload}: {statistics.median(seconds):.2f} s")
    return Result(workload, measure.info_number(info, "InstructionStart"),
                  measure.info_number(info, "flow words"), seconds, zstd_seconds, max(peaks))


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; median (range) of {bench.runs} runs.")
    results = [measure_workload(bench, workload) for workload in bench.workloads]
    measure.print_table(
        ["spec=metrics", "M bytecodes", "metrics s", "zstd -t s", "M bytecodes/s", "ns/word",
         "peak MB"], [result.row() for result in results])
    rate = statistics.geometric_mean(result.rate() for result in results)
    print(f"Geometric mean: {rate / 1e6:,.0f} M bytecodes/s")
    if not bench.is_standard():
        return
    slowest = min(result.rate() for result in results)
    measure.print_target("2,000 M bytecodes/s, and no workload 1.5 times slower",
                         min(rate, slowest * 1.5) >= TARGET_BYTECODES_PER_SECOND)
    measure.print_target("500 MB", all(result.peak_bytes <= TARGET_BYTES for result in results))
