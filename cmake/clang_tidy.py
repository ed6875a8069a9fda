"""Runs clang-tidy on C++ files of a configured build.

Usage: clang_tidy.py BUILD_DIR CACHE_DIR SOURCE...

Most of clang-tidy's time goes to library headers. So the files that the build compiles as one batch
are checked as one, the headers that it precompiles are precompiled here too, and
clang_tidy_plugin.cc keeps the checks out of the libraries. A clean result is cached under a hash of
everything that the batch includes, whatever the checkout's path.
"""

import concurrent.futures
import dataclasses
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
PLUGIN_SOURCE = ROOT / "cmake/clang_tidy_plugin.cc"


@dataclasses.dataclass(frozen=True)
class Unit:
    """The source files of one compiler command."""

    command: tuple[str, ...]
    sources: tuple[Path, ...]
    precompiled: Path | None = None  # the header that the build precompiles for them

    def lines(self) -> list[tuple[Path, int, bytes]]:
        return [
            (source, number, line)
            for source in self.sources
            for number, line in enumerate(source.read_bytes().splitlines(), start=1)
        ]

    def text(self) -> bytes:
        """The files joined, not included: some checks look only at the main file."""
        return b"".join(line + b"\n" for _, _, line in self.lines())


def split_command(command: str) -> tuple[tuple[str, ...], Path | None]:
    """Parts the header that GCC precompiled, which Clang cannot read, from the other options."""
    options, _, rest = command.partition(" -o ")[0].partition(" -Winvalid-pch ")
    return tuple(shlex.split(options)), Path(shlex.split(rest)[-1]) if rest else None


def find_units(entries: list[dict[str, str]], build: Path, wanted: set[Path]) -> list[Unit]:
    """Returns those that have a wanted file, the largest first."""
    units = []
    for entry in entries:
        file = Path(entry["file"])
        names = [str(file)]
        if file.parent.name == "Unity":
            names = re.findall(r'^#include "(.*)"', file.read_text(), re.M)
        sources = [Path(name).resolve() for name in names]
        if not wanted.isdisjoint(sources):
            command, precompiled = split_command(entry["command"])
            written = (source for source in sources if not source.is_relative_to(build))
            units.append(Unit(command, tuple(written), precompiled))
    return sorted(units, key=lambda unit: -len(unit.text()))


def clang_copy(header: Path) -> Path:
    return header.with_name("clang_tidy.pch")


def precompile(entries: list[dict[str, str]], header: Path) -> None:
    entry = next(entry for entry in entries if entry["file"] == f"{header}.cxx")
    command, _ = split_command(entry["command"])
    subprocess.run(["clang++", *command[1:], "-w", "-fpch-instantiate-templates",
                    "-x", "c++-header", header, "-o", clang_copy(header)], check=True)


def cache_key(unit: Unit, version: bytes) -> str:
    rule = subprocess.run(
        [*unit.command, "-M", "-MG", "-x", "c++", "-"], input=unit.text(), capture_output=True
    )
    headers = [Path(word) for word in shlex.split(rule.stdout.decode().replace("\\\n", " "))[1:]]
    digest = hashlib.sha256(version + unit.text())
    inputs = [CONFIG, PLUGIN_SOURCE, Path(__file__), *headers]
    contents = [path.read_bytes() for path in inputs if path.is_file()]
    for part in [" ".join(unit.command).encode(), *contents]:
        digest.update(part.replace(bytes(ROOT), b""))
    return digest.hexdigest()


def run_clang_tidy(unit: Unit, plugin: Path) -> str:
    """Returns the findings, placed in the original files; empty if there are none."""
    with tempfile.NamedTemporaryFile(suffix=".cc") as combined:
        combined.write(unit.text())
        combined.flush()
        ours = re.escape(str(ROOT)) + "/(agent|base|classfile|proto|spec|tests|tools)/"
        headers = ["-include-pch", str(clang_copy(unit.precompiled))] if unit.precompiled else []
        result = subprocess.run(
            ["clang-tidy", "--quiet", f"--config-file={CONFIG}", f"--header-filter=^{ours}",
             f"--load={plugin}", "--checks=startrail-skip-libraries",
             combined.name, "--", *unit.command[1:], *headers, "-Wno-unknown-warning-option"],
            capture_output=True, text=True, errors="replace",
        )
    if result.returncode == 0:
        return ""
    lines = unit.lines()

    def original_place(match: re.Match[str]) -> str:
        source, number, _ = lines[min(int(match[1]), len(lines)) - 1]
        return f"{source}:{number}"

    findings = result.stdout or result.stderr or f"clang-tidy ended with {result.returncode}\n"
    return re.sub(re.escape(combined.name) + r":(\d+)", original_place, findings)


def finds_planted_fault(plugin: Path) -> bool:
    """Guards against a plugin that hides our code from the checks too."""
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as source:
        print("#include <cstddef>\nnamespace ours { int* pointer = 0; }", file=source, flush=True)
        return "modernize-use-nullptr" in run_clang_tidy(Unit((), (Path(source.name),)), plugin)


def main() -> int:
    build, cache, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output(["clang-tidy", "--version"])
    plugin = build / "libclang_tidy_plugin.so"
    if not finds_planted_fault(plugin):
        sys.exit(f"clang-tidy: with {plugin}, it misses a planted fault")
    entries = json.loads((build / "compile_commands.json").read_text())
    units = find_units(entries, build, set(sources))
    checked = {source for unit in units for source in unit.sources}
    unknown = sorted(set(sources) - checked)
    for source in unknown:
        print(f"{source}: error: no target compiles this file, so it cannot be checked")

    failed = 0
    with concurrent.futures.ThreadPoolExecutor(int(os.environ.get("JOBS", "1"))) as pool:
        markers = pool.map(lambda unit: cache / cache_key(unit, version), units)
        changed = {unit: marker for unit, marker in zip(units, markers) if not marker.exists()}
        headers = {unit.precompiled for unit in changed if unit.precompiled}
        list(pool.map(lambda header: precompile(entries, header), headers))
        results = pool.map(lambda unit: run_clang_tidy(unit, plugin), changed)
        for marker, findings in zip(changed.values(), results):
            print(findings, end="", flush=True)
            failed += bool(findings)
            if not findings:
                marker.touch()
    print(f"clang-tidy: {len(checked)} files in {len(units)} units, {failed} with findings")
    return 1 if failed or unknown else 0


if __name__ == "__main__":
    sys.exit(main())
