"""What a choice of options must count of the generated program, worked out from its source."""

import os
from collections import Counter
from dataclasses import dataclass

from generated_program import Program

PROGRAM = Program(int(os.environ.get("STARTRAIL_TEST_SEED", "1")))
MEASURES = ("calls", "bytecodes", "objects", "bytes")


def summed(pairs):
    """Without the keys whose sum is 0."""
    sums = Counter()
    for key, amount in pairs:
        sums[key] += int(amount or 0)
    return dict(+sums)


@dataclass(frozen=True)
class Pick:
    space: str = "whole"
    library: str = ""
    package: str = ""
    method: str = ""
    thread: str = ""
    under: str = ""
    app: str = ""

    def __str__(self):
        return " ".join(self.options())

    def libraries(self):
        rule = {"--library": self.library, "--app": self.app}
        return [word for pair in rule.items() if pair[1] for word in pair]

    def part(self):
        """As arguments of Python's `where`."""
        return {"threads": self.thread or (), "under": self.under or (), "app": self.app or ()}

    def options(self):
        filters = {"--class": self.package and self.package + ".*", "--method": self.method,
                   "--thread": self.thread, "--under": self.under}
        return ["--space", self.space, *self.libraries(),
                *(word for pair in filters.items() if pair[1] for word in pair)]

    def has(self, method):
        in_library = method.startswith(("java.", self.library or "java."))
        in_library |= not method.startswith(self.app)
        return (self.space in ("whole", "lib" if in_library else "app")
                and method.startswith(self.package) and self.method in ("", method))

    def stacks(self):
        """The outermost frame of the method in `under` is the bottom of each."""
        return [(stack[stack.index(self.under) if self.under else 0:], costs)
                for (thread, stack), costs in PROGRAM.costs.items()
                if self.thread in ("", thread) and self.under in ("", *stack)]

    def own(self, measure, key=lambda method: method):
        """What each method did itself."""
        return summed((key(stack[-1]), costs[measure]) for stack, costs in self.stacks()
                      if self.has(stack[-1]))

    def total(self, measure):
        return sum(self.own(measure).values())

    def totals(self):
        return {measure: self.total(measure) for measure in MEASURES}

    def charged(self, measure):
        """By stack, without the frames outside the space. Their calls are no one's calls."""
        return summed((shown, costs[measure]) for stack, costs in self.stacks()
                      if (shown := tuple(filter(self.has, stack)))
                      and (measure != "calls" or self.has(stack[-1])))

    def on_top(self, measure):
        return summed((stack[-1], amount) for stack, amount in self.charged(measure).items())

    def edges(self):
        return summed((("", *stack)[-2:], calls) for stack, calls in self.charged("calls").items())
