#!/usr/bin/env bash
# Runs the tests of exactness and of undisturbed programs with the agent for aarch64, in Debian's
# JDK under qemu. Arguments replace the patterns of the tests.
# shellcheck source=tests/packages/common.sh
source "$(dirname "$0")/common.sh"

root=$cache/arm64
if [[ ! -f $root/installed ]]; then
  "$source/packaging/apt.sh" "$cache/apt-arm64" arm64 install --download-only --yes -qq \
    --no-install-recommends default-jdk-headless
  rm -rf "$root"
  mkdir "$root"
  for package in "$cache"/apt-arm64/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
  [[ -e $root/lib ]] || ln -s usr/lib "$root/lib"
  # qemu leads a path into the root, but not the target of a link.
  find "$root" -lname '/*' -printf '%p\0%l\0' | while read -rd '' link && read -rd '' target; do
    ln -sfn "$root$target" "$link"
  done
  touch "$root/installed"
fi

# qemu finds these in the place of the build's own.
native=$root$source/build/tests/end_to_end/native
mkdir -p "$native"
for name in native_calls native_stores; do
  "$cache/../portable/gcc-aarch64/bin/aarch64-conda-linux-gnu-g++" -std=c++20 -shared -fPIC \
    -pthread -static-lib{stdc++,gcc} \
    -I"$root"/usr/lib/jvm/default-java/include{,/linux} -o "$native/lib$name.so" \
    "$source/tests/end_to_end/native/$name.cc"
done

unpack aarch64 unpacked
mkdir -p jdk/bin
printf '#!/bin/sh\nexec qemu-aarch64-static -L "%s" "%s" "$@"\n' "$root" \
  "$root/usr/lib/jvm/default-java/bin/java" >jdk/bin/java
chmod +x jdk/bin/java
export STARTRAIL_TEST_JDK=$PWD/jdk STARTRAIL_TEST_AGENT=$PWD/unpacked/lib/libstartrail.so

jdk/bin/java "-agentpath:$STARTRAIL_TEST_AGENT=spec=metrics,out=hello.trail" \
  -cp "$source/build/java/programs" Hello
expect "the instructions of Hello, by the command for aarch64" 4 "$(qemu-aarch64-static -L "$root" \
  unpacked/bin/startrail metrics hello.trail --metric size.appRun.value)"

# An emulated JVM cannot start another one.
tests=('EqualsOracle.*' 'Program.UnderMetrics/*' 'Program.WithValues/Nested*' 'EnginesAgree.Wide*'
  'SameChecksums.Rhino' 'Stacks.HoldWhatTheyHoldUntraced' 'Deaths.AreThoseOfTheSource'
  'GraphAndDump.RacingWrites' 'NativeCode.CallsBothWays*' '-*/ChildProcesses')
(($# == 0)) || tests=("$@")
filter=$(IFS=: && echo "${tests[*]}")
export GTEST_TOTAL_SHARDS=${JOBS:-$(nproc)}
for program in "$source"/build/tests/end_to_end/{end_to_end,hazards/hazards_end_to_end,graph/graph}_test; do
  seq 0 $((GTEST_TOTAL_SHARDS - 1)) | xargs -P 0 -I{} env GTEST_SHARD_INDEX={} "$program" \
    --gtest_filter="${filter/:-/-}" --gtest_print_time=1 || failed=1
done
[[ -z ${failed:-} ]]
