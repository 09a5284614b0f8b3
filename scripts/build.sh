# shellcheck shell=bash disable=SC2154  # common.sh sets the variables.
# Configures and builds in $build_dir. The callers hold that folder's lock.

# What the last configure that succeeded was based on.
readonly toolset_file=$build_dir/myelin-toolset

# All that decides how the program is configured. It is quick to work out, so that every call can
# notice a compiler or an optional package that has appeared since.
toolset() {
  printf '%s\n' "$root" "$build_dir" "$preset" "${MYELIN_CUDA:-}" "${CXX:-}" \
    "${MYELIN_NO_INSTALL:-}" "$(conda_tool)" "${MYELIN_WEBGPU:-}" "$(find_wgpu)"
  nvcc_candidates | xargs -r -d '\n' stat --format='%n %Y' --
  missing_packages program
}

toolset_is_unchanged() {
  [[ -e $build_dir/CMakeCache.txt && -e $toolset_file && $(<"$toolset_file") == "$(toolset)" ]]
}

has_kernels() { grep -q '^MYELIN_CUDA:STRING=ON$' "$build_dir/CMakeCache.txt"; }

has_wgpu() { grep -q '^MYELIN_WGPU_LIBRARY:FILEPATH=/' "$build_dir/CMakeCache.txt" 2>/dev/null; }

has_tests() { grep -q '^MYELIN_BUILD_TESTS:.*=ON$' "$build_dir/CMakeCache.txt"; }

# mode_of NAME prints AUTO, ON or OFF: the environment's choice, or else the preset's.
mode_of() {
  local mode=${!1:-}
  if [[ -z $mode ]]; then
    mode=$(cmake -S "$root" --preset "$preset" -N | sed -n "s/^ *$1=\"\(.*\)\"$/\1/p") ||
      die "CMake cannot read the preset '$preset'; its message is above"
  fi
  [[ $mode =~ ^(AUTO|ON|OFF)$ ]] || die "$1 is '$mode', but must be AUTO, ON or OFF"
  echo "$mode"
}

# configure ON|OFF, with or without the tests and benchmarks.
configure() {
  local with_tests=$1 mode webgpu wgpu="" nvcc="" nanobind=""
  local cuda=(-DMYELIN_CUDA=OFF) configured=true
  mode=$(mode_of MYELIN_CUDA) || exit
  webgpu=$(mode_of MYELIN_WEBGPU) || exit
  if [[ $mode != OFF ]]; then nvcc=$(choose_nvcc); fi
  if [[ -n $nvcc ]]; then
    cuda=(-DMYELIN_CUDA=ON "-DCMAKE_CUDA_COMPILER=$nvcc")
  elif [[ $mode == ON ]]; then
    explain_missing_nvcc
    die "cannot go on without nvcc, since MYELIN_CUDA is ON"
  fi

  if [[ $webgpu != OFF ]]; then wgpu=$(choose_wgpu); fi
  if [[ $with_tests == ON ]]; then nanobind=$(choose_nanobind); fi

  if ! toolset_is_unchanged; then
    # CMake cannot change compilers in place. Object files lie elsewhere, and are kept.
    rm -rf "$build_dir/CMakeCache.txt" "$build_dir"/CMakeFiles/[0-9]*.*/
  fi
  rm -f "$toolset_file"
  say "configuring in $build_dir${nvcc:+, with $nvcc}"
  cmake -S "$root" --preset "$preset" -B "$build_dir" "${cuda[@]}" \
    -DMYELIN_WEBGPU="$webgpu" -DMYELIN_WGPU_ROOT="$wgpu" ${nanobind:+"-Dnanobind_DIR=$nanobind"} \
    -DMYELIN_BUILD_TESTS="$with_tests" -DMYELIN_BUILD_BENCHMARKS="$with_tests" || configured=false
  if [[ $webgpu != OFF && -z $wgpu ]] && ! has_wgpu; then explain_missing_wgpu; fi
  $configured || die "CMake could not configure the build; its message is above"
  toolset >"$toolset_file"
}

# build TARGET prints nothing when there is nothing to do.
build() {
  cmake --build "$build_dir" --target "$1" --parallel "$(job_count)" |
    sed -u -e '/^ninja: no work to do/d' -e '/Re-checking globbed directories/d' ||
    die "the build failed; the compiler's message is above"
}

# prepare_program [COMMAND] builds the program, ahead of running that command of it.
prepare_program() {
  local explain=false
  if [[ ${1:-} == verify || ${1:-} == gate ]]; then explain=true; fi
  # The gate builds and runs tests.
  if [[ ${1:-} == gate ]] && ! { toolset_is_unchanged && has_tests; }; then
    configure_tests
  elif ! toolset_is_unchanged; then
    ensure_packages program
    configure OFF
    explain=true
  fi
  build myelin_cli
  if $explain && ! has_kernels; then explain_missing_nvcc; fi
}

# Test packages that were missing before may be there now, so this always configures.
configure_tests() {
  ensure_packages program tests
  configure ON
}

prepare_tests() {
  configure_tests
  build all
  has_kernels || explain_missing_nvcc
}
