#!/usr/bin/env bash
# The tarballs need only glibc 2.28, and share no library with a program.
# shellcheck source=tests/packages/common.sh
source "$(dirname "$0")/common.sh"

for arch in x86_64 aarch64; do
  unpack $arch $arch
  expect_self_contained $arch/lib/libstartrail.so Agent_OnAttach Agent_OnLoad
  expect_self_contained $arch/bin/startrail
  for file in LICENSE README.md docs/install.md licences/{abseil,protobuf,libzstd,viewer-page}.txt; do
    [[ -s $arch/$file ]] || fail "the tarball for $arch lacks $file"
  done
done

others=$cache/other-libraries
[[ -f $others/bin/protoc ]] || micromamba create --quiet --yes --prefix "$others" \
  --channel conda-forge 'libprotobuf=5.28' 'zstd=1.5.7'
home=$(cat "$source/build/java/home.txt")
"$home/bin/javac" -d . "$source/tests/packages/OtherLibraries.java"
c++ -std=c++17 -shared -fPIC -w -o libother.so "$source/tests/packages/other_libraries.cc" \
  -I"$home/include"{,/linux} -I"$others/include" -L"$others/lib" -Wl,-rpath,"$others/lib" \
  -lprotobuf -lzstd "$others"/lib/libabsl_log_internal_{check_op,message}.so "$others/lib/libstdc++.so.6"
# Preloaded, their symbols come before any that the agent would look for.
for preload in '' "$others/lib/libstdc++.so.6 $others/lib/libprotobuf.so $others/lib/libzstd.so"; do
  agent=-agentpath:$(uname -m)/lib/libstartrail.so=spec=metrics,out=run.trail
  expect "the program's output" "protobuf 5.28, zstd 1.5.7: 1000 round trips" \
    "$(LD_PRELOAD=$preload "$home/bin/java" "$agent" -Djava.library.path=. OtherLibraries)"
  "$(uname -m)/bin/startrail" check run.trail
  expect "the calls of the native method" 1000 "$("$(uname -m)/bin/startrail" counts run.trail \
    --by method | awk '$1 == "OtherLibraries" && $2 == "roundTrip" { print $4 }')"
done
