"""Has CMake build the Python package's reader, with its libraries inside."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
# packaging/toolchain.sh gets the old glibc through micromamba.
SYSTEM = "manylinux_2_28" if shutil.which("micromamba") else "linux"


class BuildWithCmake(build_ext):
    def build_extension(self, ext: Extension) -> None:
        configure = [str(ROOT / "packaging/configure.sh"), platform.machine(), sys.executable]
        folder = Path(subprocess.check_output(configure, text=True).strip())
        jobs = os.environ.get("JOBS") or str(len(os.sched_getaffinity(0)))
        subprocess.run(["ninja", "-C", str(folder), "-j", jobs, "python_package"], check=True)
        packages = Path(self.build_lib).resolve()
        subprocess.run(["cmake", "--install", str(folder), "--component", "python", "--strip",
                        "--prefix", str(packages)], check=True)


setup(
    version=re.findall(r"Startrail VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("startrail._native", sources=[])],
    cmdclass={"build_ext": BuildWithCmake},
    options={
        "build": {"build_base": "build/wheel"},
        "bdist_wheel": {"plat_name": f"{SYSTEM}_{platform.machine()}"},
    },
)
