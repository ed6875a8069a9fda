"""Ten minutes of threads and class loaders coming and going, and more than 2^32 calls.

The JVM's heap has a fixed size, so its resident memory grows only if the agent's or its own does.
A round is a minute.
"""

import contextlib
import statistics
import subprocess
import time
from pathlib import Path

import measure

SECONDS_PER_ROUND = 60
SPANS = 5
FLAT = 1.1  # the most that the last span may have, over the second; the first is warm-up
CALLS = 2**32 + 12345
MB = 1_000_000


def resident_mb(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmRSS:"):
            return int(line.split()[1]) * 1024 / MB
    return 0  # it is ending


def stored_mb(folder: Path) -> float:
    size = 0
    for part in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            size += part.stat().st_size
    return size / MB


def churn(bench: measure.Bench) -> None:
    folder = bench.scratch / "soak"
    folder.mkdir()
    trace = str(folder / "soak.trail")
    command = bench.java("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "Churn",
                         str(bench.rounds * SECONDS_PER_ROUND),
                         agent=f"spec=metrics,split=8m,keep=3,out={trace}")
    resident, stored = [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as jvm:
        while jvm.poll() is None:
            resident.append(resident_mb(jvm.pid))
            stored.append(stored_mb(folder))
            time.sleep(1)
        guests = jvm.communicate()[0].strip()
    if jvm.returncode != 0:
        raise measure.BenchError(f"Churn gave {jvm.returncode}")
    last_part = max(folder.iterdir())
    checked = measure.run([measure.STARTRAIL, "check", trace])
    print(f"{int(guests):,} threads and loaders; the last part is {last_part.name}.",
          f"`check` passes on the kept parts, in {checked.peak_bytes / MB:.0f} MB.")
    length = len(resident) // SPANS
    spans = [slice(span * length, (span + 1) * length) for span in range(SPANS)]
    figures = {"resident MB, median": [statistics.median(resident[span]) for span in spans],
               "MB on disk, most": [max(stored[span]) for span in spans]}
    measure.print_table(["until second", *(str(span.stop) for span in spans)],
                        [[name, *(f"{each:.1f}" for each in row)] for name, row in figures.items()])
    for name, row in figures.items():
        measure.print_target(f"{name}: flat within {FLAT - 1:.0%}", row[-1] <= FLAT * row[1])


def many_calls(bench: measure.Bench) -> None:
    trace = str(bench.scratch / "calls.trail")
    measure.run(bench.java("ManyCalls", str(CALLS), agent=f"spec=metrics,out={trace}"))
    counts = [
        int(line.rpartition("\t")[2])
        for by in ("method", "instruction")
        for line in measure.run([measure.STARTRAIL, "counts", trace, "--by", by]).stdout.split("\n")
        if line.startswith("ManyCalls\tnext\t")
    ]
    print("\nEntries to ManyCalls.next, then runs of each of its instructions:", *counts)
    measure.print_target(f"{CALLS} of each", counts == [CALLS] * 5)


def run(bench: measure.Bench) -> None:
    churn(bench)
    many_calls(bench)
