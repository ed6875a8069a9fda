"""A program that keeps making classes: the memory of its analysis, and its tokens."""

import re
from collections.abc import Sequence
from pathlib import Path

import measure
from sections import viewer

# TRACE stands for the trace, and OUT for a scratch file.
WITHOUT_ROWS = ("metrics", "metrics --every 1s", "metrics --under getAsInt", "check", "info",
                "counts --by allocation --space lib",
                "print --event MethodEntry --method ClassMaker.main",
                "report each --method ClassMaker.hash", "report flat --merge package",
                "diff TRACE --merge package", "export csv -o OUT --max-mb 0",
                "export perfetto -o OUT --max-mb 0 --space app", "python")
JVM = "the traced JVM"
# The first builds the index.
SEEKING = ("stack", "tree --at getAsInt#777")
# These have a row for each name.
WITH_ROWS = ("report flat", "report lines", "report allocations", "export lcov -o OUT",
             "export dot --may-call -o OUT", "export sqlite -o OUT --max-mb 0", "view")
OF_GRAPH = ("metrics", "report deaths", "report cache", "report cache --by allocation",
            "export gctrace --no-calls -o OUT --max-mb 0")
PROFILER = """
import sys, startrail
class Steps(startrail.Profiler):
    def on_entry(self, call): pass
startrail.Trace(sys.argv[1]).where(space="app").profile(Steps())
"""
NAMES_THAT_COME_AGAIN = 100
CLASSES_PER_LOADER = 3
LOADERS_PER_ROUND = 500
PAUSE_MS = 100
LONGER = 10
FLAT = 1.2
MB = 1_000_000
TOKENS = 2**29
WIDE_METHODS = 50
WIDE_LOADERS_PER_ROUND = 20
TOKENS_IN_A_WIDE_METHOD = 4000


def make(bench: measure.Bench, *arguments: int, flags: Sequence[str] = (),
         spec: str = "metrics") -> tuple[str, int, int]:
    """The trace, the number of loaders, and the JVM's peak bytes."""
    trace = str(bench.scratch / "classes.trail")
    ran = measure.run(bench.java(*flags, "ClassMaker", *map(str, arguments),
                                 agent=f"spec={spec},out={trace}"))
    measure.progress(f"{int(ran.stdout):,} loaders in {ran.seconds:.0f} s")
    return trace, int(ran.stdout), ran.peak_bytes


def peak_bytes(bench: measure.Bench, command: str, trace: str, loaders: int) -> int:
    if command == "stack":
        # The last section of a trace has any size, and that in the middle is a whole one.
        return max(peak_bytes(bench, f"stack --at {place}", trace, loaders)
                   for place in ("ClassMaker.hash#last", f"getAsInt#{loaders // 2}"))
    if command == "python":
        return measure.run([f"{measure.BUILD}/startrail-python", "-c", PROFILER, trace]).peak_bytes
    if command == "view":
        with viewer.serving(Path(trace)) as server:
            server.await_pass()
            described = server.ask("describe")
            end = described["sources"][0]["end"][1]
            for selection in ({}, {"time": {"axis": "bytecodes", "from": end / 3, "to": end / 2}}):
                server.seconds(described["overview"], selection)
            return server.peak_bytes()
    files = {"TRACE": trace, "OUT": str(bench.scratch / "classes.out")}
    words = [files.get(word, word) for word in command.split()]
    peak = measure.run([measure.STARTRAIL, *words, trace]).peak_bytes
    Path(files["OUT"]).unlink(missing_ok=True)
    return peak


def grows(bench: measure.Bench, commands: Sequence[str], flags: Sequence[str] = (),
          spec: str = "metrics") -> set[str]:
    """Prints the memory of each command, and gives those for which it is not flat."""
    counts, peaks = [], []
    for rounds in (4 * bench.rounds, 4 * bench.rounds * LONGER):
        trace, loaders, of_jvm = make(bench, rounds, LOADERS_PER_ROUND, PAUSE_MS, flags=flags,
                                      spec=spec)
        counts.append(loaders)
        peaks.append([of_jvm if command == JVM else peak_bytes(bench, command, trace, loaders)
                      for command in commands])
    more_classes = (counts[1] - counts[0]) * CLASSES_PER_LOADER
    measure.print_table(["peak MB", *(f"{count:,} loaders" for count in counts), "bytes a class"],
                        [[command, f"{short / MB:.0f}", f"{long / MB:.0f}",
                          f"{(long - short) / more_classes:.0f}"]
                         for command, short, long in zip(commands, *peaks)])
    return {command for command, short, long in zip(commands, *peaks) if long > FLAT * short}


def memory(bench: measure.Bench) -> None:
    flat = f"flat within {FLAT - 1:.0%} at {LONGER} times the classes"
    print("Every class has a new name.")
    growing = grows(bench, WITHOUT_ROWS + SEEKING + WITH_ROWS)
    measure.print_target(f"{flat}, without rows", growing.isdisjoint(WITHOUT_ROWS))
    measure.print_target(f"{flat}, with an index", growing.isdisjoint(SEEKING))
    print(f"\nThe names come again after {NAMES_THAT_COME_AGAIN} loaders.")
    growing = grows(bench, WITH_ROWS, [f"-Dnames={NAMES_THAT_COME_AGAIN}"])
    measure.print_target(f"{flat}, with rows", not growing)
    print("\nThe same under spec=graph.")
    growing = grows(bench, (JVM, *OF_GRAPH), [f"-Dnames={NAMES_THAT_COME_AGAIN}"], "graph")
    measure.print_target(f"{flat}, with the object graph", not growing)


def tokens(bench: measure.Bench) -> None:
    per_round = WIDE_LOADERS_PER_ROUND * WIDE_METHODS * TOKENS_IN_A_WIDE_METHOD
    rounds = TOKENS * bench.rounds // measure.STANDARD_ROUNDS * 11 // 10 // per_round
    trace, loaders, _ = make(bench, rounds, WIDE_LOADERS_PER_ROUND, 0, WIDE_METHODS)
    counted = measure.run([measure.STARTRAIL, "counts", trace, "--by", "method"])
    tables = measure.run([measure.STARTRAIL, "print", trace, "--event", "FlowTable", "--method",
                          "Wide.run0"]).stdout
    firsts = [int(first) for first in re.findall(r"first_token=(\d+)", tables)]
    print(f"\nThe tokens went up to {max(firsts):,}, and ended at {firsts[-1]:,}.",
          f"`counts` took {counted.seconds:.0f} s and {counted.peak_bytes / MB:.0f} MB.")
    measure.print_target(f"tokens are used again, and each of {loaders:,} wide classes is traced",
                         firsts[-1] < max(firsts) and
                         f"\nWide\trun0\t()V\t{loaders}\n" in counted.stdout)
    place = f"Wide.run0#{loaders}"
    found = measure.run([measure.STARTRAIL, "stack", trace, "--at", place + "+5"])
    print(f"`stack` took {found.seconds:.0f} s and {found.peak_bytes / MB:.0f} MB.")
    measure.print_target("`stack` finds the last of them", place in found.stdout)


def run(bench: measure.Bench) -> None:
    memory(bench)
    tokens(bench)
