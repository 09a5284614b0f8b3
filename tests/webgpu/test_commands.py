"""The program's commands on the webgpu backend."""

import json
import os
import subprocess
from pathlib import Path

import pytest

MASK = "wgsl/primitives/mask.wgsl"


def myelin(*words, code=0, **env):
    result = subprocess.run(
        [os.environ["MYELIN_PROGRAM"], *map(str, words)],
        capture_output=True,
        text=True,
        env=os.environ | env,
        check=False,
    )
    assert code is None or result.returncode == code, result.stdout + result.stderr
    return result


def answer(*words, code=0):
    return json.loads(myelin(*words, "--backend=webgpu", "--json", code=code).stdout)


@pytest.fixture(autouse=True)
def adapter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    info = myelin("info", "--backend=webgpu", "--json", code=None)
    if info.returncode != 0:
        pytest.exit(f"\nSKIPPED: {info.stderr}", 77)
    return json.loads(info.stdout)["adapters"][0]


def test_info_lists_adapters_but_does_not_choose_one(adapter):
    info = json.loads(myelin("info", "--json").stdout)
    assert info["backend"] != "webgpu"
    assert info["adapters"][0] == adapter
    assert adapter["limits"]["workgroups_per_dimension"] >= 65535
    assert f"{adapter['name']}, {adapter['kind']}" in myelin("info").stdout


def test_a_software_adapter_is_named_as_such(adapter):
    result = myelin("run", "sort", "keys=[3,1,2]", "--backend=webgpu")
    assert result.stdout == "keys = [1, 2, 3]\n"
    assert ("software adapter" in result.stderr) == (adapter["kind"] == "software")


def test_with_no_driver_it_is_unavailable():
    hidden = {"VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}
    for command in ("verify", "mutate"):
        assert "adapter" in myelin(command, "--backend=webgpu", code=3, **hidden).stderr
    assert "none: there is no Vulkan" in myelin("info", **hidden).stdout


def test_an_op_that_it_lacks_is_skipped_by_verify_and_refused_by_run():
    report = answer("verify", "add", "pack_binary", "--cases=2")
    assert [row["status"] for row in report["results"]] == ["not on this backend", "passed"]
    assert (report["passed"], report["skipped"]) == (1, 1)
    refusal = myelin("run", "pack_binary", "values=[1]", "--backend=webgpu", code=3)
    assert "has no pack_binary" in refusal.stderr
    for command in ("verify", "bench"):
        assert "none of these ops" in myelin(command, "sat", "--backend=webgpu", code=3).stderr
    Path("f.cnf").write_text("p cnf 2 1\n1 2 0\n")
    assert "backend has no" in myelin("sat", "f.cnf", "--backend=webgpu", code=3).stderr


def test_bench_has_timed_rows():
    rows = answer("bench", "reduce_max", "pack_binary", "--samples=2")["cases"]
    assert {row["op"] for row in rows} == {"reduce_max"}
    assert all(len(row["samples_us"]) == 2 and min(row["samples_us"]) > 0 for row in rows)


def test_mutants_die_or_need_a_waiver(tmp_path):
    words = ["mutate", "predicate_mask", "--cases=20", "--file", f"{MASK}:4", "--waivers=waivers"]
    (tmp_path / "waivers").write_text("")
    report = answer(*words, code=1)
    # A tile that runs on into the next writes the same masks again.
    assert (report["killed"], report["survived"]) == (2, 2)
    survivor = report["survivors"][0]["id"]
    (tmp_path / "waivers").write_text(f"{survivor}\n    It repeats work.\n")
    assert answer(*words, "--only", survivor)["waived"] == 1
