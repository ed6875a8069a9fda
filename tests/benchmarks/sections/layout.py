"""The time that one snapshot of the heap's layout holds the JVM, beside the pauses themselves.

The heap is 8 GB, of which the program keeps half alive, and its young generation runs through the
rest. A snapshot's time is the agent's own account, HeapLayout.compensation, from the start of one
pause to the start of the next, over two. That covers reading, encoding and queueing for the trace.
A pause is the time between its two snapshots, and so includes the first.
"""

import dataclasses
import json
import statistics

import measure

HEAP_MB = 8192
COLLECTORS = ("G1", "Serial", "Parallel", "Shenandoah", "Z")
TARGET_MILLIS = 1.0


@dataclasses.dataclass(frozen=True)
class Result:
    used_bytes: int  # at the fullest
    snapshot_millis: list[float]
    pause_millis: list[float]

    def row(self) -> list[str]:
        return [f"{self.used_bytes / 2**30:.1f}", str(len(self.snapshot_millis)),
                measure.median_and_range(self.snapshot_millis),
                f"{statistics.median(self.pause_millis):.2f}"]


def measure_collector(bench: measure.Bench, collector: str, heap_mb: int) -> Result | None:
    """None if this JDK lacks the collector, or the agent a driver for it."""
    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC"]
    try:
        measure.run([bench.jdk_tool("java"), *flags, "--version"])
    except measure.BenchError:
        return None
    trace = bench.scratch / "layout.trail"
    measure.run(bench.java(*flags, f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m", "FullHeap",
                           str(heap_mb // 2), str(heap_mb * 4), agent=f"spec=heap,out={trace}"))
    lines = measure.run([measure.STARTRAIL, "print", str(trace), "--event", "HeapLayout",
                         "--format", "jsonl"]).stdout.splitlines()
    layouts = [json.loads(line) for line in lines]
    if len(layouts) < 6:
        raise measure.BenchError(f"{collector} paused only {len(layouts) // 2} times")
    if layouts[0]["fallback"]:
        return None
    # The first pause also finds the driver.
    starts, ends = layouts[2::2], layouts[3::2]
    measure.progress(f"{collector}: {len(starts)} pauses")
    return Result(
        max(layout["used"] for layout in layouts),
        [(after["compensation"] - start["compensation"]) / 2e6
         for start, after in zip(starts, starts[1:])],
        [(end["time"] - start["time"]) / 1e6 for start, end in zip(starts[:-1], ends)])


def run(bench: measure.Bench) -> None:
    heap_mb = max(64, HEAP_MB * bench.size // measure.STANDARD_SIZE)
    print(f"A heap of {heap_mb:,} MB; median (range) over the pauses of one run.")
    results = {collector: result for collector in COLLECTORS
               if (result := measure_collector(bench, collector, heap_mb))}
    measure.print_table(
        ["collector", "most used GB", "pauses", "snapshot ms", "pause ms"],
        [[collector, *result.row()] for collector, result in results.items()])
    if heap_mb == HEAP_MB:
        millis = statistics.median(results["G1"].snapshot_millis)
        measure.print_target(f"a snapshot of G1 in {millis:.2f} ms, under {TARGET_MILLIS:.0f}",
                             millis < TARGET_MILLIS)
