"""What only the simulator can find, and how a kernel reaches it."""

import os

import pytest


@pytest.mark.parametrize(
    ("fault", "kind", "marker"),
    [
        ("race", "race", "race"),
        ("assertion", "assertion", "assert"),
        ("side_stream", "race", "side"),
        ("stray_write", "bounds", "stray"),
        ("unwritten_scratch", "uninitialised", "result"),
    ],
)
def test_a_report_names_the_line(check, packer, fault, kind, marker):
    lines = packer.read_text().splitlines()
    number = next(i for i, line in enumerate(lines, 1) if line.endswith(f"// line: {marker}"))
    result = check.json(packer, "--op", "pack_binary", "--cases", 12, code=1, FAULT=fault)
    shrunken = result["results"][0]["report"].split("shrunken:")[1]
    assert "values=u8[1]" in shrunken
    assert kind in shrunken
    assert f"pack_binary.cu:{number}" in shrunken
    assert "<path>" not in shrunken


def test_a_call_that_is_not_modelled_is_no_pass(check, packer):
    report = check(packer, "--op", "pack_binary", code=1, FAULT="unmodelled").stdout
    assert "does not model cudaFreeArray" in report


def test_a_real_runtime_in_the_process_gets_none_of_the_calls(check, packer):
    words = ("--op", "pack_binary", "--cases", 5)
    env = {"LD_PRELOAD": os.environ["MYELIN_CUDART"], "ASAN_OPTIONS": "verify_asan_link_order=0"}
    result = check(packer, *words, **env)
    assert "1 passed" in result.stdout
    assert "cannot be preloaded" not in result.stderr
