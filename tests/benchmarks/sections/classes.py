"""A program that keeps making classes: the memory of its analysis, and its tokens."""

import re

import measure

COMMANDS = (["metrics"], ["check"], ["info"], ["counts", "--by", "allocation", "--space", "lib"],
            ["print", "--event", "MethodEntry", "--method", "ClassMaker.main"],
            ["metrics", "--every", "1s"], ["report", "each", "--method", "ClassMaker.hash"],
            ["report", "flat", "--merge", "package"])
# These have a row for each of the names, which are all new.
WITH_ROWS = (["report", "flat"], ["report", "lines"], ["report", "allocations"])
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


def make(bench: measure.Bench, spec: str, *arguments: int) -> tuple[str, int]:
    """The trace, and the number of loaders."""
    trace = str(bench.scratch / "classes.trail")
    ran = measure.run(bench.java("ClassMaker", *map(str, arguments),
                                 agent=f"spec={spec},out={trace}"))
    measure.progress(f"{int(ran.stdout):,} loaders in {ran.seconds:.0f} s")
    return trace, int(ran.stdout)


def memory(bench: measure.Bench) -> None:
    commands = COMMANDS + WITH_ROWS
    counts, peaks = [], []
    for rounds in (4 * bench.rounds, 4 * bench.rounds * LONGER):
        trace, loaders = make(bench, "metrics", rounds, LOADERS_PER_ROUND, PAUSE_MS)
        counts.append(loaders)
        peaks.append([measure.run([measure.STARTRAIL, *command, trace]).peak_bytes
                      for command in commands])
    more_classes = (counts[1] - counts[0]) * CLASSES_PER_LOADER
    measure.print_table(["peak MB", *(f"{count:,} loaders" for count in counts), "bytes a class"],
                        [[" ".join(command), f"{short / MB:.0f}", f"{long / MB:.0f}",
                          f"{(long - short) / more_classes:.0f}"]
                         for command, short, long in zip(commands, *peaks)])
    measure.print_target(f"flat within {FLAT - 1:.0%} at {LONGER} times the classes, but for rows",
                         all(long <= FLAT * short for _, short, long in zip(COMMANDS, *peaks)))


def tokens(bench: measure.Bench) -> None:
    per_round = WIDE_LOADERS_PER_ROUND * WIDE_METHODS * TOKENS_IN_A_WIDE_METHOD
    rounds = TOKENS * bench.rounds // measure.STANDARD_ROUNDS * 11 // 10 // per_round
    trace, loaders = make(bench, "metrics", rounds, WIDE_LOADERS_PER_ROUND, 0, WIDE_METHODS)
    counted = measure.run([measure.STARTRAIL, "counts", trace, "--by", "method"])
    tables = measure.run([measure.STARTRAIL, "print", trace, "--event", "FlowTable", "--method",
                          "Wide.run0"]).stdout
    firsts = [int(first) for first in re.findall(r"first_token=(\d+)", tables)]
    print(f"\nThe tokens went up to {max(firsts):,}, and ended at {firsts[-1]:,}.",
          f"`counts` took {counted.seconds:.0f} s and {counted.peak_bytes / MB:.0f} MB.")
    measure.print_target(f"tokens are used again, and each of {loaders:,} wide classes is traced",
                         firsts[-1] < max(firsts) and
                         f"\nWide\trun0\t()V\t{loaders}\n" in counted.stdout)


def run(bench: measure.Bench) -> None:
    memory(bench)
    tokens(bench)
