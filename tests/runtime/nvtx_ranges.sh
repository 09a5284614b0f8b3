#!/usr/bin/env bash
# Every op in the list opens a range with its own name, and every range is closed.
# Usage: nvtx_ranges.sh PROGRAM RECORDER
set -euo pipefail

ranges=$(NVTX_INJECTION64_PATH=$2 "$1" verify --backend cpu --cases 3 2>&1 >/dev/null)
ops=$("$1" verify --backend cpu --cases 1 2>/dev/null | awk '$3 == "cpu" { print $1 }')
[[ -n $ops ]]
for op in $ops; do
  # compact_records is compact, on records.
  [[ $ranges == *"${op%_records}{"* ]] || { echo "$op opened no range"; exit 1; }
done
opened=$(tr -cd '{' <<<"$ranges" | wc -c)
closed=$(tr -cd '}' <<<"$ranges" | wc -c)
((opened == closed)) || { echo "$opened ranges were opened, and $closed closed"; exit 1; }
