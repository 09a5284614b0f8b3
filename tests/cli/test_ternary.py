"""`myelin ternary` on generated files, on the backend under test."""

from pathlib import Path

import numpy as np
import pytest
from samples import activations, assert_product, product, save, ternary_weights, trits, write_goz1

MODES = ["limbs", "chain", "chain_skip_zeros"]


@pytest.mark.parametrize(
    ("name", "columns", "group"),
    [("w.gguf", 512, 256), ("w.safetensors", 512, 128), ("w.safetensors", 131, 50)],
)
def test_pack_then_matmul(myelin, cpu, name, columns, group):
    w, x = ternary_weights(19, columns, group), activations(columns, 3)
    save("w.npy", np.asfortranarray(w, ">f8"))
    myelin("ternary", "pack", "w.npy", "-o", name, "--group-size", group)
    cpu("ternary", "pack", "w.npy", "-o", f"cpu.{name}", "--group-size", group)
    assert Path(name).read_bytes() == Path(f"cpu.{name}").read_bytes()

    y = product(myelin, name, save("x.npy", x))
    assert_product(y, w, x)
    assert y.tobytes() == product(cpu, "w.npy", "x.npy", "--group-size", group).tobytes()


def test_gguf_has_the_key_that_a_quantised_tensor_requires(cpu):
    cpu("ternary", "pack", save("w.npy", ternary_weights(1, 256, 256)), "-o", "w.gguf")
    entry = b"general.quantization_version" + np.uint32([4, 2]).tobytes()
    assert entry in Path("w.gguf").read_bytes()


@pytest.mark.parametrize(("version", "scale"), [(1, 1), (2, 0.5), (3, 0.5)])
def test_goz1(myelin, version, scale):
    w, x = trits(5, 37), activations(37)
    inputs = write_goz1("w.goz1", w, version, 0.5), save("x.npy", x)
    report = myelin.json("ternary", "matmul", *inputs, "-o", "y.npy")
    assert report["weights"]["scale"] == ("absent" if version == 1 else "multiply")
    assert_product(np.load("y.npy"), w * scale, x)


@pytest.mark.parametrize("mode", MODES)
def test_a_column_has_the_same_bits_alone_and_in_a_batch(myelin, cpu, mode):
    w, x = ternary_weights(33, 700), activations(700, 21)
    inputs = save("w.npy", w), save("x.npy", x), "--mode", mode
    y = product(myelin, *inputs)
    assert_product(y, w, x)
    assert y.tobytes() == product(cpu, *inputs).tobytes()
    alone = product(myelin, "w.npy", save("column.npy", x[:, 20]), "--mode", mode)
    assert alone.tobytes() == y[:, 20].tobytes()


def test_only_chain_skip_zeros_hides_an_infinity(myelin):
    inputs = save("w.npy", [[1, 0]]), save("x.npy", [3, np.inf])
    printed = [myelin("ternary", "matmul", *inputs, "--mode", mode).stdout for mode in MODES]
    assert printed == ["nan\n", "nan\n", "3.0\n"]


def test_int8_activations_are_exact(myelin):
    w = trits(7, 300)
    x = np.random.default_rng(4).integers(-128, 128, (300, 3)).astype(np.int8)
    assert np.array_equal(product(myelin, save("w.npy", w), save("x.npy", x)), w.astype(int) @ x)


@pytest.mark.parametrize(
    ("w_shape", "x_shape"), [((0, 5), (5,)), ((3, 0), (0,)), ((3, 0), (0, 2)), ((3, 5), (5, 0))]
)
def test_empty_shapes(myelin, w_shape, x_shape):
    w, x = np.ones(w_shape), np.ones(x_shape)
    myelin("ternary", "pack", save("w.npy", w), "-o", "w.safetensors")
    assert np.array_equal(product(myelin, "w.safetensors", save("x.npy", x)), w @ x)
