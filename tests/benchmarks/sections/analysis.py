"""How fast `startrail metrics` computes all metrics from a file, and in how much memory."""

import statistics

import measure


def measure_workload(bench: measure.Bench, workload: str) -> list[str]:
    trace = bench.scratch / "analysis.trail"
    measure.run(bench.workload(workload, f"spec=metrics,out={trace}"))
    info = measure.run([measure.STARTRAIL, "info", str(trace)]).stdout
    bytecodes = measure.info_number(info, "InstructionStart")
    words = measure.info_number(info, "flow words")
    runs = [measure.run([measure.STARTRAIL, "metrics", str(trace)]) for _ in range(bench.runs)]
    trace.unlink()
    seconds = [run.seconds for run in runs]
    median = statistics.median(seconds)
    measure.progress(f"{workload}: {median:.2f} s")
    return [workload, f"{bytecodes / 1e6:,.0f}", measure.median_and_range(seconds),
            f"{bytecodes / median / 1e6:,.0f}", f"{median / words * 1e9:.1f}",
            f"{max(run.peak_bytes for run in runs) / 2**20:.0f}"]


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; median (range) of {bench.runs} runs.")
    measure.print_table(
        ["spec=metrics", "M bytecodes", "metrics s", "M bytecodes/s", "ns/word", "peak MB"],
        [measure_workload(bench, workload) for workload in bench.workloads])
