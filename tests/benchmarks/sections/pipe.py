"""Metrics through a pipe, against tracing to a file and analysing it afterwards."""

import statistics

import measure


def measure_workload(bench: measure.Bench, workload: str) -> list[list[float]]:
    trace = bench.scratch / "pipe.trail"

    def file_then_metrics() -> float:
        seconds = measure.run(bench.workload(workload, f"spec=metrics,out={trace}")).seconds
        seconds += measure.run([measure.STARTRAIL, "metrics", str(trace)]).seconds
        trace.unlink()
        measure.progress(f"{workload} file: {seconds:.2f} s")
        return seconds

    def piped() -> float:
        command = [measure.STARTRAIL, "run", "--spec", "metrics", "--", *bench.workload(workload)]
        seconds = measure.run(command).seconds
        measure.progress(f"{workload} pipe: {seconds:.2f} s")
        return seconds

    return bench.alternate(file_then_metrics, piped)


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; median (range) of {bench.runs} runs.")
    rows, ratios = [], []
    for workload in bench.workloads:
        by_file, by_pipe = measure_workload(bench, workload)
        ratios.append(statistics.median(by_pipe) / statistics.median(by_file))
        rows.append([workload, measure.median_and_range(by_file), measure.median_and_range(by_pipe),
                     f"{ratios[-1]:.2f}"])
    measure.print_table(["spec=metrics", "file, then metrics s", "pipe s", "pipe / file"], rows)
    mean = statistics.geometric_mean(ratios)
    print(f"Geometric mean: {mean:.2f}")
    if bench.is_standard():
        measure.print_target("a pipe costs no more than a file", mean <= 1)
