#!/usr/bin/env bash
# Usage: configure.sh ARCH PYTHON|OFF
#
# Configures a self-contained build, and prints its folder.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
toolchain=$(packaging/toolchain.sh "$1")
# CMake cannot change the compiler or the libraries of a folder.
folder=$PWD/build/portable/$(basename "$(dirname "$toolchain")")
cmake -S . -B "$folder" -G Ninja --log-level=WARNING --toolchain "$toolchain" -DBUILD_TESTING=OFF \
  -DCMAKE_INSTALL_LIBDIR=lib -DSTARTRAIL_PYTHON="$2" >&2
echo "$folder"
