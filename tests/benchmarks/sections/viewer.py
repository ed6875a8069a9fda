"""How soon `startrail view` has the overview of the H2 trace, and answers zooms and filters."""

import contextlib
import json
import re
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import measure

VIEWS = ("hotspot", "stack-hotspot", "prediction-hotspot", "stack", "dotplot", "events",
         "correlation", "graph")
# Shares of the run's bytecodes.
ZOOMS = (0.5, 0.05, 0.02, 8e-3, 2e-3, 1e-4, 1e-8)
PATTERNS = ("org\\.h2\\.mvstore", "^java\\.util.*get")


class Viewer:
    """Asks a server what its page would."""

    def __init__(self, url: str, pid: int) -> None:
        self.url = url
        self.pid = pid
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(self, question: str, request: object = None) -> Any:
        call = urllib.request.Request(self.url.replace("/?", f"/api/{question}?"),
                                      json.dumps(request).encode(),
                                      {"Content-Type": "application/json"})
        with self.opener.open(call) as response:
            return json.load(response)

    def seconds(self, panels: list[object], selection: object) -> float:
        start = time.perf_counter()
        for panel in panels:
            (answer,) = self.ask("panel", {"panel": panel, "selection": selection})
            if "error" in answer:
                raise measure.BenchError(f"{panel}: {answer['error']}")
        return time.perf_counter() - start

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024

    def await_pass(self) -> int:
        """Gives how many different readings of its progress the page would have shown."""
        readings = set()
        while not (status := self.ask("status"))["ready"]:
            readings.add(status["traces"][0]["read"])
            time.sleep(0.2)
        return len(readings)


def explore(viewer: Viewer, overview: list[object], bytecodes: int) -> float:
    """Prints the time for each selection, and gives the longest."""
    def zoom(share: float, place: int) -> object:
        # Each has a place of its own, so that none finds the last one's reading kept.
        start = int(bytecodes * (0.3 + place / 97))
        return {"time": {"axis": "bytecodes", "from": start, "to": start + bytecodes * share}}

    pages = [overview]
    pages.extend([{"view": view}] for view in VIEWS)
    selections = {f"zoom to {bytecodes * share:,.0f} bytecodes":
                  [zoom(share, place) for place in range(len(pages))] for share in ZOOMS}
    for pattern in PATTERNS:
        selections[f"filter by `{pattern}`"] = [
            {"entities": {"entity": "Method", "pattern": pattern}}] * len(pages)
    rows, longest = [], 0.0
    for label, each in selections.items():
        first, *others = [viewer.seconds(*pair) for pair in zip(pages, each)]
        slowest, view = max(zip(others, VIEWS))
        rows.append([label, f"{first:.2f}", f"{slowest:.2f} ({view})"])
        longest = max(longest, first, slowest)
    measure.print_table(["selection", "whole overview s", "slowest other view s"], rows)
    return longest


@contextlib.contextmanager
def serving(trace: Path) -> Iterator[Viewer]:
    with subprocess.Popen([measure.STARTRAIL, "view", str(trace), "--no-open"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            if not url:
                raise measure.BenchError("startrail view printed no URL")
            yield Viewer(url, server.pid)
        finally:
            server.terminate()


def measure_trace(trace: Path) -> None:
    metrics = measure.run([measure.STARTRAIL, "metrics", str(trace)]).seconds
    start = time.perf_counter()
    with serving(trace) as viewer:
        readings = viewer.await_pass()
        described = viewer.ask("describe")
        viewer.seconds(described["overview"], {})
        ready = time.perf_counter() - start
        bytecodes = described["sources"][0]["end"][1]
        longest = explore(viewer, described["overview"], bytecodes)
        peak = viewer.peak_bytes() / 2**20
    measure.print_table(
        ["M bytecodes", "overview s", "over `metrics`", "progress readings", "peak MB"],
        [[f"{bytecodes / 1e6:,.0f}", f"{ready:.1f}", f"{ready / metrics:.1f}x", str(readings),
          f"{peak:.0f}"]])
    measure.print_target("progress is shown during the one pass", readings > 1)
    measure.print_target("each zoom and filter is answered within a second", longest < 1)
    measure.print_target("the server stays under 1 GB", peak < 1024)


def run(bench: measure.Bench) -> None:
    print(f"H2, {bench.rounds} rounds at size {bench.size}; one run, without the page's drawing.")
    trace = bench.scratch / "viewer.trail"
    measure.run(bench.workload("h2", f"spec=metrics,out={trace}"))
    measure_trace(trace)
    trace.unlink()
