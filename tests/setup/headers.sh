#!/usr/bin/env bash
# headers.sh COMPILER FOLDER fails unless each header under the folder compiles on its own.
set -euo pipefail

mapfile -t headers < <(find "$2" -name '*.hpp' -printf '%P\n')
((${#headers[@]} > 0))
for header in "${headers[@]}"; do
  "$1" -std=c++20 -fsyntax-only -I "$2" -x c++ - <<<"#include <$header>"
done
echo "${#headers[@]} headers compile alone"
