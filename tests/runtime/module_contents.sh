#!/usr/bin/env bash
# The CUDA module shows one symbol and brings its own runtime. Its PTX, from which every card's code
# is made, has no float instruction whose bits are left to the card.
# Usage: module_contents.sh MODULE
set -euo pipefail

fail() { echo "$*"; exit 1; }

symbols=$(nm -D --defined-only --just-symbols "$1")
[[ $symbols == myelin_backend_module ]] || fail "the module exports: $symbols"
if objdump -p "$1" | grep 'NEEDED.*libcuda'; then fail "the module links CUDA dynamically"; fi

ptx=$(strings "$1")
targets=$(grep '^\.target' <<<"$ptx" | sort -u)
[[ $targets == '.target sm_80' ]] || fail "the PTX is for: $targets"
if grep -E '\.approx|(atom|red)\.[a-z.]*\.f(16|32|64)' <<<"$ptx"; then
  fail "an approximate instruction or a float atomic"
fi
# histogram_even takes a floor with an fma that rounds down, which IEEE 754 defines as exactly.
if grep -E '\b(add|sub|mul|fma|mad|div)\.[a-z.]*f32' <<<"$ptx" |
  grep -vF -e '.rn.ftz.f32' -e 'fma.rm.ftz.f32'; then
  fail "float arithmetic that does not name its rounding, or does not flush"
fi
