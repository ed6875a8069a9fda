#!/usr/bin/env bash
# Usage: apt.sh FOLDER source|ARCHITECTURE APT-GET-ARGUMENT...
#
# Runs apt-get on the system's repositories, for their sources or for another architecture. Its
# state is in FOLDER, so it needs no root and changes nothing in the system.
set -euo pipefail
state=$1 kind=$2
apt=(apt-get -q -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=/dev/null"
  -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
mkdir -p "$state"/{lists/partial,archives/partial,sources}
if [[ $kind == source ]]; then
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -r $list ]] || continue
    sed -e '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" \
      >"$state/sources/${list##*/}"
  done
  apt+=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$state/sources")
else
  apt+=(-o "APT::Architecture=$kind" -o "APT::Architectures=$kind")
fi
# One unreachable repository must not stop what the others can serve.
[[ -n $(find "$state" -maxdepth 1 -name updated -mmin -60) ]] || "${apt[@]}" update || true
"${apt[@]}" "${@:3}"
touch "$state/updated"
