"""What benchmark sections share: commands, timed runs and tables."""

import dataclasses
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
STARTRAIL = str(BUILD / "startrail")
WORKLOADS = ("javac", "h2", "rhino", "xalan")
WIDE_FAMILIES = {
    "Other runtimes": ("groovy", "scala"),
    "A server": ("server",),
    "Small programs": ("queens", "trees", "rays", "matrix", "sieve", "strings", "streams", "maps"),
}
WIDE = tuple(name for names in WIDE_FAMILIES.values() for name in names)
# Debian's, by the program that needs them.
RUNTIME_JARS = {"groovy": ("groovy-all",),
                "scala": ("scala-compiler", "scala-library", "scala-reflect", "scala-xml",
                          "scala-parser-combinators")}
PRESETS = ("bytecode", "jacoco", "metrics", "calls", "calls-no-exceptions", "counts", "closed",
           "alloc", "empty-alloc", "lifetimes", "empty-lifetimes", "gc", "heap")
STANDARD_ROUNDS = 10
STANDARD_SIZE = 100


class BenchError(Exception):
    """A run failed, so its figures would mean nothing."""


@dataclasses.dataclass(frozen=True)
class Run:
    seconds: float  # wall time of the whole process
    peak_bytes: int  # resident
    stdout: str
    cpu_seconds: float  # of all its threads


@dataclasses.dataclass(frozen=True)
class Bench:
    """The settings of one ./dev bench."""

    jdk: Path
    scratch: Path  # removed afterwards
    workloads: Sequence[str]
    presets: Sequence[str]
    rounds: int
    size: int  # in percent of the standard input
    runs: int
    beside: Path | None  # another build of the agent

    def is_standard(self) -> bool:
        """Whether the figures may be held against the project's targets."""
        standard = (STANDARD_ROUNDS, STANDARD_SIZE, set(WORKLOADS))
        return (self.rounds, self.size, set(self.workloads)) == standard

    def jdk_release(self) -> int:
        return int(re.findall(r"\d+", run([self.jdk_tool("javac"), "--version"]).stdout)[0])

    def jdk_tool(self, name: str) -> str:
        return str(self.jdk / "bin" / name)

    def java(self, *arguments: str, agent: str | None = None,
             jars: Sequence[str] = ()) -> list[str]:
        """Runs Workload or a program of tests/end_to_end/programs, with these agent options."""
        class_path = (BUILD / "java/workload_class_path.txt").read_text()
        class_path += "".join(f":/usr/share/java/{jar}.jar" for jar in jars)
        flags = [] if agent is None else [f"-agentpath:{BUILD}/libstartrail.so={agent}"]
        return [self.jdk_tool("java"), *flags, "-cp", f"{BUILD}/java/programs:{class_path}",
                *arguments]

    def workload(self, name: str, agent: str | None = None, flags: Sequence[str] = ()) -> list[str]:
        return self.java(*flags, "Wide" if name in WIDE else "Workload", name, str(self.rounds),
                         str(self.size), agent=agent, jars=RUNTIME_JARS.get(name, ()))

    def alternate(self, *measurements: Callable[[], float]) -> list[list[float]]:
        """Takes each measurement in turn, `runs` times over, so that drift hits all alike."""
        rounds = [[measure() for measure in measurements] for _ in range(self.runs)]
        return [list(samples) for samples in zip(*rounds)]


def run(command: Sequence[str]) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise BenchError(f"{shlex.join(command)} gave {process.returncode}:\n{err.read()}")
        return Run(seconds, usage.ru_maxrss * 1024, out.read(), usage.ru_utime + usage.ru_stime)


def info_number(info: str, label: str) -> int:
    """The number on a line of what `startrail info` printed."""
    match = re.search(rf"^ *{re.escape(label)} +([\d,]+)", info, re.MULTILINE)
    if match is None:
        raise BenchError(f"startrail info has no line '{label}'")
    return int(match[1].replace(",", ""))


def median_and_range(samples: Sequence[float]) -> str:
    return f"{statistics.median(samples):.2f} ({min(samples):.2f}-{max(samples):.2f})"


def progress(message: str) -> None:
    print(f"  {message}", file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, so that the figures can go into the docs as they are."""
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    print()
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)


def print_target(target: str, met: bool) -> None:
    print(f"Target: {target}: {'met' if met else 'MISSED'}", flush=True)
