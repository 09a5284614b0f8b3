#!/usr/bin/env bash
# packages.sh BUILD makes the tarball and the .deb, and uses each where it is unpacked.
set -euo pipefail
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cpack --config "$1/CPackConfig.cmake" -B "$scratch/packages"
cd "$scratch/packages"
sha256sum --check ./*.sha256

mkdir "$scratch/a tarball"
tar -xf myelin-*.tar.gz -C "$scratch/a tarball" --strip-components 1
dpkg-deb --extract myelin_*.deb "$scratch/a deb"
dpkg-deb --field myelin_*.deb Depends | grep -F libstdc++
diff <(cd "$scratch/a tarball" && find . | sort) <(cd "$scratch/a deb/usr" && find . | sort)

for prefix in "$scratch/a tarball" "$scratch/a deb/usr"; do
  # Whatever else the program needs must be in the package.
  if ldd "$prefix/bin/myelin" | grep -vF "$prefix/" |
    grep -vE '^\s*(linux-vdso|lib(c|m|gcc_s|stdc\+\+)\.so|/lib.*/ld-linux)'; then
    echo "the program needs these to start, beyond the C and C++ runtimes" >&2
    exit 1
  fi
  (cd / && env -i "$prefix/bin/myelin" verify --cases 1)
done

for example in c testing; do
  cp -r "$here/../../examples/$example" "$scratch/$example"
  cmake -S "$scratch/$example" -B "$scratch/$example/build" "-DCMAKE_PREFIX_PATH=$scratch/a tarball"
  cmake --build "$scratch/$example/build"
  ctest --test-dir "$scratch/$example/build" --output-on-failure --no-tests=error
done
