#!/usr/bin/env bash
# Usage: toolchain.sh ARCH
#
# Prints the path of a CMake toolchain file for x86_64 or aarch64. What it builds needs no library
# but glibc 2.28. Without micromamba it takes the system's compiler, and so needs the system's glibc.
set -euo pipefail
arch=$1
here=$(dirname "$(readlink -f "$0")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/startrail/portable
export JOBS=${JOBS:-$(nproc)}

case $arch in
  x86_64) platform=linux-64 ;;
  aarch64) platform=linux-aarch64 ;;
  *) echo "packages are for x86_64 or aarch64, not '$arch'" >&2 && exit 2 ;;
esac
missing=()
for tool in apt-get dpkg-source autoreconf libtoolize tclsh make cc cmake ninja pkg-config protoc; do
  command -v "$tool" >/dev/null || missing+=("$tool")
done
if ((${#missing[@]} > 0)); then
  echo "a self-contained build needs ${missing[*]}; on Debian or Ubuntu, ./dev package installs them" >&2
  exit 1
fi

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9
if command -v micromamba >/dev/null; then
  triple=$arch-conda-linux-gnu
  compiler=$cache/gcc-$arch
  if [[ ! -f $compiler/installed ]]; then
    rm -rf "$compiler"
    micromamba create --quiet --yes --prefix "$compiler" --channel conda-forge \
      "gxx_impl_$platform=14.3" "sysroot_$platform=2.28" >&2
    # Else all that it links would look for libraries in the compiler's folder.
    sed -i 's/%{!static:-rpath [^}]*}//' "$compiler"/lib/gcc/*/*/specs
    touch "$compiler/installed"
  fi
  tools=$compiler/bin/$triple-
elif [[ $arch == "$(uname -m)" ]]; then
  echo "without micromamba, the packages need this system's $(getconf GNU_LIBC_VERSION) or later" >&2
  triple=$(gcc -dumpmachine)
  tools=$(dirname "$(command -v gcc)")/
else
  echo "building for $arch needs micromamba" >&2
  exit 1
fi
export CC=${tools}gcc CXX=${tools}g++ AR=${tools}ar RANLIB=${tools}ranlib

# Other recipes, or the sources of another release, give other libraries.
system=$(grep -h '^ID=\|^VERSION_CODENAME=' /etc/os-release | cut -d= -f2 | paste -sd-)
prefix=$cache/$triple-$system-$(sha256sum <"$here/libraries.sh" | cut -c1-8)
mkdir -p "$prefix"
{
  if [[ $arch != "$(uname -m)" ]]; then
    echo "set(CMAKE_SYSTEM_NAME Linux)"
    echo "set(CMAKE_SYSTEM_PROCESSOR $arch)"
    echo "set(CMAKE_CROSSCOMPILING_EMULATOR qemu-$arch-static -L [[$compiler/$triple/sysroot]])"
  fi
  cat <<END
set(CMAKE_C_COMPILER [[$CC]])
set(CMAKE_CXX_COMPILER [[$CXX]])
set(CMAKE_PREFIX_PATH [[$prefix]])
set(ENV{PKG_CONFIG_LIBDIR} [[$prefix/lib/pkgconfig]])
set(STARTRAIL_STATIC_LIBRARIES [[$prefix]])
END
} >"$prefix/toolchain.new"
cmake -E copy_if_different "$prefix/toolchain.new" "$prefix/toolchain.cmake"
"$here/libraries.sh" "$cache/sources-$system" "$prefix" "$triple"
cp /usr/share/doc/libstdc++6/copyright "$prefix/licences/libstdc++.txt"
echo "$prefix/toolchain.cmake"
