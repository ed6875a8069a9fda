"""Runs the JVM, the `startrail` command and the interpreter of the build."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("STARTRAIL_BUILD", SOURCE / "build"))
EXAMPLES = SOURCE / "tools/python/examples"
PYTHON = BUILD / "startrail-python"


def java_command(options, *program):
    java = Path((BUILD / "java/home.txt").read_text()) / "bin/java"
    class_path = ":".join(str(BUILD / "java" / name)
                          for name in ("python_programs", "programs", "programs17"))
    return [java, f"-agentpath:{BUILD}/libstartrail.so={options}", "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC", "-Xmx256m", "-cp", class_path, *program]


def record(path, spec, *program, options=""):
    """`spec` is a preset or the text of a spec."""
    if not spec.isalpha():
        path.with_suffix(".sj").write_text(spec)
        spec = path.with_suffix(".sj")
    done = subprocess.run(java_command(f"spec={spec},out={path}{options}", *program),
                          stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode in (0, 7), done.stderr
    return path


def output_of(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def tool(*arguments):
    return output_of(BUILD / "startrail", *arguments)


def short(method):
    """Dog.legs for zoo.Zoo$Dog.legs()I, and fib for zoo.Zoo.fib(I)I."""
    owner = method.class_name.partition("$")[2]
    return f"{owner}.{method.name}" if owner else method.name
