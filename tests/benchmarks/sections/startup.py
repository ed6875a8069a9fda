"""Hello World under spec=metrics, beside a JVM without class-data sharing."""

import dataclasses
import statistics

import measure

TARGET = 6
RUNS_PER_RUN = 7  # they are short and noisy


def run(bench: measure.Bench) -> None:
    bench = dataclasses.replace(bench, runs=bench.runs * RUNS_PER_RUN)
    agent = f"spec=metrics,out={bench.scratch}/hello.trail"
    untraced, unshared, traced = bench.alternate(
        lambda: 1000 * measure.run(bench.java("Hello")).seconds,
        lambda: 1000 * measure.run(bench.java("-Xshare:off", "Hello")).seconds,
        lambda: 1000 * measure.run(bench.java("Hello", agent=agent)).seconds,
    )
    base = statistics.median(untraced)
    measure.print_table(
        ["Hello World", f"ms, median (range) of {bench.runs}", "slowdown"],
        [[name, measure.median_and_range(times), f"{statistics.median(times) / base:.2f}x"]
         for name, times in (("untraced", untraced), ("-Xshare:off", unshared),
                             ("spec=metrics", traced))],
    )
    measure.print_target(f"{TARGET}x or less", statistics.median(traced) <= TARGET * base)
