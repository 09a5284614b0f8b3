"""What `myelin check` finds on a GPU and on the simulator alike."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

PACK = ("--op", "pack_binary", "--cases", 12)
CHAIN = ("--op", "ternary_gemv", "mode=chain", "x=f32", "--cases", 12)
# Sums in double, and overflows where a float would, as the spec demands.
WIDE_STEP = """__device__ double step(double weight, double x, double total) {
  total += SLIP * weight * x;
  const float narrow = total;
  return narrow - narrow == 0 ? total : narrow;
}
"""


def test_the_example_has_the_oracles_bits(check, example):
    report = check.json(example, *CHAIN)
    assert (report["passed"], report["results"][0]["cases"]) == (1, 12)
    assert report["backend"] == check.backend
    assert report["kernel"]["declined"] == {}


def test_other_bits_pass_by_the_bound_and_wrong_sums_do_not(check, example):
    source = example.read_text().replace("float total", "double total")
    Path("wide.cu").write_text(WIDE_STEP + source.replace("fmaf(", "step("))
    right = "--nvcc-flag=-DSLIP=1.0"
    wrong = "--nvcc-flag=-DSLIP=1.00001"
    assert "y: first difference" in check(right, "wide.cu", *CHAIN, code=1).stdout
    assert check.json(right, "wide.cu", *CHAIN, "--bound")["kernel"]["held_to"] == "bound"
    assert "outside the spec" in check(wrong, "wide.cu", *CHAIN, "--bound", code=1).stdout


def test_wrong_bits_shrink_to_a_file_that_the_printed_command_replays(check, packer):
    source = Path("my kernels, $(exit)/it's.cu")
    source.parent.mkdir()
    shutil.copy(packer, source)
    Path("my temp").mkdir()
    env = {"FAULT": "wrong_bit", "TMPDIR": str(Path("my temp").resolve())}
    report = check(source, *PACK, code=1, **env).stdout
    difference = "index 1: expected 0 (0x00000000), got 32 (0x00000020)"
    assert "shrunken: values=u8[38]" in report
    assert difference in report
    assert list(Path("my temp").iterdir()) == []

    command = report.split("replay:", 1)[1].splitlines()[0]
    env["PATH"] = f"{check.program.parent}:{os.environ['PATH']}"
    again = subprocess.run(
        command, shell=True, env=os.environ | env, capture_output=True, text=True
    )
    assert again.returncode == 1
    assert difference in again.stdout
    assert check.json(source, "--op", "pack_binary", "--replay", ".")["passed"] == 1


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("changed_input", ["the input values was changed"]),
        ("assertion", ["assert", "shrunken: values=u8[1]"]),
        ("crash", ["host code crashed (Segmentation fault)", "shrunken: values=u8[6]"]),
        ("exit", ["ended the process with exit code 0"]),
        ("wrong_type", ["values is u8 in this input, not f32"]),
        ("bad_launch", ["replay:"]),
        ("decline_all", ["declined every input", "12 declined: not today"]),
    ],
)
def test_a_fault_fails(check, packer, fault, expected):
    report = check(packer, *PACK, code=1, FAULT=fault).stdout
    for text in [*expected, "0 passed, 1 failed"]:
        assert text in report


def test_empty_inputs_alone_are_no_pass(check, packer):
    words = ("--op", "pack_binary", "--cases", 100)
    report = check(packer, *words, code=1, FAULT="decline_work").stdout
    assert "only inputs whose results are empty" in report


def test_declined_inputs_are_counted(check, packer):
    report = check.json(packer, *PACK, "--junit", "out.xml", FAULT="picky")
    declined = report["kernel"]["declined"]["an odd <length>"]
    assert 0 < declined < 12
    assert report["results"][0]["cases"] == 12 - declined
    assert report["kernel"]["aligned_only"] > 0
    assert f"{declined} declined: an odd <length>" in "".join(
        ElementTree.parse("out.xml").getroot().itertext()
    )


def test_every_template_compiles_and_the_empty_body_fails(check):
    names = check.refusal("--template", "--op", "nothing").split(" are ")[1].strip().split(", ")
    assert "ternary_quantize" in names
    # One file holds them all, since nvcc is slow. The last keeps the entry point's name.
    texts = [check("--template", "--op", name).stdout for name in names]
    others = [text.replace("myelin_kernel(", f"unused_{i}(") for i, text in enumerate(texts[:-1])]
    Path("empty.cu").write_text("".join(others) + texts[-1])
    result = check("empty.cu", "--op", names[-1], "--nvcc-flag", "-Werror=all-warnings", code=1)
    assert "first difference" in result.stdout
