"""Extra memory for 100,000 virtual threads alive at once. Needs --jdk with JDK 21 or later."""

import statistics

import measure

TARGET_MB = 256
MB = 1_000_000
SOURCE = measure.BUILD.parent / "tests/end_to_end/programs/java21/VirtualThreadSwarm.java"


def run(bench: measure.Bench) -> None:
    if bench.jdk_release() < 21:
        print("Not measured: this JDK has no virtual threads.")
        return
    measure.run([bench.jdk_tool("javac"), "-d", str(bench.scratch), str(SOURCE)])

    def peak_mb(agent: str | None) -> float:
        command = bench.java("-cp", str(bench.scratch), SOURCE.stem, agent=agent)
        return measure.run(command).peak_bytes / MB

    agent = f"spec=metrics,out={bench.scratch}/virtual.trail"
    untraced, traced = bench.alternate(lambda: peak_mb(None), lambda: peak_mb(agent))
    extra = statistics.median(traced) - statistics.median(untraced)
    measure.print_table(
        ["peak resident MB", "untraced", "traced", "extra"],
        [["spec=metrics", measure.median_and_range(untraced), measure.median_and_range(traced),
          f"{extra:.0f}"]],
    )
    measure.print_target(f"at most {TARGET_MB} MB more", extra <= TARGET_MB)
