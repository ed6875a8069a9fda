# What the tests of the packages share. `./dev test --packages` makes the packages, and runs them.
# shellcheck shell=bash
set -euo pipefail
source=$(dirname "$(readlink -f "$0")")/../..
source=$(readlink -f "$source")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/startrail/packages
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
mkdir -p "$cache"
cd "$scratch"
echo "== $(basename "$0")"

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# expect WHAT EXPECTED ACTUAL
expect() { [[ $3 == "$2" ]] || fail "$1 should be '$2', but is '$3'"; }

# unpack ARCH FOLDER
unpack() {
  mkdir -p "$2"
  tar -C "$2" --strip-components=1 -xzf "$source"/build/packages/startrail-*-linux-"$1".tar.gz
}

# expect_self_contained FILE [EXPORTED-SYMBOL...]
expect_self_contained() {
  local glibc='^(lib(c|m|dl|pthread|rt)\.so|ld-linux)'
  expect "what $1 needs besides glibc" '' "$(readelf -dW "$1" |
    sed -n 's/.*(\(NEEDED\|RPATH\|RUNPATH\)).*\[\(.*\)\]/\2/p' | grep -Ev "$glibc" || true)"
  expect "the newest glibc that $1 or 2.28 is" GLIBC_2.28 \
    "$({ readelf -VW "$1" | grep -o 'GLIBC_[0-9.]*' && echo GLIBC_2.28; } | sort -V | tail -n 1)"
  (($# == 1)) || expect "the exports of $1" "${*:2}" "$(readelf --dyn-syms -W "$1" |
    awk '$5 ~ /GLOBAL|WEAK|UNIQUE/ && $7 != "UND" { print $8 }' | sort | xargs)"
  ! grep -qaF -e "$source" -e "$HOME/" "$1" || fail "$1 names a folder of the machine that built it"
}
