#!/usr/bin/env bash
# Usage: tarball.sh ARCH. Makes build/packages/startrail-VERSION-linux-ARCH.tar.gz.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
folder=$(packaging/configure.sh "$1" OFF)
ninja -C "$folder" -j "${JOBS:-$(nproc)}" installables >&2
name=startrail-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$folder/CMakeCache.txt")-linux-$1
rm -rf "$folder/stage"
cmake --install "$folder" --prefix "$folder/stage/$name" --component runtime --strip >/dev/null
ln -s share/doc/startrail/{README.md,CHANGELOG.md,docs,licences} "$folder/stage/$name"
cp LICENSE "$folder/stage/$name"
mkdir -p build/packages
tar -C "$folder/stage" --sort=name --owner=0 --group=0 --numeric-owner --mode=u+rwX,go=rX \
  -czf "build/packages/$name.tar.gz" "$name"
