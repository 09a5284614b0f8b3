#!/usr/bin/env bash
# Runs a CUDA program under `myelin sim` with several seeds, and checks what is reported.
#   expect.sh MYELIN PROGRAM clean TEXT ARGS...          no report, and TEXT is a line of the output
#   expect.sh MYELIN PROGRAM fault KIND NAME SOURCES     fixture NAME gives a report of KIND
set -euo pipefail

myelin=$1 program=$2 mode=$3
shift 3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED with seed $seed: $1"
  cat "$scratch/out" "$scratch/err"
  exit 1
}

# simulate STATUS ARGS...
simulate() {
  local status=0
  "$myelin" sim --seed "$seed" "$program" "${@:2}" >"$scratch/out" 2>"$scratch/err" || status=$?
  [[ $status == "$1" ]] || fail "the exit status is $status, not $1"
}

clean() {
  simulate 0 "${@:2}"
  grep -qxF "$1" "$scratch/out" || fail "the output lacks '$1'"
  [[ ! -s $scratch/err ]] || fail "something was reported"
}

fault() {
  local kind=$1 name=$2 sources=$3
  simulate 1 "$name" faulty
  # The first line of each report of this kind, and its places.
  awk -v kind="$kind: " '/^[^ ]/ { keep = index($0, kind) } keep' "$scratch/err" >"$scratch/report"
  [[ -s $scratch/report ]] || fail "there is no report of $kind"
  if grep -q "__global__ void $name(" "$sources"/*.cu; then
    grep -qw "$name" "$scratch/report" || fail "the report does not name the kernel"
  fi
  if (cd "$sources" && grep -n "// reported: $name\$" -- *.cu) >"$scratch/marked"; then
    cut -d: -f1,2 "$scratch/marked" >"$scratch/lines"
    grep -qwFf "$scratch/lines" "$scratch/report" || fail "the report lacks $(<"$scratch/lines")"
  fi
}

for seed in 0 1 2 3; do
  case $mode in
    clean) clean "$@" ;;
    fault) fault "$@" ;;
    *) echo "unknown mode $mode" && exit 2 ;;
  esac
done
