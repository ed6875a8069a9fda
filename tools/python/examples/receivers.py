"""The methods that run on objects of the most classes.

Usage: receivers.py TRACE
"""
import sys

import startrail


class Receivers(startrail.Profiler):
    def on_start(self) -> None:
        self.seen: set[tuple[startrail.Method, startrail.Class]] = set()

    def on_entry(self, call: startrail.Call) -> None:
        if call.receiver and (call.method, call.receiver) not in self.seen:
            self.seen.add((call.method, call.receiver))
            self.results[call.method]["classes"] += 1


if __name__ == "__main__":
    results = startrail.Trace(sys.argv[1]).where(space="app").profile(Receivers())
    print(results.table(sort="classes", limit=20))
