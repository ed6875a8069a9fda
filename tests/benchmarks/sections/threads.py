"""The slowdown of spec=bytecode with two busy threads against one, and the memory for 5,000."""

import functools
import statistics

import measure

CROWD = 5000


def measure_crowd(bench: measure.Bench, agent: str) -> None:
    builds = {"untraced": [],
              "spec=bytecode": [f"-agentpath:{measure.BUILD}/libstartrail.so={agent}"]}
    if bench.beside:
        builds["spec=bytecode (beside)"] = [f"-agentpath:{bench.beside}={agent}"]

    def megabytes(flags: list[str], steps: int) -> float:
        return measure.run(bench.java(*flags, "Crowd", str(CROWD), str(steps))).peak_bytes / 1e6

    rows = [[f"{steps:,} steps each",
             *map(measure.median_and_range, bench.alternate(
                 *(functools.partial(megabytes, flags, steps) for flags in builds.values())))]
            for steps in (10, 200, 3000)]
    measure.print_table([f"resident MB with {CROWD:,} threads", *builds], rows)


def run(bench: measure.Bench) -> None:
    agent = f"spec=bytecode,out={bench.scratch}/threads.trail"
    measure_crowd(bench, agent)

    def seconds(workload: str, threads: int, options: str | None) -> float:
        arguments = (str(threads), workload, str(bench.rounds), str(bench.size))
        return measure.run(bench.java("AtOnce", *arguments, agent=options)).seconds

    rows, ratios = [], []
    for workload in bench.workloads:
        samples = bench.alternate(*(functools.partial(seconds, workload, threads, options)
                                    for threads in (1, 2) for options in (None, agent)))
        alone, alone_traced, pair, pair_traced = (statistics.median(each) for each in samples)
        one, two = alone_traced / alone, pair_traced / pair
        ratios.append(two / one)
        rows.append([workload, f"{one:.2f}x", f"{two:.2f}x", f"{ratios[-1]:.2f}"])
    measure.print_table(["spec=bytecode", "one thread", "two threads", "two / one"], rows)
    mean = statistics.geometric_mean(ratios)
    print(f"Geometric mean: {mean:.2f}")
    if bench.is_standard():
        measure.print_target("no worse with two", mean <= 1)
