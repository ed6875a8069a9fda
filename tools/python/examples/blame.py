"""Charges each allocation, the JDK's too, to the innermost application method on the stack.

Usage: blame.py TRACE
"""
import sys

import startrail


class Blame(startrail.Profiler):
    additive = True

    def on_allocation(self, allocation: startrail.Allocation) -> None:
        call = allocation.call
        while call and call.method.class_.library:
            call = call.caller
        if call:
            self.results[call.method]["objects"] += 1
            self.results[call.method]["bytes"] += allocation.size


if __name__ == "__main__":
    print(startrail.Trace(sys.argv[1]).profile(Blame()).table(sort="bytes", limit=20))
