# shellcheck shell=bash disable=SC2154  # common.sh sets the variables.
# Finds an nvcc that works, or installs conda-forge's.

# The package cuda-nvcc would bring a second g++ along; these use the system's. The release is the
# one that budgets/ has a baseline for.
readonly conda_packages=(cuda-version=13.0 cuda-nvcc-impl cuda-cudart-static cuda-nvtx-dev
  cuda-cccl)
readonly conda_prefix=$cache_dir/cuda-13
readonly conda_finished=$conda_prefix/myelin-install-finished

# Prints each nvcc that exists, best first.
nvcc_candidates() {
  {
    if [[ -n ${CUDACXX:-} ]]; then type -P "$CUDACXX" || true; fi
    type -aP nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" || true
    if [[ -e $conda_finished ]]; then echo "$conda_prefix/bin/nvcc"; fi
  } | xargs -r -d '\n' realpath -- | awk '!seen[$0]++'
}

conda_tool() {
  type -P "${MAMBA_EXE:-micromamba}" micromamba mamba conda "${CONDA_EXE:-conda}" | awk 'NR == 1' ||
    true
}

# Compiling a kernel also catches an nvcc that refuses this system's g++.
nvcc_works() {
  local folder output status=0
  folder=$(mktemp -d)
  echo '__global__ void probe() {}' >"$folder/probe.cu"
  output=$("$1" -std=c++20 -arch=compute_80 --no-compress -c "$folder/probe.cu" \
    -o "$folder/probe.o" 2>&1) || status=$?
  rm -rf "$folder"
  if ((status != 0)); then
    say "passing over $1, which cannot compile a C++20 kernel here:" \
      "  $(grep -i -m1 -E 'error|fatal' <<<"$output" || echo "exit code $status")"
  fi
  return "$status"
}

install_conda_nvcc() {
  [[ ! -e $conda_finished ]] || return 0
  say "installing nvcc from conda-forge into $conda_prefix (500 MB, under NVIDIA's licence):" \
    "  ${conda_packages[*]}"
  if install_from_conda_forge "$1" "$conda_prefix" "${conda_packages[@]}"; then
    touch "$conda_finished"
  else
    say "$1 could not install nvcc; ./run-tests will try again"
  fi
}

# Prints the compiler to use, if there is one.
choose_nvcc() {
  local candidates candidate tool
  if [[ -n ${CUDACXX:-} ]] && ! have "$CUDACXX"; then
    say "passing over CUDACXX, since there is no program $CUDACXX"
  fi
  mapfile -t candidates < <(nvcc_candidates)
  for candidate in "${candidates[@]}"; do
    if nvcc_works "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  tool=$(conda_tool)
  if [[ -n $tool && ! -e $conda_finished ]] && installs_allowed; then
    with_lock "$cache_dir" install_conda_nvcc "$tool" >&2
    if [[ -e $conda_finished ]] && nvcc_works "$conda_prefix/bin/nvcc"; then
      echo "$conda_prefix/bin/nvcc"
    fi
  fi
}

explain_missing_nvcc() {
  if [[ $(mode_of MYELIN_CUDA) == OFF ]]; then
    say "MYELIN_CUDA is OFF, so no kernel was built and no kernel was checked"
    return
  fi
  say "there is no working nvcc, so no kernel was built and no kernel was checked" \
    "to get one, install CUDA 12 or later (https://developer.nvidia.com/cuda-downloads), or" \
    "install micromamba or conda and call this again, or set CUDACXX=DIR/bin/nvcc after:" \
    "  conda create --prefix DIR --channel conda-forge ${conda_packages[*]}"
}
