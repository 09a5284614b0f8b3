"""Manifests of times. Bases are made so quick or so slow that no verdict depends on the clock."""

import json
import statistics
from pathlib import Path

import pytest


def base_taking(cpu, microseconds):
    manifest = cpu.json("bench", "pack_binary", "--samples", 1)
    manifest["cases"][0]["samples_us"] = [microseconds] * 8
    Path("base.json").write_text(json.dumps(manifest))
    return manifest


def verdict(cpu, *words, code):
    words = ["pack_binary", "--against", "base.json", "--max-dispersion", 1e9, *words]
    return cpu.json("bench", *words, code=code)["verdict"]


def test_manifest_holds_samples_statistics_and_facts(cpu):
    assert "median" in cpu("bench", "pack_binary", "--samples", 9, "-o", "out.json").stdout
    manifest = json.loads(Path("out.json").read_text())
    assert list(manifest) == sorted(manifest)
    assert manifest["schema_version"] == 1
    assert manifest["run"] == {"samples": 9, "seed": 1, "warmup": 3}
    assert set(manifest["git"]) == {"commit", "dirty"}
    assert manifest["power_clock"]["power_limit_w"] is None
    assert manifest["toolchain"]["library_version"] in cpu.on(None)("--version").stdout
    (row,) = manifest["cases"]
    assert row["samples"] == len(row["samples_us"]) == 9
    assert row["median_us"] == statistics.median(row["samples_us"])
    assert row["mad_us"] == statistics.median(abs(x - row["median_us"]) for x in row["samples_us"])


def test_the_users_name_is_redacted(cpu, monkeypatch):
    monkeypatch.setenv("USER", cpu.json("bench", "pack_binary")["toolchain"]["host_arch"])
    assert cpu.json("bench", "pack_binary")["toolchain"]["host_arch"] == "$USER"


def test_verdicts_and_exit_codes(cpu):
    base_taking(cpu, 1e11)
    assert verdict(cpu, code=0) == "pass"
    assert verdict(cpu, "--samples", 7, code=1) == "insufficient_samples"
    assert verdict(cpu, "--samples", 7, "--min-samples", 7, code=0) == "pass"
    base_taking(cpu, 1e-9)
    assert verdict(cpu, "--samples", 200, code=1) == "fail"
    assert verdict(cpu, "--budget", 1e30, code=0) == "pass"
    assert verdict(cpu, "--floor-us", 1e11, code=0) == "pass"


def test_another_device_is_no_pass(cpu):
    manifest = base_taking(cpu, 1e11)
    manifest["device"]["name"] = "abacus"
    Path("base.json").write_text(json.dumps(manifest))
    assert verdict(cpu, code=1) == "incomparable"


def test_the_base_is_never_overwritten(cpu):
    manifest = base_taking(cpu, 1)
    assert "replace an input" in cpu.refusal("bench", "--against", "base.json", "-o", "./base.json")
    assert json.loads(Path("base.json").read_text()) == manifest


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["no_such_op"], "no_such_op"),
        (["--against", "absent.json"], "absent.json"),
        (["--against", "newer.json"], "newer.json: schema_version is 2"),
        (["--against", "newer.json", "--budget", "nan"], "--budget takes a number"),
        (["--against", "newer.json", "--budget=-1"], "--budget takes a number"),
        (["--budget", "5"], "goes with --against"),
        (["--samples", "0"], "--samples"),
        (["--refresh"], "needs --backend sim"),
        (["--paired", "./absent"], "cannot run ./absent"),
        (["--paired", "./absent", "-o", "out.json"], "takes no --against, -o"),
        (["--worker", "2"], "speaks version 1"),
    ],
)
def test_refusals(cpu, words, cause):
    Path("newer.json").write_text('{"schema_version": 2}')
    assert cause in cpu.refusal("bench", *words)
