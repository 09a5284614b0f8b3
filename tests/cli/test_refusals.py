"""Bad input exits with 2, names its cause and place, and leaves no output."""

import re
from pathlib import Path

import numpy as np
import pytest
from samples import activations, save, ternary_weights, trits, write_goz1, write_replay

GEMV = "ternary_gemv words=[[1]] scales=[[1]]"


@pytest.fixture
def _inputs():
    save("w.npy", ternary_weights(3, 256))
    save("x.npy", activations(256))
    write_goz1("w.goz1", trits(3, 256))


def folder_content():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.usefixtures("_inputs")
@pytest.mark.parametrize("name", ["w.npy", "w.gguf", "w.safetensors", "w.goz1", "x.npy"])
def test_truncated_files(cpu, name):
    if not Path(name).exists():
        cpu("ternary", "pack", "w.npy", "-o", name)
    whole = Path(name).read_bytes()
    inputs = ("w.npy", name) if name == "x.npy" else (name, "x.npy")
    Path("older.npy").write_text("older")
    # A GGUF file may lose its closing padding, which is under 32 bytes.
    for length in (3, 9, 30, len(whole) // 2, len(whole) - 32):
        Path(name).write_bytes(whole[:length])
        before = folder_content()
        for output in ("new.npy", "older.npy"):
            message = cpu.refusal("ternary", "matmul", *inputs, "-o", output)
            assert re.match(rf"myelin: {name}: \S.* at byte \d+: ", message)
        assert folder_content() == before


@pytest.mark.usefixtures("_inputs")
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("matmul none.gguf x.npy", "none.gguf: cannot read it"),
        ("matmul w.npy w.npy", "need [256] or [256, N]; transpose it"),
        ("matmul x.npy x.npy", "must be a matrix [M, K]"),
        ("matmul w.goz1 x.npy --tensor v", "'v'"),
        ("matmul w.goz1 x.npy --group-size 4", "its own groups"),
        ("matmul w.npy x.npy -o ./x.npy", "would replace an input"),
        ("matmul w.npy x.npy -o y.npz", "not as .npz"),
        ("matmul w.npy x.npy -o none/y.npy", "none/y.npy: cannot write it"),
        ("pack w.npy -o w.bin", ".safetensors or .gguf"),
        ("pack w.npy -o w.safetensors --group-size 0", "--group-size takes a whole number from 1"),
        ("pack w.npy -o w.gguf --group-size 64", "256"),
    ],
)
def test_ternary(cpu, words, message):
    before = folder_content()
    assert message in cpu.refusal("ternary", *words.split())
    assert folder_content() == before


def test_a_weight_that_is_not_finite(cpu):
    save("w.npy", [[1, 0, 1], [1, 0, np.inf]])
    assert "weight [1, 2] is inf" in cpu.refusal("ternary", "pack", "w.npy", "-o", "w.safetensors")


@pytest.mark.parametrize(("size", "inner"), [(2**20, 0), (2**13, 0), (2**20, 1)])
def test_small_files_cannot_ask_for_a_huge_result(cpu, size, inner):
    save("w.npy", np.zeros((size, inner), np.int8))
    save("x.npy", np.zeros((inner, size), np.int8))
    limit = f"[{size}, {size}] passes the limit"
    assert limit in cpu.refusal("ternary", "matmul", "w.npy", "x.npy", "-o", "y.npy")
    if inner == 0:
        assert limit in cpu.refusal("run", "ternary_gemm", "words=w.npy", "scales=w.npy", "x=x.npy")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("pack", "no op 'pack'; the ops are pack_binary"),
        ("pack_binary", "values is missing"),
        ("pack_binary [1]", "is not NAME=VALUE"),
        ("pack_binary value=1", "no argument 'value'; it takes values"),
        ("pack_binary values=1 values=0", "values is given twice"),
        ("pack_binary values=none.npy", "none.npy: cannot read it"),
        ("pack_binary values=[1] --dtype f32", "no argument of type f32"),
        ("pack_binary values=[0,-1]", "values: at character 4: '-1' is not a value of type u8"),
        ("pack_ternary values=[0,1,128]", "at character 6: '128' is not a value of type i8"),
        ("pack_ternary values=[0.5]", "at character 2: '0.5'"),
        ("pack_ternary values=0x-5", "'0x-5'"),
        ("pack_ternary values=[[1,0],[1]]", "at character 11: this row has 1 elements"),
        ("pack_ternary values=[[1],0]", "at character 6: expected a list"),
        ("pack_ternary values=[1,", "at character 4: expected a number"),
        ("pack_ternary values=[1]]", "at character 4: there is more"),
        ("unpack_ternary words=[1] count=17", "must have [2]"),
        (f"{GEMV} x=[1e39]", "x: at character 2: '1e39' is not a value of type f32"),
        (f"{GEMV} x=[1] mode=fast", "mode must be one of limbs"),
        (f"{GEMV} x=[1] group_size=0", "group_size"),
    ],
)
def test_run(cpu, words, message):
    assert message in cpu.refusal("run", *words.split(), "-o", "out")
    assert not Path("out").exists()


def test_run_with_files(cpu):
    save("values.npy", [0, 1, 300])
    assert re.search(r"values.npy.*\b2\b", cpu.refusal("run", "pack_ternary", "values=values.npy"))
    words = ("run", "unpack_ternary", "words=values.npy", "count=48", "-o", ".")
    assert "would replace an input" in cpu.refusal(*words)
    assert np.load("values.npy").tolist() == [0, 1, 300]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing", "'nothing'"),
        ("--cases 0", "--cases takes a whole number from 1"),
        ("--seed=-1", "--seed takes a whole number"),
        ("--seed 18446744073709551616", "--seed takes a whole number"),
        ("--replay none.json", "none.json: cannot read it"),
        ("--replay .", "no *.replay.json file"),
        ("--replay a.json --seed 1", "--replay takes no op"),
        ("--replay a.json --junit a.json", "would replace an input"),
        ("--junit nowhere/r.xml", "nowhere/r.xml"),
    ],
)
def test_verify(cpu, words, message):
    write_replay("a.json")
    assert message in cpu.refusal("verify", *words.split())


def values(shape, bits):
    return {"arguments": {"values": {"dtype": "i8", "shape": shape, "bits": bits}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "other"}, "not a replay file"),
        ({"version": 2}, "version 1, not 2"),
        ({"op": "nothing"}, "no op 'nothing'"),
        ({"arguments": {}}, "values is missing"),
        (values([4], "00*3"), 'arguments.values: "bits" has 3 elements, not 4'),
        (values([2], "00 1FF"), 'element 1 of "bits"'),
        (values([2**40], f"00*{2**40}"), "limit"),
    ],
)
def test_malformed_replays(cpu, changes, message):
    refusal = cpu.refusal("verify", "--replay", write_replay("a.json", **changes))
    assert refusal.startswith("myelin: a.json: ")
    assert message in refusal


def test_a_replay_that_is_not_json(cpu):
    Path("a.json").write_text('{"format":\n')
    assert re.search("a.json: not JSON.*line 2", cpu.refusal("verify", "--replay", "a.json"))
