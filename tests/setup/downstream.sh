#!/usr/bin/env bash
# Builds and tests the examples outside the checkout, the way a user would.
#
#   downstream.sh installed BUILD [CMAKE ARGS...]   against an install of BUILD that was then moved
#   downstream.sh own_op BUILD [CMAKE ARGS...]      examples/own_op, against such an install
#   downstream.sh fetched [CMAKE ARGS...]           by FetchContent, from a git URL
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

install_and_move() {
  local prefix="$scratch/moved install"
  cmake --install "$1" --prefix "$scratch/install"
  mv "$scratch/install" "$prefix"
  test -s "$prefix/share/doc/myelin/LICENSE"
  if grep -rF -e "$root/" -e "$1/" -e "$scratch/" "$prefix/lib/cmake"; then
    echo "the package names the folders that it was made in" >&2
    exit 1
  fi
  if [[ -e $1/bin/myelin ]]; then
    diff <(ls "$1/lib/myelin" 2>/dev/null) <(ls "$prefix/lib/myelin" 2>/dev/null)
    grep -F "$prefix/" <<<"$(ldd "$prefix/bin/myelin")"
    # The same report means that the moved library found the same modules.
    diff <("$1/bin/myelin" info --json) <("$prefix/bin/myelin" info --json)
    "$prefix/bin/myelin" verify --cases 1
  fi
  source_of_myelin=-DCMAKE_PREFIX_PATH=$prefix
}

# The repository is made of the files as they are now, so the checkout need not be one itself.
make_repository() {
  local git=(git --git-dir="$scratch/myelin.git" -c user.name=test -c user.email=test@example.invalid)
  git init --quiet --bare --initial-branch=main "$scratch/myelin.git"
  local tree=(-C "$root" --work-tree="$root")
  # Build folders may have any name.
  mkdir -p "$scratch/myelin.git/info"
  find "$root" -maxdepth 3 -name CMakeCache.txt -printf '/%P\n' |
    sed 's/CMakeCache.txt$//' >"$scratch/myelin.git/info/exclude"
  "${git[@]}" "${tree[@]}" add --all
  "${git[@]}" "${tree[@]}" commit --quiet --no-gpg-sign --no-verify --message "Snapshot"
  source_of_myelin=-DMYELIN_GIT_URL=file://$scratch/myelin.git
}

# fails_with TEXT COMMAND... wants the command to fail, and to print the text.
fails_with() {
  if "${@:2}" >output.txt 2>&1 || ! grep -F -e "$1" output.txt; then
    cat output.txt
    echo "expected a failure with '$1' from: ${*:2}" >&2
    exit 1
  fi
}

# The commands that the example's own tests leave out, and then a planted fault.
try_own_op() {
  cd "$scratch/build"
  ./ops run row_sum 'x=[[1,2,3]]' | grep -Fx 'y = [6.0]'
  ./ops bench -o counts.json >/dev/null
  ./ops bench --against counts.json | grep '^row_sum .* pass$'
  fails_with "built for the sim backend, not for cpu" ./ops verify --backend cpu
  ./ops check --op row_sum --template >empty.cu
  fails_with "y: first difference" ./ops check empty.cu --op row_sum

  # Right for rows of up to kLanes columns.
  sed -i 's/column += kLanes/column += kLanes + 1/' "$scratch/project/row_sum.cu"
  cmake --build .
  if [[ -e fuzz_row_sum ]]; then
    fails_with "shrunken: x=f32[1, 65]" ./fuzz_row_sum -seed=1 -runs=5000
  else
    echo "SKIPPED: fuzzing, since the compiler is not Clang"
  fi
  fails_with "shrunken: x=f32[1, 65]" ./ops verify
  fails_with "./ops verify --backend sim --replay" ./ops verify --replay .
}

# A project with no C++ compiler. The flags of a sanitizer, if any, go to its C compiler.
try_c() {
  cp -r "$root/examples/c" "$scratch/c"
  cmake -S "$scratch/c" -B "$scratch/c/build" --no-warn-unused-cli "$source_of_myelin" \
    "${@/#-DCMAKE_CXX_FLAGS/-DCMAKE_C_FLAGS}"
  cmake --build "$scratch/c/build"
  ctest --test-dir "$scratch/c/build" --output-on-failure --no-tests=error
}

# A git hook that runs the tests would otherwise point these at the real repository.
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE

example=downstream
case ${1:-} in
  installed | own_op)
    if [[ $1 == own_op ]]; then example=own_op; fi
    install_and_move "$2"
    shift 2
    ;;
  fetched)
    make_repository
    shift
    ;;
  *)
    echo "usage: $0 installed|own_op BUILD [CMAKE ARGS...] | fetched [CMAKE ARGS...]" >&2
    exit 2
    ;;
esac

cp -r "$root/examples/$example" "$scratch/project"
cmake -S "$scratch/project" -B "$scratch/build" --no-warn-unused-cli "$source_of_myelin" "$@"
cmake --build "$scratch/build"
ctest --test-dir "$scratch/build" --output-on-failure --no-tests=error
if [[ $example == own_op ]]; then try_own_op; fi
if [[ $example == downstream && $source_of_myelin == -DCMAKE_PREFIX_PATH=* ]]; then try_c "$@"; fi
