#!/bin/bash
# slowed_copy.sh BUILD FOLDER: copies the program of a finished Ninja build to FOLDER, with
# slow_gemv.patch in its cuda module. One file is compiled, and neither tree nor build is changed.
set -euo pipefail
usage='usage: slowed_copy.sh BUILD FOLDER'
here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:?$usage}")
mkdir -p "${2:?$usage}"/{bin,lib}
copy=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cd "$build"
cp -a bin/myelin "$copy/bin"
cp -a lib/*.so* lib/myelin "$copy/lib"
patch --quiet --output "$work/gemv.cu" "$here/../../cu/ternary/gemv.cu" "$here/slow_gemv.patch"

# The build's own commands, which are written for a shell, with other files in them.
object=cu/CMakeFiles/myelin_cu.dir/ternary/gemv.cu.o
compile=$(ninja -t commands -s $object)
link=$(ninja -t commands -s lib/myelin/cuda.so)
export work copy
sh -c "${compile%% -MD *} -x cu -c \"\$work/gemv.cu\" -o \"\$work/gemv.o\""
link=$(sed -E -e "s|$object|\"\$work/gemv.o\"|" -e 's|-Wl,--dependency-file=[^ ]*||' \
  -e "s|-o lib/myelin/cuda.so|-o \"\$copy/lib/myelin/cuda.so\"|" <<<"$link")
sh -c "$link"
echo "$copy/bin/myelin"
