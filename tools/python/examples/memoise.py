"""Calls that a cache could answer, if their methods have no side effects.
Usage: memoise.py TRACE, for a trace made with the agent option values=METHOD
"""
import sys

import startrail


class Memoisable(startrail.Profiler):
    def on_start(self) -> None:
        self.seen: dict[object, startrail.JavaValue] = {}

    def on_exit(self, call: startrail.Call) -> None:
        if not call.has_values or call.by_exception or not call.method.is_static:
            return
        # An object may have changed since, though its id has not.
        if any(isinstance(value, (startrail.Object, startrail.LongString)) for value in call.args):
            return
        if (key := (call.method, call.args)) in self.seen:
            row, is_same = self.results[call.method], self.seen[key] == call.result
            row["repeats" if is_same else "other_results"] += 1
            row["bytecodes"] += call.instructions if is_same else 0
        self.seen[key] = call.result


if __name__ == "__main__":
    results = startrail.Trace(sys.argv[1]).where(space="app").profile(Memoisable())
    print(results.table(sort="bytecodes", limit=20))
