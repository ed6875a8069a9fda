"""Runs clang-tidy on the C++ files of a configured build.

Usage: clang_tidy.py BUILD_DIR CACHE_DIR [FOLDER...]

Nearly all of clang-tidy's time goes to library headers, so the files of a folder are checked as one
translation unit. Files whose private names clash are split off and checked apart. A clean result is
cached under a hash of everything that the unit includes, whatever the checkout's path.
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


@dataclasses.dataclass(frozen=True)
class Unit:
    """Source files that share a folder and a compiler command."""

    command: tuple[str, ...]
    sources: tuple[Path, ...]

    def lines(self) -> list[tuple[Path, int, bytes]]:
        return [
            (source, number, line)
            for source in self.sources
            for number, line in enumerate(source.read_bytes().splitlines(), start=1)
        ]

    def text(self) -> bytes:
        return b"".join(line + b"\n" for _, _, line in self.lines())


def find_units(build: Path, folders: list[Path]) -> list[Unit]:
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        wanted = any(source.is_relative_to(folder) for folder in folders)
        if wanted and not source.is_relative_to(build):
            words = shlex.split(entry["command"])
            groups.setdefault((source.parent, tuple(words[: words.index("-o")])), []).append(source)
    units = [Unit(command, tuple(sorted(sources))) for (_, command), sources in groups.items()]
    return sorted(units, key=lambda unit: -len(unit.sources))


def cache_key(unit: Unit, version: bytes) -> str:
    rule = subprocess.run(
        [*unit.command, "-M", "-MG", "-x", "c++", "-"], input=unit.text(), capture_output=True
    )
    headers = [Path(word) for word in shlex.split(rule.stdout.decode().replace("\\\n", " "))[1:]]
    digest = hashlib.sha256(version + unit.text())
    contents = [path.read_bytes() for path in [CONFIG, Path(__file__), *headers] if path.is_file()]
    for part in [" ".join(unit.command).encode(), *contents]:
        digest.update(part.replace(bytes(ROOT), b""))
    return digest.hexdigest()


def run_clang_tidy(unit: Unit) -> str:
    """Returns the findings, placed in the original files; empty if there are none."""
    with tempfile.NamedTemporaryFile(suffix=".cc") as combined:
        combined.write(unit.text())
        combined.flush()
        ours = re.escape(str(ROOT)) + "/(agent|base|classfile|proto|spec|tests|tools)/"
        result = subprocess.run(
            ["clang-tidy", "--quiet", f"--config-file={CONFIG}", f"--header-filter=^{ours}",
             combined.name, "--", *unit.command[1:], "-Wno-unknown-warning-option",
             "-ferror-limit=0"],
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


def check(unit: Unit) -> str:
    findings = run_clang_tidy(unit)
    failing = re.findall(r"^(.*?):\d+:\d+: error: .*\[clang-diagnostic-error\]", findings, re.M)
    if not failing or len(unit.sources) == 1:
        return findings
    apart = tuple(source for source in unit.sources if str(source) in failing)
    if len(apart) in (0, len(unit.sources)):
        apart = unit.sources[::2]
    rest = tuple(source for source in unit.sources if source not in apart)
    return check(Unit(unit.command, rest)) + check(Unit(unit.command, apart))


def check_unless_cached(unit: Unit, cache: Path, version: bytes) -> str:
    marker = cache / cache_key(unit, version)
    if marker.exists():
        return ""
    findings = check(unit)
    if not findings:
        marker.touch()
    return findings


def main() -> int:
    build, cache, *folders = (Path(argument).resolve() for argument in sys.argv[1:])
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output(["clang-tidy", "--version"])
    units = find_units(build, folders or [ROOT])
    failed = 0
    with concurrent.futures.ThreadPoolExecutor(int(os.environ.get("JOBS", "1"))) as pool:
        for findings in pool.map(lambda unit: check_unless_cached(unit, cache, version), units):
            print(findings, end="", flush=True)
            failed += bool(findings)
    files = sum(len(unit.sources) for unit in units)
    print(f"clang-tidy: {files} files in {len(units)} units, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
