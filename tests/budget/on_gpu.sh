#!/bin/bash
# on_gpu.sh PROGRAM SLOWED_PROGRAM [SECONDS]: shows on a GPU that `bench --paired` fails a planted
# slowdown, and fails none of 20 comparisons of a build with itself. slowed_copy.sh makes
# SLOWED_PROGRAM. No comparison starts after SECONDS (default: 600).
set -uo pipefail
usage='usage: on_gpu.sh PROGRAM SLOWED_PROGRAM [SECONDS]'
program=${1:?$usage} slowed=${2:?$usage} deadline=${3:-600}
wanted=20

# compare CHANGE prints each row's verdict, ratio and interval, and sets `verdict`.
compare() {
  local output
  output=$("$1" bench ternary_gemv --backend cuda --paired "$program" 2> >(grep -v 'rounds$' >&2))
  [ $? -le 1 ] || exit 3
  echo "$output after $SECONDS s"
  verdict=${output##*$'\n'}
  verdict=${verdict%% *}
}

"$program" info --backend cuda || exit 3
# An idle worker keeps the driver loaded, which a card without persistence mode does slowly.
exec 3> >("$program" bench --backend cuda --worker 1 >/dev/null)

echo "== the planted slowdown"
compare "$slowed"
planted=$verdict

passed=0 noisy=0 count=0
while [ $count -lt $wanted ] && [ $SECONDS -lt "$deadline" ]; do
  echo "== the build with itself, $((++count)) of $wanted"
  compare "$program"
  case $verdict in
    pass) passed=$((passed + 1)) ;;
    noisy) noisy=$((noisy + 1)) ;;
  esac
done

echo "planted slowdown: $planted"
echo "with itself: $passed pass, $noisy noisy, $((count - passed - noisy)) worse," \
  "$((wanted - count)) not run"
[ "$planted" = fail ] && [ $((passed + noisy)) -eq $wanted ]
