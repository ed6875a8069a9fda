"""Heap dumps against jcmd's, and the time and memory that `heap` takes."""

import csv
import dataclasses
import re
import statistics
import subprocess

import measure

MILLIONS = (1, 3, 10)


@dataclasses.dataclass(frozen=True)
class Result:
    objects: int
    jcmd: list[float]
    attach: list[float]
    jcmd_bytes: int
    trace_bytes: int
    analyses: dict[str, list[measure.Run]]

    def dump_ratio(self) -> float:
        return statistics.median(self.attach) / statistics.median(self.jcmd)

    def nanos_an_object(self, source: str) -> float:
        return statistics.median(run.seconds for run in self.analyses[source]) * 1e9 / self.objects

    def bytes_an_object(self, source: str) -> float:
        return max(run.peak_bytes for run in self.analyses[source]) / self.objects


def measure_heap(bench: measure.Bench, objects: int) -> Result:
    hprof, trace = bench.scratch / "heap.hprof", bench.scratch / "heap.trail"
    command = bench.java("-Xmx2g", "BigHeap", str(objects))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as java:
        if java.stdout is None or java.stdout.readline() != b"ready\n":
            raise measure.BenchError("BigHeap did not start")
        pid = str(java.pid)

        def by_jcmd() -> float:
            # The time that it reports, which leaves out the start of jcmd's own JVM.
            hprof.unlink(missing_ok=True)
            report = measure.run([bench.jdk_tool("jcmd"), pid, "GC.heap_dump", str(hprof)])
            seconds = re.search(r"in ([\d.]+) secs", report.stdout)
            if seconds is None:
                raise measure.BenchError(f"jcmd made no dump: {report.stdout}")
            return float(seconds[1])

        def by_attach() -> float:
            return measure.run([measure.STARTRAIL, "attach", pid, "-o", str(trace)]).seconds

        jcmd, attach = bench.alternate(by_jcmd, by_attach)

    listing = measure.run([measure.STARTRAIL, "heap", str(trace), "--list"]).stdout
    dumped = int(next(csv.DictReader(listing.splitlines(), delimiter="\t"))["objects"])
    if dumped < objects:
        raise measure.BenchError(f"the dump has only {dumped} of {objects} objects")
    analyses = {
        source: [measure.run([measure.STARTRAIL, "heap", str(path)]) for _ in range(bench.runs)]
        for source, path in (("trace", trace), ("HPROF", hprof))
    }
    measure.progress(f"{dumped:,} objects")
    return Result(dumped, jcmd, attach, hprof.stat().st_size, trace.stat().st_size, analyses)


def run(bench: measure.Bench) -> None:
    print(f"Median (range) of {bench.runs} runs.")
    results = [measure_heap(bench, millions * 10_000 * bench.size) for millions in MILLIONS]
    measure.print_table(
        ["objects", "jcmd s", "attach s", "attach / jcmd", "HPROF MB", "trace MB"],
        [[f"{result.objects:,}", measure.median_and_range(result.jcmd),
          measure.median_and_range(result.attach), f"{result.dump_ratio():.1f}",
          f"{result.jcmd_bytes / 1e6:.0f}", f"{result.trace_bytes / 1e6:.0f}"]
         for result in results])
    measure.print_table(
        ["heap reads", "objects", "s", "ns an object", "peak bytes an object"],
        [[source, f"{result.objects:,}", measure.median_and_range([run.seconds for run in runs]),
          f"{result.nanos_an_object(source):.0f}", f"{result.bytes_an_object(source):.0f}"]
         for result in results for source, runs in result.analyses.items()])
    if bench.size != measure.STANDARD_SIZE:
        return
    smallest, largest = results[0], results[-1]
    measure.print_target("10 million objects in at most 10 times jcmd's time",
                         largest.dump_ratio() <= 10)
    measure.print_target("analysed in at most 100 bytes an object",
                         max(map(largest.bytes_an_object, largest.analyses)) <= 100)
    growth = {source: largest.nanos_an_object(source) / smallest.nanos_an_object(source)
              for source in largest.analyses}
    for source, ratio in growth.items():
        print(f"Time an object at 10 million over that at 1 million, {source}: {ratio:.2f}")
    measure.print_target("time in step with size: at most 1.5 for a trace", growth["trace"] <= 1.5)
