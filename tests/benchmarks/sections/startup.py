"""Hello World under spec=metrics, beside a JVM without class-data sharing."""

import dataclasses
import functools
import statistics

import measure

TARGET = 6
RUNS_PER_RUN = 7  # they are short and noisy


def run(bench: measure.Bench) -> None:
    bench = dataclasses.replace(bench, runs=bench.runs * RUNS_PER_RUN)
    agent = f"spec=metrics,out={bench.scratch}/hello.trail"
    commands = {"untraced": bench.java("Hello"),
                "-Xshare:off": bench.java("-Xshare:off", "Hello"),
                "spec=metrics": bench.java("Hello", agent=agent)}
    if bench.beside:
        commands["spec=metrics (beside)"] = bench.java(f"-agentpath:{bench.beside}={agent}",
                                                       "Hello")

    def milliseconds(command: list[str]) -> float:
        return 1000 * measure.run(command).seconds

    samples = dict(zip(commands, bench.alternate(
        *(functools.partial(milliseconds, command) for command in commands.values()))))
    base, traced = statistics.median(samples["untraced"]), samples["spec=metrics"]
    measure.print_table(
        ["Hello World", f"ms, median (range) of {bench.runs}", "slowdown"],
        [[name, measure.median_and_range(times), f"{statistics.median(times) / base:.2f}x"]
         for name, times in samples.items()],
    )
    measure.print_target(f"{TARGET}x or less", statistics.median(traced) <= TARGET * base)
