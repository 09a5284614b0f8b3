#!/usr/bin/env bash
# Runs an example on MYELIN_TEST_BACKEND, or skips where that cannot be had.
# Usage: example.sh MYELIN EXAMPLE [ITEMS]
set -euo pipefail

if ! reason=$("$1" info --backend "$MYELIN_TEST_BACKEND" 2>&1); then
  echo "SKIPPED: $reason"
  [[ $reason == *kernel_specialization_unavailable* ]] && exit 1
  exit 77
fi
exec "$2" "$MYELIN_TEST_BACKEND" "${@:3}"
