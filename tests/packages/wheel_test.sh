#!/usr/bin/env bash
# The wheel has its libraries inside, and pip can build it from a git URL.
# shellcheck source=tests/packages/common.sh
source "$(dirname "$0")/common.sh"

"$source/build/startrail" run -o hello.trail -- "$(cat "$source/build/java/home.txt")/bin/java" \
  -cp "$source/build/java/programs" Hello >/dev/null
python=$(sed -n 's/^LAST_PYTHON:INTERNAL=//p' "$source/build/CMakeCache.txt")
for package in "$source"/build/packages/*manylinux_2_28*.whl "git+file://$source"; do
  rm -rf site
  "$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --target site "$package"
  expect_self_contained site/startrail/_native.*.so PyInit__native
  [[ -s site/startrail/licences/abseil.txt && -f site/startrail/py.typed ]] ||
    fail "$package lacks its licences or its types"
  # Hello.main has four instructions.
  expect "the instructions of Hello" 4 "$(PYTHONPATH=site "$python" -c \
    'import startrail; print(int(startrail.Trace("hello.trail").metrics()["size.appRun.value"]))')"
done
