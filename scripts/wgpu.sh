# shellcheck shell=bash disable=SC2154  # common.sh sets the variables.
# Finds wgpu-native, or installs conda-forge's.

readonly wgpu_packages=(wgpu-native=27 webgpu-headers)
readonly wgpu_prefix=$cache_dir/wgpu-27
readonly wgpu_finished=$wgpu_prefix/myelin-install-finished

# Prints the folder that has it in include and lib, if one is known.
find_wgpu() {
  if [[ -n ${MYELIN_WGPU_ROOT:-} ]]; then
    realpath -m -- "$MYELIN_WGPU_ROOT"
  elif [[ -e $wgpu_finished ]]; then
    echo "$wgpu_prefix"
  fi
}

install_conda_wgpu() {
  [[ ! -e $wgpu_finished ]] || return 0
  say "installing wgpu-native from conda-forge into $wgpu_prefix: ${wgpu_packages[*]}"
  if install_from_conda_forge "$1" "$wgpu_prefix" "${wgpu_packages[@]}"; then
    touch "$wgpu_finished"
  else
    say "$1 could not install wgpu-native; ./run-tests will try again"
  fi
}

choose_wgpu() {
  local tool
  tool=$(conda_tool)
  if [[ -z $(find_wgpu) && -n $tool ]] && installs_allowed; then
    with_lock "$cache_dir" install_conda_wgpu "$tool" >&2
  fi
  find_wgpu
}

explain_missing_wgpu() {
  say "there is no wgpu-native, which the webgpu backend needs" \
    "to get it, install micromamba or conda and call this again, or set MYELIN_WGPU_ROOT=DIR after:" \
    "  conda create --prefix DIR --channel conda-forge ${wgpu_packages[*]}"
}
