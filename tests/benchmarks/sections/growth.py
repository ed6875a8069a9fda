"""Whether the agent's buffers and the memory of `startrail metrics` grow with a run's length."""

import dataclasses

import measure

LONGER = 10  # times the rounds
FLAT = 1.1  # the most that the analysis of the longer trace may take, over the shorter's
TARGET_ANALYSIS_MB = 500
TARGET_BUFFER_MB = 64
MB = 1_000_000


def peaks_in_mb(bench: measure.Bench, workload: str) -> tuple[float, float]:
    trace = bench.scratch / "growth.trail"
    measure.progress(f"{workload}: {bench.rounds} rounds")
    measure.run(bench.workload(workload, f"spec=metrics,out={trace}"))
    info = measure.run([measure.STARTRAIL, "info", str(trace)]).stdout
    analysis = measure.run([measure.STARTRAIL, "metrics", str(trace)]).peak_bytes
    trace.unlink()
    return measure.info_number(info, "peak buffer memory") / MB, analysis / MB


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} and {bench.rounds * LONGER} rounds at size {bench.size}; one run each.")
    longer = dataclasses.replace(bench, rounds=bench.rounds * LONGER)
    rows, flat, bounded = [], True, True
    for workload in bench.workloads:
        buffers, analysis = peaks_in_mb(bench, workload)
        longer_buffers, longer_analysis = peaks_in_mb(longer, workload)
        rows.append([workload, *(f"{peak:.0f}" for peak in
                                 (buffers, longer_buffers, analysis, longer_analysis))])
        flat &= longer_analysis <= min(analysis * FLAT, TARGET_ANALYSIS_MB)
        bounded &= longer_buffers < TARGET_BUFFER_MB
    measure.print_table(["spec=metrics", "buffers MB", f"at {LONGER}x", "analysis MB",
                         f"at {LONGER}x"], rows)
    measure.print_target(f"buffers under {TARGET_BUFFER_MB} MB", bounded)
    measure.print_target(f"analysis within {FLAT - 1:.0%}, and {TARGET_ANALYSIS_MB} MB", flat)
