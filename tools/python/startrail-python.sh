#!/bin/sh
# Runs the interpreter that the package was built for, with the package on its path.
PYTHONPATH="$(dirname "$(readlink -f "$0")")/python${PYTHONPATH:+:$PYTHONPATH}"
export PYTHONPATH
exec "@Python3_EXECUTABLE@" "$@"
