# shellcheck shell=bash disable=SC2154  # common.sh sets the variables.
# Installs nanobind from PyPI, for the tests of the Python package. pip brings its own.

readonly nanobind_version=3.1.0
readonly nanobind_venv=$cache_dir/nanobind-$nanobind_version
readonly nanobind_note=$nanobind_venv/cmake-folder

install_nanobind() {
  local folder
  [[ ! -e $nanobind_note ]] || return 0
  say "installing nanobind with pip into $nanobind_venv"
  if python3 -m venv --clear "$nanobind_venv" &&
    "$nanobind_venv/bin/python" -m pip install --quiet "nanobind==$nanobind_version" &&
    folder=$("$nanobind_venv/bin/python" -m nanobind --cmake_dir); then
    echo "$folder" >"$nanobind_note"
  else
    say "pip could not install nanobind; ./run-tests will try again"
  fi
}

# Prints the folder of its CMake package, if it can be had.
choose_nanobind() {
  if have python3 && installs_allowed; then with_lock "$cache_dir" install_nanobind >&2; fi
  if [[ -e $nanobind_note ]]; then cat "$nanobind_note"; fi
}
