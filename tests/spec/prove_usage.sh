#!/bin/sh
# Usage: prove_usage.sh PROVE. Checks the program's options and exit codes.
set -u
prove=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# expect CODE TEXT ARGUMENT...
expect() {
  code=$1 text=$2
  shift 2
  "$prove" "$@" >"$folder/output" 2>&1
  status=$?
  if [ "$status" -ne "$code" ] || ! grep -qF -- "$text" "$folder/output"; then
    echo "prove $*: expected exit $code and '$text', got exit $status and:"
    cat "$folder/output"
    exit 1
  fi
}

expect 0 'Usage: myelin prove' --help
expect 0 '"passed": 1,' limbs.unscale --json --backend cpu
expect 0 '1 of 1 proved' limbs.unscale --emit="$folder/new/smt"
expect 2 "'nothing'" nothing
expect 2 "unknown option '--fast'" --fast
expect 2 '--emit needs a value' --emit --json
expect 2 "not '-'" --emit=-
expect 2 'cannot make the folder' limbs.unscale --emit "$folder/output/smt"
[ "$(cd "$folder/new/smt" && echo *)" = 'limbs.unscale.smt2 limbs.unscale.twin.smt2' ]
