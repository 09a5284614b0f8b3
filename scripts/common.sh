# shellcheck shell=bash
# What ./myelin, ./run-tests and .ci/ share. Sourcing this file defines things and runs nothing.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
preset=${MYELIN_PRESET:-default}
build_dir=$(realpath -m -- "${MYELIN_BUILD_DIR:-$root/build/$preset}")
cache_dir=$(realpath -m -- \
  "${MYELIN_CACHE_DIR:-${XDG_CACHE_HOME:-${HOME:-$root/build}/.cache}/myelin}")

# The exit code of a failed set-up, which the program uses for a backend that cannot be had.
readonly unavailable=3

say() { printf 'myelin: %s\n' "$@" >&2; }

die() {
  say "$@"
  exit "$unavailable"
}

have() { command -v "$1" >/dev/null; }

installs_allowed() { [[ ${MYELIN_NO_INSTALL:-0} == 0 ]]; }

# with_lock FOLDER COMMAND... runs the command while no other call works in that folder.
with_lock() {
  local folder=$1 lock
  shift
  if ! mkdir -p "$folder" || [[ ! -w $folder ]]; then
    die "cannot write to $folder; MYELIN_BUILD_DIR and MYELIN_CACHE_DIR choose other folders"
  fi
  exec {lock}<"$folder"
  # The short wait keeps calls quiet that only meet while checking that all is up to date.
  if ! flock --wait 2 "$lock"; then
    say "waiting for another call that is working in $folder"
    flock "$lock"
  fi
  "$@"
  exec {lock}<&-
}

# One job per core, as far as each gets the 1.5 GB that the largest files need.
job_count() {
  local cores bytes limit
  if [[ -n ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]]; then
    echo "$CMAKE_BUILD_PARALLEL_LEVEL"
    return
  fi
  cores=$(nproc)
  bytes=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) * 1024))
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
  local fit=$((bytes / 1500000000))
  echo $((fit < 1 ? 1 : fit < cores ? fit : cores))
}

# install_from_conda_forge TOOL PREFIX ARGUMENT... starts afresh, since a download may have been cut.
install_from_conda_forge() {
  rm -rf "$2"
  "$1" create --yes --quiet --prefix "$2" --override-channels --channel conda-forge "${@:3}"
}

# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/nvcc.sh
source "$root/scripts/nvcc.sh"
# shellcheck source=scripts/wgpu.sh
source "$root/scripts/wgpu.sh"
# shellcheck source=scripts/nanobind.sh
source "$root/scripts/nanobind.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

# CI takes the outside test data from beside the checkout, if it is there.
find_test_data() {
  if [[ -z ${MYELIN_DATA:-} && -d $root/../shared/data ]]; then
    MYELIN_DATA=$(realpath "$root/../shared/data")
    export MYELIN_DATA
  fi
}
