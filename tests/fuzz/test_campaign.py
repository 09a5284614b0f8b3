"""The campaign, on the real build and on a copy whose kernels round the wrong way."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["MYELIN_BUILD"])
FUZZ = Path(__file__).resolve().parents[2] / "fuzz"


def run(*command):
    return subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False
    )


def campaign(build, folder, *words):
    places = ["--work", folder / "work", "--fixtures", folder / "fixtures"]
    return run(FUZZ / "campaign", "--build", build, "--seed", 1, *places, *words)


def replay(build, fixtures):
    return run(build / "bin/myelin", "verify", "--backend", "sim", "--replay", fixtures)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    if not (BUILD / "lib/myelin/sim.so").exists():
        pytest.skip("this build has no kernels")
    copy = tmp_path_factory.mktemp("a faulty build")
    fuzzers = ["fuzz/fuzz_op", "fuzz/fuzz_api", "fuzz/list_ops", "fuzz/fuzzers.txt"]
    for pattern in ["bin/myelin", "lib/libmyelin.so*", *fuzzers]:
        for file in BUILD.glob(pattern):
            (copy / file.parent.name).mkdir(exist_ok=True)
            shutil.copy(file, copy / file.parent.name)
    (copy / "fuzz/myelin").symlink_to("../lib/myelin")
    (copy / "lib/myelin").mkdir()
    module = (BUILD / "lib/myelin/sim.so").read_bytes()
    assert b"fma.rn.ftz.f32" in module
    (copy / "lib/myelin/sim.so").write_bytes(module.replace(b"fma.rn.ftz.f32", b"fma.rz.ftz.f32"))
    return copy


def test_a_kernel_fault_becomes_a_small_replay(faulty, tmp_path):
    result = campaign(faulty, tmp_path, "ternary_gemv")
    assert result.returncode == 1, result.stderr
    (kept,) = (tmp_path / "fixtures").glob("ternary_gemv-*.replay.json")
    assert f"FOUND {kept}" in result.stdout
    assert json.loads(kept.read_text())["arguments"]["words"]["shape"][0] <= 2
    assert replay(faulty, kept.parent).returncode == 1
    assert replay(BUILD, kept.parent).returncode == 0


def test_the_same_fault_leaves_a_sequence_of_calls(faulty, tmp_path):
    # The kept corpus shows it, and that runs to its end whatever the time.
    result = campaign(faulty, tmp_path, "--seconds", 1, "api")
    assert result.returncode == 1, result.stderr
    (kept,) = (tmp_path / "fixtures/api").glob("crash-*")
    again = run(FUZZ / "run-fuzzer", faulty, "api", kept)
    assert again.returncode == 1
    assert "The steps up to the finding" in again.stderr
    assert "oracle's" in again.stderr
    assert run(FUZZ / "run-fuzzer", BUILD, "api", kept).returncode == 0


def test_any_input_of_an_op_gives_a_replay(tmp_path):
    (tmp_path / "input").write_bytes(b"\x07")
    option = f"--replay-of={tmp_path / 'input'}"
    drawn = json.loads(run(FUZZ / "run-fuzzer", BUILD, "op.pack_binary", option).stdout)
    assert (drawn["op"], drawn["seed"]) == ("pack_binary", 7)


def test_the_leak_check_never_guesses_where_thread_local_blocks_lie(monkeypatch):
    def guesses(options):
        monkeypatch.setenv("ASAN_OPTIONS", f"verbosity=2:{options}")
        result = run(FUZZ / "run-fuzzer", BUILD, "op.pack_binary", "-runs=2")
        return "tls_beg" in result.stderr

    if not guesses("intercept_tls_get_addr=1"):
        pytest.skip("no module of this build has a thread-local block")
    assert not guesses("")


def test_a_clean_campaign_leaves_the_kept_corpus_alone(tmp_path):
    kept = sorted(FUZZ.glob("corpus/*/*"))
    result = campaign(BUILD, tmp_path, "--seconds", 1, "tensor")
    assert result.returncode == 0, result.stderr
    name, executions, *_ = result.stdout.splitlines()[1].split()
    assert name == "tensor"
    assert int(executions) > 0
    assert sorted(FUZZ.glob("corpus/*/*")) == kept
    assert not (tmp_path / "fixtures").exists()


@pytest.mark.parametrize("words", [["no_such"], ["--seconds", "0"], ["--seconds"], ["--fast"]])
def test_bad_usage_is_refused(words, tmp_path):
    result = campaign(BUILD, tmp_path, *words)
    assert result.returncode == 2
    assert words[0] in result.stderr
