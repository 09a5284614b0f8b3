"""Bad input exits 2, and a machine that cannot build kernels exits 3."""

from pathlib import Path

import pytest

REPLAY = """{"format": "myelin-replay", "version": 1, "op": "pack_binary",
"arguments": {"values": {"dtype": "u8", "shape": [1], "bits": "01"}}}"""


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("k.cu", "--op is required"),
        ("--op ternary_gemv", "name a .cu file"),
        ("missing.cu --op ternary_gemv", "missing.cu"),
        ("k.cu --op ternary_gemv --backend cpu", "not on cpu"),
        ("k.cu --op ternary_gemv chain", "'chain' is not NAME=VALUE"),
        ("k.cu --op ternary_gemv mode=fast", "mode: 'fast' is not one of: limbs, chain"),
        ("k.cu --op ternary_gemv x=u8", "x: 'u8' is not one of: f32, i8"),
        ("k.cu --op ternary_gemv x=i8 x=f32", "x is given twice"),
        ("k.cu --op ternary_gemv group_size=big", "group_size: "),
        ("k.cu --op ternary_gemv --cases 0", "--cases"),
        ("k.cu --op ternary_gemv --junit k.cu", "would replace an input"),
        ("k.cu --op ternary_gemv --replay a.replay.json", "no input for ternary_gemv"),
        ("k.cu --op pack_binary --replay a.replay.json --seed 1", "takes no --seed"),
    ],
)
def test_usage(check, words, expected):
    Path("k.cu").write_text("// never built\n")
    Path("a.replay.json").write_text(REPLAY)
    assert expected in check.refusal(*words.split())


def test_a_compile_error_shows_nvccs_message(check):
    Path("my kernel.cu").write_bytes(b"\xef\xbb\xbf// saved on Windows\r\nint x = nonsense;")
    message = check.refusal("my kernel.cu", "--op", "pack_binary")
    assert 'my kernel.cu(2): error: identifier "nonsense" is undefined' in message


def test_a_file_without_the_entry_point(check):
    Path("k.cu").write_text("__global__ void kernel() {}\n")
    assert "does not define myelin_kernel" in check.refusal("k.cu", "--op", "pack_binary")


def test_a_pin_that_no_drawn_input_has(check, packer):
    message = check.refusal(packer, "--op", "unpack_binary", "count=123456789")
    assert "has count=123456789" in message


def test_no_nvcc_works(check, packer):
    env = {"NVCC_PREPEND_FLAGS": "--no-such-option", "CUDACXX": "no-such-nvcc"}
    message = check.refusal(packer, "--op", "pack_binary", code=3, **env)
    assert "passing over CUDACXX" in message
    assert "there is no working nvcc" in message
