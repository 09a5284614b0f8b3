"""Runs `check` of the program MYELIN_PROGRAM on the backend MYELIN_TEST_BACKEND (default: sim)."""

import json
import os
import subprocess
from pathlib import Path

import pytest

SKIP_CODE = 77
BACKEND = os.environ.get("MYELIN_TEST_BACKEND", "sim")
PROGRAM = Path(os.environ["MYELIN_PROGRAM"]).resolve()
HERE = Path(__file__).resolve().parent
# It is called as: nvcc WRAPPER -o LIBRARY FLAGS...
CACHING_NVCC = """#!/bin/sh
kept="$0.$(cksum <"$1")"
if [ -e "$kept" ]; then cp "$kept" "$3"; else "$MYELIN_NVCC" "$@" && cp "$3" "$kept"; fi
"""


class Check:
    program = PROGRAM
    backend = BACKEND

    def __call__(self, *words, code=0, **env):
        backend = [] if "--backend" in words else ["--backend", BACKEND]
        command = [PROGRAM, "check", *backend, *map(str, words)]
        result = subprocess.run(
            command, env=os.environ | env, capture_output=True, text=True, timeout=600
        )
        assert result.returncode == code, f"{command}\n{result.stdout}{result.stderr}"
        return result

    def json(self, *words, **settings):
        return json.loads(self(*words, "--json", **settings).stdout)

    def refusal(self, *words, code=2, **env):
        result = self(*words, code=code, **env)
        assert result.stdout == ""
        return result.stderr


def pytest_collection_finish():
    probe = subprocess.run([PROGRAM, "info", "--backend", BACKEND], capture_output=True, text=True)
    if probe.returncode == 3:
        print(f"\nSKIPPED: {probe.stderr.strip()}", flush=True)
        pytest.exit("no test ran", SKIP_CODE)


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check():
    return Check()


@pytest.fixture(scope="session")
def caching_nvcc(tmp_path_factory):
    path = tmp_path_factory.mktemp("compiler") / "caching-nvcc"
    path.write_text(CACHING_NVCC)
    path.chmod(0o755)
    return path


@pytest.fixture
def packer(caching_nvcc, monkeypatch):
    """Most tests run this one file, so it is built once."""
    monkeypatch.setenv("CUDACXX", str(caching_nvcc))
    return HERE / "pack_binary.cu"


@pytest.fixture
def example():
    return HERE.parents[1] / "examples/kernels/ternary_gemv_chain.cu"
