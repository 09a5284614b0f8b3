#!/usr/bin/env bash
# wheel.sh FOLDER installs HEAD from its git URL, and then the wheel that pip made of it, each in an
# environment of its own. The tests run outside the checkout. FOLDER keeps the wheel.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
kept=$(realpath -m "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH
cd "$scratch"

python3 -m venv from-git
from-git/bin/pip install --quiet --cache-dir cache "git+file://$root@$(git -C "$root" rev-parse HEAD)"
from-git/bin/myelin verify silu --cases 5
from-git/bin/python -c 'import myelin; assert myelin.oracle.pack_ternary([-1, 0, 1, 1]) == 82'
rm -rf from-git "$kept"
mkdir -p "$kept"
find cache -name 'myelin-*.whl' -exec cp {} "$kept" \;

python3 -m venv "a wheel"
export PATH="$scratch/a wheel/bin:$PATH"
python -m pip install --quiet "$kept"/myelin-*.whl pytest -r "$root/.ci/requirements.txt"
git -C "$root" archive HEAD tests/python fixtures/snn examples | tar -x
myelin verify --cases 2
if command -v nvcc >/dev/null; then
  myelin check examples/kernels/ternary_gemv_chain.cu --op ternary_gemv mode=chain x=f32 --cases 20
else
  echo "SKIPPED: myelin check, since there is no nvcc on PATH"
fi
python -m pytest -q -rs tests/python/test_{calls,ops,oracle,package,testing}.py
python -m mypy --strict tests/python/typed_use.py
python -m mypy --ignore-missing-imports examples/python
