#!/usr/bin/env bash
# Runs `myelin verify ARGUMENTS` on MYELIN_TEST_BACKEND, or skips where that cannot be had.
# Usage: on_backend.sh PROGRAM ARGUMENTS...
set -euo pipefail

if ! reason=$("$1" info --backend "$MYELIN_TEST_BACKEND" 2>&1); then
  echo "SKIPPED: $reason"
  [[ $reason == *kernel_specialization_unavailable* ]] && exit 1
  exit 77
fi
exec "$1" verify --backend "$MYELIN_TEST_BACKEND" "${@:2}"
