"""How soon `stack`, `tree`, `print` and `diff --first` answer on the H2 trace."""

import csv
import dataclasses
import random
import shutil
from pathlib import Path

import measure

PLACES = 30
LONGER = 4
FLAT = 1.2
QUESTIONS = ("stack", "tree", "print --before 200", "print --before 200 --lines")


def seeded_places(trace: str) -> list[str]:
    """Calls of hot and of rare methods, from all over the run."""
    counts = measure.run([measure.STARTRAIL, "report", "methods", trace, "--format", "csv"]).stdout
    rows = [row for row in csv.DictReader(counts.splitlines())
            if row["class"].startswith("org.h2.") and "$$" not in row["class"]
            and int(row["calls"])]
    choose = random.Random(1)
    picked = choose.choices(rows, [int(row["calls"]) for row in rows], k=PLACES // 2)
    picked += choose.choices(rows, k=PLACES // 2)
    names = [f"{row['class']}.{row['method']}" for row in picked]
    return [*(f"{name}#{choose.randint(1, int(row['calls']))}" for name, row in zip(names, picked)),
            f"{names[0]}#last"]


def tool(*words: str) -> measure.Run:
    return measure.run([measure.STARTRAIL, *words])


def measure_places(trace: str, one_pass: float) -> None:
    index = Path(f"{trace}.index")
    first = tool("stack", trace, "--at", "end").seconds
    places = seeded_places(trace)
    times = {question: [tool(*question.split(), trace, "--at", place).seconds for place in places]
             for question in QUESTIONS}
    times["tree, of main"] = [tool("tree", trace).seconds]
    measure.print_table(
        ["trace MB", "index MB", "`metrics` s", "first question s"],
        [[f"{Path(trace).stat().st_size / 1e6:.0f}", f"{index.stat().st_size / 1e6:.1f}",
          f"{one_pass:.1f}", f"{first:.1f}"]])
    measure.print_table([f"at {len(places)} calls", "s"],
                        [[name, measure.median_and_range(each)] for name, each in times.items()])
    measure.print_target("the first question takes at most one pass", first <= one_pass)
    measure.print_target("each later one takes under a second",
                         all(max(each) < 1 for each in times.values()))


def diff_with_copy(trace: str) -> list[measure.Run]:
    """Without indexes and with them. It is the most work, as it cannot stop at a difference."""
    copy = shutil.copy(trace, f"{trace}.copy")
    Path(f"{trace}.index").unlink(missing_ok=True)
    return [tool("diff", trace, copy, "--first") for _ in range(2)]


def measure_diff_memory(bench: measure.Bench, trace: str, peak_bytes: int) -> None:
    longer = str(bench.scratch / "seeking.longer.trail")
    more_rounds = dataclasses.replace(bench, rounds=bench.rounds * LONGER)
    measure.run(more_rounds.workload("h2", f"spec=metrics,out={longer}"))
    peaks = {trace: peak_bytes, longer: diff_with_copy(longer)[0].peak_bytes}
    measure.print_table(["trace MB", "`diff --first` MB"],
                        [[f"{Path(path).stat().st_size / 1e6:.0f}", f"{peak / 1e6:.0f}"]
                         for path, peak in peaks.items()])
    measure.print_target(f"its memory is flat at {LONGER} times the rounds",
                         peaks[longer] <= FLAT * peak_bytes)


def measure_diff(bench: measure.Bench, trace: str, one_pass: float) -> None:
    runs = diff_with_copy(trace)
    measure.print_table(
        ["`diff --first`", "s", "times `metrics` on both", "MB"],
        [[name, f"{run.seconds:.1f}", f"{run.seconds / (2 * one_pass):.2f}",
          f"{run.peak_bytes / 1e6:.0f}"]
         for name, run in zip(("without indexes", "with them"), runs)])
    measure.print_target("diff --first takes at most two passes over each trace",
                         runs[0].seconds <= 4 * one_pass)
    measure_diff_memory(bench, trace, runs[0].peak_bytes)


def run(bench: measure.Bench) -> None:
    print(f"H2, {bench.rounds} rounds at size {bench.size}; wall time of the whole command.")
    trace = bench.scratch / "seeking.trail"
    measure.run(bench.workload("h2", f"spec=metrics,out={trace}"))
    one_pass = tool("metrics", str(trace)).seconds
    measure_places(str(trace), one_pass)
    measure_diff(bench, str(trace), one_pass)
    for path in bench.scratch.glob("seeking.*"):
        path.unlink()
