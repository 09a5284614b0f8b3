"""The forms of input and output, which no backend changes."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import OPS, activations, product, save, ternary_weights, trits


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", "? i1 u1 <i2 >u2 >i4 <u4 >i8 <u8 <f2 >f2 >f4 <f8 >f8 g".split())
def test_any_npy_gives_the_same_product(cpu, dtype, order):
    signed = np.dtype(dtype).kind in "if"
    w, x = (m if signed else np.abs(m) for m in (trits(3, 20), trits(20, 2)))
    save("w.npy", w.astype(dtype, order=order))
    save("x.npy", x.astype(dtype, order=order))
    cpu("ternary", "pack", "w.npy", "-o", "w.safetensors")
    assert np.array_equal(product(cpu, "w.safetensors", "x.npy"), w @ x)


def test_output_forms(cpu):
    inputs = save("w.npy", ternary_weights(3, 40)), save("x.npy", activations(40, 2))
    y = product(cpu, *inputs)
    matmul = ("ternary", "matmul", *inputs)
    for name, separator in {"y.csv": ",", "y.TSV": "\t", "y.txt": " "}.items():
        assert cpu(*matmul, "-o", name).stdout == ""
        assert np.array_equal(np.loadtxt(name, np.float32, delimiter=separator), y)
    assert cpu(*matmul).stdout == Path("y.txt").read_text()

    cpu(*matmul, "--output", "y")
    assert Path("y").read_bytes() == Path("y.npy").read_bytes()

    report = cpu.json(*matmul, "-o", "y.json")
    assert list(report) == ["backend", "weights", "mode", "shape", "output"]
    assert (report["shape"], report["output"]) == ([3, 2], "y.json")
    assert np.array_equal(np.float32(json.loads(Path("y.json").read_text())), y)
    assert np.array_equal(np.float32(cpu.json(*matmul)["outputs"]["y"]), y)


def test_pack_reports_and_list_agrees(cpu):
    save("w.npy", ternary_weights(3, 256))
    report = cpu.json("ternary", "pack", "w.npy", "-o", "w.gguf", "--tensor", "up")
    assert report["bytes"] == Path("w.gguf").stat().st_size
    assert report["weights"]["group_size"] == 256
    assert cpu.json("ternary", "list", "w.gguf") == {
        "tensors": [{"name": "up", "type": "TQ2_0", "shape": [3, 256], "ternary": True}]
    }


def test_pack_says_when_it_changes_weights(cpu):
    def notes(weights, output):
        result = cpu("ternary", "pack", save("w.npy", weights), "-o", output)
        assert result.stdout == ""
        return result.stderr

    assert "changed" not in notes(ternary_weights(3, 256), "w.gguf")
    assert "fp16, which changed them" in notes(trits(3, 256) * 0.1, "w.gguf")
    assert "quantising changed them" in notes(activations(3, 256), "w.safetensors")


def test_run_help(program):
    overview = program("run", "--help").stdout
    for op in OPS:
        assert op in overview
        assert f"{op}: " in program("run", op, "--help").stdout
    assert "  probabilities " in program("run", "routing_top_k", "--help").stdout
    text = program("run", "ternary_gemv", "--help").stdout
    for part in ("f32|i8", "(default: 128)", "chain_skip_zeros", "(default: limbs)"):
        assert part in text


@pytest.mark.parametrize("value", ["[-1,0,1,1]", " [ -1 , 0,\n1.0, 1e1 ] ", "[-5,false,true,0x7F]"])
def test_spellings_of_a_list(cpu, value):
    assert cpu("run", "pack_ternary", f"values={value}").stdout == "words = [82]\n"
