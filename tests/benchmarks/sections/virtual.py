"""Extra memory for 100,000 virtual threads alive at once. Needs --jdk with JDK 21 or later."""

import functools
import statistics

import measure

TARGET_MB = 256
MB = 1_000_000
# Left alone, the collector takes more memory rather than reuse what is garbage.
HEAPS: list[list[str]] = [[], ["-Xmx320m"]]
SOURCE = measure.BUILD.parent / "tests/end_to_end/programs/java21/VirtualThreadSwarm.java"


def run(bench: measure.Bench) -> None:
    if bench.jdk_release() < 21:
        print("Not measured: this JDK has no virtual threads.")
        return
    measure.run([bench.jdk_tool("javac"), "-d", str(bench.scratch), str(SOURCE)])

    def peak_mb(flags: list[str], agent: str | None) -> float:
        command = bench.java(*flags, "-cp", str(bench.scratch), SOURCE.stem, agent=agent)
        return measure.run(command).peak_bytes / MB

    agent = f"spec=metrics,out={bench.scratch}/virtual.trail"
    rows, extras = [], []
    for flags in HEAPS:
        untraced, traced = bench.alternate(functools.partial(peak_mb, flags, None),
                                           functools.partial(peak_mb, flags, agent))
        extras.append(statistics.median(traced) - statistics.median(untraced))
        rows.append([" ".join(flags) or "no flag", measure.median_and_range(untraced),
                     measure.median_and_range(traced), f"{extras[-1]:.0f}"])
    measure.print_table(["peak resident MB", "untraced", "spec=metrics", "extra"], rows)
    measure.print_target(f"at most {TARGET_MB} MB more, with no flag", extras[0] <= TARGET_MB)
