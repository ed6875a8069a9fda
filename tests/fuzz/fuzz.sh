#!/usr/bin/env bash
# Usage: fuzz.sh BUILD SECONDS TARGET. Goes on from the corpus of earlier runs in BUILD/fuzz.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "$1")
folder=$build/fuzz/$3
mkdir -p "$folder/corpus" "$folder/empty"
seeds=("$here/seeds/$3")
[[ ! -d $here/findings/$3 ]] || seeds+=("$here/findings/$3")
cd "$folder/empty"
status=0
# Short stacks of allocations make it much faster; running an input again gives them whole.
export ASAN_OPTIONS=malloc_context_size=2
# Sanitizers of this age fail at random under the widest address randomisation.
setarch -R "$build/tests/fuzz/fuzz_$3" -max_total_time="$2" -timeout=60 -entropic=0 \
  -artifact_prefix="$folder/" "$folder/corpus" "${seeds[@]}" 2>"$folder/log" || status=$?
if ((status == 0)); then
  echo "$3: $(grep DONE "$folder/log")"
else
  tail -n 60 "$folder/log"
  echo "$3: found a fault. Mend it, and keep its input in tests/fuzz/findings/$3."
fi
exit $((status != 0))
