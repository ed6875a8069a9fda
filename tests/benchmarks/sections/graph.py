"""What the object graph costs to record, and `report deaths` to work out."""

import dataclasses
import statistics
from pathlib import Path

import measure

TARGET = 10
LONGER = 10
FLAT = 1.2
MB = 1_000_000


def record_and_report(bench: measure.Bench, workload: str) -> tuple[measure.Run, measure.Run, int]:
    """The traced run, the report, and the trace's bytes."""
    trace = Path(bench.scratch / "graph.trail")
    traced = measure.run(bench.workload(workload, f"spec=graph,out={trace}"))
    report = measure.run([measure.STARTRAIL, "report", "deaths", str(trace)])
    size = trace.stat().st_size
    trace.unlink()
    measure.progress(f"{workload}: {traced.seconds:.1f} s; the report {report.seconds:.1f} s")
    return traced, report, size


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; one run of each.")
    rows, slowdowns, in_time, flat = [], [], True, True
    for workload in bench.workloads:
        untraced = measure.run(bench.workload(workload))
        traced, report, size = record_and_report(bench, workload)
        if traced.stdout != untraced.stdout:
            raise measure.BenchError(f"{workload} printed other checksums with the graph")
        fewer = dataclasses.replace(bench, rounds=max(1, bench.rounds // LONGER))
        _, short_report, _ = record_and_report(fewer, workload)
        slowdowns.append(traced.seconds / untraced.seconds)
        in_time &= report.seconds <= traced.seconds
        flat &= report.peak_bytes <= FLAT * short_report.peak_bytes
        rows.append([workload, f"{untraced.seconds:.1f}", f"{slowdowns[-1]:.1f}x",
                     f"{size / MB:.0f}", f"{report.seconds / traced.seconds:.2f}",
                     f"{report.peak_bytes / MB:.0f}", f"{short_report.peak_bytes / MB:.0f}"])
    measure.print_table(["graph", "untraced s", "slowdown", "trace MB", "report over run",
                         "report MB", "at a tenth of the rounds"], rows)
    mean = statistics.geometric_mean(slowdowns)
    measure.print_target(f"slowdown {mean:.3g}, at most {TARGET}", mean <= TARGET)
    measure.print_target("report deaths takes at most as long as the traced run", in_time)
    measure.print_target(f"its memory is flat at {LONGER} times the rounds", flat)
