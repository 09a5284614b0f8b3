"""`myelin ternary matmul` on weight files that other programs wrote, in MYELIN_DATA."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import assert_product, product

MATRICES = ["trained", "wide", "blocks"]
SCALE = 0.125


@pytest.fixture
def check(myelin, cpu, data):
    """Holds the products with a matrix's x and xmat to their answers, and to the CPU's bytes."""

    def run(weights, matrix, *options, scale=None):
        for suffix in ("", "mat"):
            x = data / f"{matrix}.x{suffix}.npy"
            y = product(myelin, weights, x, *options)
            if scale is None:
                w = np.load(data / f"{matrix}.w.npy")
                answer = np.load(data / f"{matrix}.y{suffix}.npy")
            else:
                w = np.load(data / f"{matrix}.trits.npy") * scale
                answer = None if suffix else np.load(data / f"{matrix}.y_unscaled.npy") * scale
            assert_product(y, w, np.load(x), answer)
            assert y.tobytes() == product(cpu, weights, x, *options).tobytes()

    return run


@pytest.mark.parametrize("mode", ["limbs", "chain"])
@pytest.mark.parametrize("kind", ["tq1_0", "tq2_0"])
@pytest.mark.parametrize("matrix", MATRICES)
def test_gguf(check, data, matrix, kind, mode):
    check(data / "ternary.gguf", matrix, "--tensor", f"{matrix}.{kind}.weight", "--mode", mode)


@pytest.mark.parametrize("output", ["w.gguf", "w.safetensors"])
@pytest.mark.parametrize("matrix", MATRICES)
def test_dense_weights_packed(myelin, check, data, matrix, output):
    myelin("ternary", "pack", data / f"{matrix}.w.npy", "-o", output)
    check(output, matrix)


def test_i2_s(check, data):
    check(data / "i2_s.gguf", "trained", scale=SCALE)


@pytest.mark.parametrize(
    ("rule", "linear_class", "scale"),
    [("multiply", "autobitlinear", SCALE), ("divide", "bitlinear", 1 / SCALE)],
)
def test_bitnet(myelin, check, data, rule, linear_class, scale):
    Path("model").mkdir()
    weights = shutil.copy(data / "hf_packed.safetensors", "model")
    refusal = myelin.refusal("ternary", "matmul", weights, data / "trained.x.npy")
    assert "--scale" in refusal
    assert "config.json" in refusal
    check(weights, "trained", "--scale", rule, scale=scale)

    config = {"quantization_config": {"quant_method": "bitnet", "linear_class": linear_class}}
    Path("model/config.json").write_text(json.dumps(config))
    check(weights, "trained", scale=scale)


def test_a_file_of_several_tensors_needs_a_name(cpu, data):
    tensors = cpu.json("ternary", "list", data / "ternary.gguf")["tensors"]
    names = {tensor["name"] for tensor in tensors if tensor["ternary"]}
    assert names == {f"{m}.{kind}.weight" for m in MATRICES for kind in ("tq1_0", "tq2_0")}
    refusal = cpu.refusal("ternary", "matmul", data / "ternary.gguf", data / "wide.x.npy")
    assert "--tensor" in refusal
    assert "wide.tq2_0.weight" in refusal
