#!/usr/bin/env bash
# Runs an example, or skips where there is no adapter.
set -euo pipefail

if ! reason=$("$MYELIN_PROGRAM" info --backend webgpu 2>&1); then
  echo "SKIPPED: $reason"
  exit 77
fi
exec "$1"
