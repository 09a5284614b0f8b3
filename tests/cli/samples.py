"""Inputs for the tests, made without the program."""

import json
import struct
from pathlib import Path

import numpy as np

OPS = (
    "pack_binary unpack_binary pack_ternary unpack_ternary ternary_quantize ternary_gemv "
    "ternary_gemm"
).split()


def save(name, array):
    np.save(name, array)
    return name


def trits(rows, columns):
    return np.random.default_rng(1).integers(-1, 2, (rows, columns)).astype(np.int8)


def ternary_weights(rows, columns, group=256):
    """Every format holds these exactly."""
    scales = np.random.default_rng(2).integers(1, 64, (rows, -(-columns // group))) / 16
    return (trits(rows, columns) * scales.repeat(group, axis=1)[:, :columns]).astype(np.float32)


def activations(*shape):
    return np.random.default_rng(3).standard_normal(shape).astype(np.float32)


def product(program, weights, x, *options):
    program("ternary", "matmul", weights, x, "-o", "y.npy", *options)
    return np.load("y.npy")


def assert_product(y, weights, x, answer=None):
    """Each element is within 1e-6 of the sum of its terms' magnitudes."""
    weights, x = weights.astype(np.float64), x.astype(np.float64)
    answer = weights @ x if answer is None else answer
    assert (y.dtype, y.shape) == (np.float32, answer.shape)
    assert np.all(np.abs(y - answer) <= 1e-6 * (np.abs(weights) @ np.abs(x)))


def write_goz1(name, matrix, version=3, scale=0.5):
    head = b"GOZ1" + struct.pack("<IQQQ", version, 1, 0, 1) + b"w"
    head += struct.pack("<IQQIQ", 2, *matrix.shape, 1, 0)
    if version > 1:
        head += struct.pack("<f", scale) + bytes(8 * (version - 2)) + struct.pack("<I", 0x5CA1E021)
    codes = np.append(matrix.ravel() % 3, [0] * (-matrix.size % 4)).astype(int).reshape(-1, 4)
    payload = (codes @ [1, 4, 16, 64]).astype(np.uint8).tobytes()
    Path(name).write_bytes(b"".join(part + bytes(-len(part) % 32) for part in (head, payload)))
    return name


def write_replay(name, word=0x52, **changes):
    """pack_ternary of (-1, 0, 1, 1), with `word` as its pinned result."""
    replay = {
        "format": "myelin-replay",
        "version": 1,
        "op": "pack_ternary",
        "arguments": {"values": {"dtype": "i8", "shape": [4], "bits": "FF 00 01*2"}},
        "expected": {"words": {"dtype": "u32", "shape": [1], "bits": f"{word:08X}"}},
    }
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(replay | changes))
    return name
