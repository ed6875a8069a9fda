"""Which methods call which, after the example of the Spy profiling framework.

Usage: dependencies.py TRACE [RESULTS.json]
"""
import sys

import startrail


class Dependencies(startrail.Profiler):
    additive = True

    def on_entry(self, call: startrail.Call) -> None:
        self.results[call.method]["calls"] += 1
        if call.caller:
            self.results.edges[call.caller.method, call.method] += 1

    def on_finish(self) -> None:
        for caller, callee in self.results.edges:
            self.results[caller]["outgoing"] += 1
            self.results[callee]["incoming"] += 1


if __name__ == "__main__":
    results = startrail.Trace(sys.argv[1]).where(space="app").profile(Dependencies())
    print(results)
    if len(sys.argv) > 2:
        results.save(sys.argv[2])
