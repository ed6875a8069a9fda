"""Ten minutes of threads and class loaders coming and going, and more than 2^32 calls.

The JVM's heap has a fixed size, so its resident memory grows only if the agent's or HotSpot's does.
Native memory tracking tells the two apart. A round is a minute.
"""

import contextlib
import re
import statistics
import subprocess
import time
from pathlib import Path

import measure

SECONDS_PER_ROUND = 60
SECONDS_PER_SAMPLE = 2
SPANS = 5
FLAT = 1.1  # the most that the last span may have, over the second; the first is warm-up
CALLS = 2**32 + 12345
MB = 1_000_000


def resident_mb(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmRSS:"):
            return int(line.split()[1]) * 1024 / MB
    return 0  # it is ending


def hotspot_mb(bench: measure.Bench, pid: int) -> float:
    summary = measure.run([bench.jdk_tool("jcmd"), str(pid), "VM.native_memory", "scale=KB"]).stdout
    sizes = re.findall(r"\((?:malloc|tracking overhead)=(\d+)KB", summary)
    if not sizes:
        raise measure.BenchError(f"jcmd gave no native memory: {summary}")
    return sum(map(int, sizes)) * 1024 / MB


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
    seconds = bench.rounds * SECONDS_PER_ROUND
    command = bench.java("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch",
                         "-XX:NativeMemoryTracking=summary", "Churn",
                         str(seconds + SECONDS_PER_SAMPLE),
                         agent=f"spec=metrics,split=8m,keep=3,out={trace}")
    resident, rest, stored = [], [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as jvm:
        start = time.monotonic()
        for due in range(SECONDS_PER_SAMPLE, seconds + 1, SECONDS_PER_SAMPLE):
            time.sleep(max(0, start + due - time.monotonic()))
            if jvm.poll() is not None:
                break
            resident.append(resident_mb(jvm.pid))
            rest.append(resident[-1] - hotspot_mb(bench, jvm.pid))
            stored.append(stored_mb(folder))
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
               "without HotSpot's C heap": [statistics.median(rest[span]) for span in spans],
               "MB on disk, most": [max(stored[span]) for span in spans]}
    measure.print_table(["until second", *(str(span.stop * SECONDS_PER_SAMPLE) for span in spans)],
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
