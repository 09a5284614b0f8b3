"""Baselines of counts, and the GPU's way of timing on the simulator's runtime."""

import json
import subprocess
from pathlib import Path

import pytest


def against(myelin, manifest, code):
    Path("base.json").write_text(json.dumps(manifest))
    result = myelin.json("bench", "pack_binary", "--against", "base.json", code=code)
    return [(row["name"], row["verdict"]) for row in result["rows"] if row["verdict"] != "pass"]


def test_a_refreshed_baseline_holds_and_has_no_fact_of_the_machine(myelin):
    assert "no folder 'budgets'" in myelin.refusal("bench", "--refresh")
    assert "takes no op" in myelin.refusal("bench", "pack_binary", "--refresh")
    Path("budgets").mkdir()
    myelin("bench", "--refresh")
    (path,) = Path("budgets").iterdir()
    baseline = json.loads(path.read_text())
    assert set(baseline) == {"backend", "cases", "features", "schema_version", "toolchain"}
    assert path.name == "nvcc-{nvcc}.json".format(**baseline["toolchain"])
    # A row's counts do not depend on what ran before it.
    result = myelin.json("bench", "ternary_gemv", "--against", path, "--budget", 0)
    assert {row["detail"] for row in result["rows"]} == {""}
    assert {row["op"] for row in result["rows"]} == {"ternary_gemv", ""}


def test_every_kernel_has_its_resources(myelin):
    rows = myelin.json("bench", "pack_binary")["cases"]
    kernels = [row for row in rows if "op" not in row]
    assert len(kernels) == len(myelin.json("info", "--kernels")["kernels"])
    assert all(0 < row["counts"]["registers"] < 256 for row in kernels)


def test_dynamic_shared_memory_is_counted(myelin):
    rows = [row for row in myelin.json("bench", "ternary_gemm")["cases"] if "op" in row]
    used = {row["counts"]["dynamic_shared_bytes"] for row in rows}
    assert min(used) == 0
    assert 48 << 10 < max(used) <= 99 << 10


def test_counts_are_of_the_call_alone(myelin):
    # The weights are laid out by a launch of their own, before the call.
    rows = myelin.json("bench", "ternary_gemv")["cases"]
    assert rows[0]["counts"]["launches"] == 1
    assert any(row.get("kernel_variant", "").isdigit() for row in rows)


@pytest.mark.parametrize(("index", "count"), [(0, "warp_instructions"), (-1, "registers")])
def test_five_percent_more_fails(myelin, index, count):
    base = myelin.json("bench", "pack_binary")
    row = base["cases"][index]
    row["counts"][count] = int(row["counts"][count] / 1.05)
    assert against(myelin, base, code=1) == [(row["name"], "fail")]


def test_new_and_missing_rows_and_another_nvcc_are_no_pass(myelin):
    base = myelin.json("bench", "pack_binary")
    assert against(myelin, base, code=0) == []
    name = base["cases"][-1]["name"]
    base["cases"][-1]["name"] = "gone"
    assert against(myelin, base, code=1) == [(name, "new"), ("gone", "missing")]
    base["toolchain"]["nvcc"] = "11.0"
    assert {verdict for _, verdict in against(myelin, base, code=1)} == {"incomparable"}


def test_a_worker_times_a_graph(myelin):
    name = myelin.json("bench", "ternary_gemm")["cases"][0]["name"]
    result = subprocess.run(
        [myelin.path, "bench", "--backend", "sim", "--worker", "1"],
        input=f"load {name}\nplace 4096\ntime 2\ndrop\nplace 0\ntime 1\ncheck\n",
        capture_output=True,
        text=True,
        check=True,
    )
    replies = [line.split() for line in result.stdout.splitlines()]
    assert [reply[0] for reply in replies] == ["ok"] * 8
    assert float(replies[3][1]) > 0
