"""Measures Startrail beside untraced runs of the same programs."""

import argparse
import importlib
import os
import pkgutil
import re
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import measure
import sections


def load_sections() -> dict[str, ModuleType]:
    names = sorted(module.name for module in pkgutil.iter_modules(sections.__path__))
    return {name: importlib.import_module(f"sections.{name}") for name in names}


def title(section: ModuleType) -> str:
    return (section.__doc__ or "").partition("\n")[0]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def names(text: str) -> list[str]:
    return text.split(",")


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {Path(text).absolute()}")
    return Path(text).absolute()


def parse_arguments(known: dict[str, ModuleType]) -> argparse.Namespace:
    listing = "\n".join(f"  {name:12}{title(section)}" for name, section in known.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, epilog=f"sections:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help="default: all")
    add("--presets", type=names, default=",".join(measure.PRESETS), metavar="A,B",
        help="presets and other tools, for slowdown; default: %(default)s")
    add("--workloads", type=names, default=",".join(measure.WORKLOADS), metavar="A,B",
        help=f"default: %(default)s; also {', '.join(measure.WIDE)}")
    add("--beside", type=existing_file, metavar="LIBRARY",
        help="another build of libstartrail.so, for order, slowdown, startup, threads and wide")
    add("--rounds", type=positive, default=measure.STANDARD_ROUNDS,
        help="rounds of a workload in one process; default: %(default)s")
    add("--size", type=positive, default=measure.STANDARD_SIZE,
        help="input size in percent; default: %(default)s")
    add("--runs", type=positive, default=3, help="runs behind each median; default: %(default)s")
    add("--jdk", type=Path, default=(measure.BUILD / "java/home.txt").read_text(), metavar="HOME",
        help="default: the build's")
    arguments = parser.parse_args()
    programs = [*measure.WORKLOADS, *measure.WIDE]
    for given, valid in (arguments.sections, list(known)), (arguments.workloads, programs):
        for name in set(given) - set(valid):
            parser.error(f"'{name}' is not one of {', '.join(valid)}")
    return arguments


def describe_machine(bench: measure.Bench) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    java = measure.run([bench.jdk_tool("java"), "--version"]).stdout.partition("\n")[0]
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else 'a CPU'}, {java}"


def main() -> int:
    known = load_sections()
    arguments = parse_arguments(known)
    # Beside the build rather than in /tmp, which may be memory and not a disk.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=measure.BUILD) as scratch:
        bench = measure.Bench(arguments.jdk, Path(scratch), arguments.workloads, arguments.presets,
                              arguments.rounds, arguments.size, arguments.runs, arguments.beside)
        try:
            print(describe_machine(bench))
            for name in arguments.sections or known:
                print(f"\n## {name}: {title(known[name])}", flush=True)
                known[name].run(bench)
        except (measure.BenchError, OSError) as error:
            print(f"bench: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
