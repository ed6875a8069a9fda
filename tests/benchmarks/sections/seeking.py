"""How soon `startrail stack` finds a call anywhere in the H2 trace, once that is indexed."""

import csv
import random
from pathlib import Path

import measure

PLACES = 30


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


def measure_trace(trace: Path) -> None:
    def stack(place: str) -> float:
        return measure.run([measure.STARTRAIL, "stack", str(trace), "--at", place]).seconds

    index = Path(f"{trace}.index")
    index.unlink(missing_ok=True)
    first = stack("end")
    calls = [stack(place) for place in seeded_places(str(trace))]
    measure.print_table(
        ["trace MB", "index MB", "first use s", "a call s", "`1s` s", "`end` s"],
        [[f"{trace.stat().st_size / 1e6:.0f}", f"{index.stat().st_size / 1e6:.1f}", f"{first:.1f}",
          measure.median_and_range(calls), f"{stack('1s'):.2f}", f"{stack('end'):.2f}"]])
    measure.print_target("the stack at any call is found within a second", max(calls) < 1)
    index.unlink()


def run(bench: measure.Bench) -> None:
    print(f"H2, {bench.rounds} rounds at size {bench.size}; wall time of the whole command.")
    trace = bench.scratch / "seeking.trail"
    measure.run(bench.workload("h2", f"spec=metrics,out={trace}"))
    measure_trace(trace)
    trace.unlink()
