#!/usr/bin/env bash
# Usage: libraries.sh SOURCES PREFIX TRIPLE
#
# Builds each library that the product links as a position-independent archive, with $CC and $CXX.
# The sources are those of the system's own packages, so the versions are the ones that the tests ran on.
set -euo pipefail
sources=$1 prefix=$2 triple=$3
work=$prefix/work
here=$(dirname "$(readlink -f "$0")")

export CFLAGS="-O2 -fPIC -w -fvisibility=hidden -ffunction-sections -fdata-sections -ffile-prefix-map=$work/="
# Later compilers no longer bring this header along.
export CXXFLAGS="$CFLAGS -include cstdint"
export MAKEFLAGS=-j$JOBS CMAKE_BUILD_PARALLEL_LEVEL=$JOBS

fetch() {
  rm -rf "${sources:?}/new"
  mkdir "$sources/new"
  (cd "$sources/new" && "$here/apt.sh" "$sources/apt" source --only-source source "$1")
  mv "$sources"/new/*/ "$sources/$1"
}

configure() {
  cmake -B out -G Ninja --toolchain "$prefix/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_STANDARD=20 -DCMAKE_{C,CXX}_FLAGS_RELEASE=-DNDEBUG -DBUILD_SHARED_LIBS=OFF \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF "$@"
}

with_cmake() {
  configure "$@"
  cmake --build out --target install
}

# describe NAME VERSION FLAGS
describe() {
  printf 'Name: %s\nDescription:\nVersion: %s\nLibs: -L%s %s\nCflags: -I%s\n' \
    "$1" "$2" "$prefix/lib" "$3" "$prefix/include" >"$prefix/lib/pkgconfig/$1.pc"
}

upstream_version() { dpkg-parsechangelog -S Version | sed 's/^[0-9]*://; s/[-+~].*//'; }

build_zlib() {
  ./configure --static --prefix="$prefix"
  make libz.a
  make install
}

build_libzstd() {
  CFLAGS="$CFLAGS -O3 -DZSTDLIB_VISIBLE= -DZSTDERRORLIB_VISIBILITY=" \
    make -C lib libzstd.a-release install-static install-includes install-pc \
    PREFIX="$prefix" ZSTD_LEGACY_SUPPORT=0
}

build_xxhash() {
  local files=(xxhash)
  if [[ $triple == x86_64-* ]]; then files+=(xxh_x86dispatch); fi
  # shellcheck disable=SC2086
  "$CC" $CFLAGS -O3 -c "${files[@]/%/.c}"
  "$AR" rcs "$prefix/lib/libxxhash.a" "${files[@]/%/.o}"
  cp "${files[@]/%/.h}" "$prefix/include"
  describe libxxhash "$(upstream_version)" -lxxhash
}

build_libffi() {
  autoreconf --install --force
  CFLAGS="$CFLAGS -Wno-error=implicit-function-declaration" \
    ./configure --host="$triple" --prefix="$prefix" --disable-shared --with-pic --disable-docs \
    --disable-multi-os-directory --without-gcc-arch
  make install
}

build_abseil() { with_cmake -DABSL_PROPAGATE_CXX_STD=ON -DABSL_ENABLE_INSTALL=ON; }

# Only the lite runtime is linked, and protoc is the system's.
build_protobuf() {
  configure -S "$([[ -f CMakeLists.txt ]] && echo . || echo cmake)" -Dprotobuf_BUILD_TESTS=OFF
  cmake --build out --target libprotobuf-lite
  cp out/libprotobuf-lite.a "$prefix/lib"
  ln -sf libprotobuf-lite.a "$prefix/lib/libprotobuf.a"
  (cd src && find google \( -name '*.h' -o -name '*.inc' \) -exec cp --parents -t "$prefix/include" {} +)
}

build_sqlite3() {
  env -u CC -u CFLAGS ./configure --disable-tcl
  make sqlite3.c
  # shellcheck disable=SC2086
  "$CC" $CFLAGS -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_ENABLE_MATH_FUNCTIONS -DHAVE_USLEEP \
    -DHAVE_FDATASYNC -c sqlite3.c
  "$AR" rcs "$prefix/lib/libsqlite3.a" sqlite3.o
  cp sqlite3.h "$prefix/include"
}

build_re2() {
  # Debian leaves out what is generated.
  [[ -f re2/perl_groups.cc ]] || make REBUILD_TABLES=1 re2/{perl_groups,unicode_{casefold,groups}}.cc
  with_cmake -DRE2_BUILD_TESTING=OFF
  [[ -f $prefix/lib/pkgconfig/re2.pc ]] || describe re2 0 -lre2
}

build_libzip() {
  with_cmake -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA,ZSTD}=OFF \
    -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC,OSSFUZZ}=OFF
  describe libzip "$(upstream_version)" '-lzip -lz'
}

build_pugixml() { with_cmake; }

build_cpp-httplib() {
  python3 ./split.py
  # shellcheck disable=SC2086
  "$CXX" -std=c++20 $CXXFLAGS -O1 -c out/httplib.cc
  "$AR" rcs "$prefix/lib/libcpp-httplib.a" httplib.o
  cp out/httplib.h "$prefix/include"
  describe cpp-httplib "$(upstream_version)" -lcpp-httplib
}

build_cli11() { with_cmake -DCLI11_BUILD_{TESTS,EXAMPLES,DOCS}=OFF; }

build_nlohmann-json3() { cp -r include/nlohmann "$prefix/include"; }

build_pybind11() { cp -r include/pybind11 "$prefix/include"; }

mkdir -p "$sources" "$prefix"/{include,lib/pkgconfig,licences}
for library in zlib libzstd xxhash libffi abseil protobuf sqlite3 re2 libzip pugixml cpp-httplib \
  cli11 nlohmann-json3 pybind11; do
  [[ ! -f $prefix/licences/$library.txt ]] || continue
  echo "building $library" >&2
  log=$prefix/$library.log
  trap 'tail -n 30 "$log" >&2' EXIT
  [[ -d $sources/$library ]] || fetch "$library" >"$log" 2>&1
  rm -rf "$work"
  cp -a "$sources/$library" "$work"
  cd "$work"
  "build_$library" >"$log" 2>&1
  trap - EXIT
  cp debian/copyright "$prefix/licences/$library.txt"
  cd "$prefix"
done
rm -rf "$work"
