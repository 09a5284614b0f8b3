"""Times PyTorch's transformer ops, as myelin_bench_gpu times its rows of the same names.

Usage: torch_transformer.py [REGEX]   times the rows whose names match, such as ^decode/

Decoding is timed in f16, queries included, and a prefill in f32. Each way of attending is tried on
each SDPA backend, and one that the backend refuses has the time nan.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, Row, microseconds_per_call, time_rows

TOKENS = 4096
MOST_COPIES = 64
# Sequences, tokens, context, heads, kv_heads and head_size.
ATTENTION_ROWS = (
    (16, 1, 4096, 32, 8, 128),
    (1, 1, 4096, 32, 8, 128),
    (8, 1, 512, 9, 3, 64),
    (1, 2048, 2048, 32, 8, 128),
    (1, 2048, 2048, 9, 3, 64),
)
BACKENDS = {
    "flash": SDPBackend.FLASH_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "math": SDPBackend.MATH,
}

Peer = Callable[..., torch.Tensor]
Shape = tuple[int, ...]


def rms_norm(x: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return functional.rms_norm(x, weights.shape, weights, 1e-5)


def softmax(x: torch.Tensor) -> torch.Tensor:
    return functional.softmax(x, dim=-1)


def rope(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    """The tables cost it nothing to make."""
    a, b = x.chunk(2, dim=-1)
    return x * cos + torch.cat((-b, a), dim=-1) * sin


def uniform(shape: Shape, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return (torch.rand(shape, device="cuda") * 2 - 1).to(dtype)


def timed(peer: Peer, arrays: list[torch.Tensor], expected: torch.Tensor, within: float) -> float:
    if not torch.allclose(peer(*arrays).to(expected.dtype), expected, rtol=within, atol=within):
        sys.exit("a peer is wrong")
    copies = min(-(-ROTATED_BYTES // sum(array.nbytes for array in arrays)), MOST_COPIES)
    inputs = [[array.clone() for array in arrays] for _ in range(copies)]
    # The results are kept, so that they too take turns in memory.
    results = []
    return float(microseconds_per_call(lambda copy: results.append(peer(*inputs[copy])), copies))


def time_layer(peer: Peer, exact: Peer, shapes: list[Shape]) -> float:
    arrays = [uniform(shape) for shape in shapes]
    return timed(peer, arrays, exact(*(array.double() for array in arrays)), 1e-5)


def time_attention(row: Shape, backend: SDPBackend, way: str) -> float:
    sequences, tokens, context, heads, kv_heads, size = row
    dtype = torch.float16 if tokens == 1 else torch.float32
    q = uniform((sequences, heads, tokens, size), dtype)
    k, v = (uniform((sequences, kv_heads, context, size), dtype) for _ in range(2))
    attend = partial(functional.scaled_dot_product_attention, is_causal=tokens > 1)
    with sdpa_kernel(SDPBackend.MATH):
        expected = attend(q.float(), k.float(), v.float(), enable_gqa=True)
    if way == "repeated":
        k, v = (array.repeat_interleave(heads // kv_heads, dim=1) for array in (k, v))
    if way == "folded":
        q, expected = (array.reshape(sequences, kv_heads, -1, size) for array in (q, expected))
    with sdpa_kernel(backend), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            peer = partial(attend, enable_gqa=way == "grouped")
            return timed(peer, [q, k, v], expected, 2e-3 if tokens == 1 else 1e-4)
        except RuntimeError as error:
            if "No available kernel" not in str(error) and "No viable backend" not in str(error):
                raise
            return float("nan")


def rows() -> Iterator[Row]:
    count = TOKENS * TOKENS
    table = (TOKENS, 1, 128)
    layers: list[tuple[str, Peer, list[Shape]]] = [
        (f"rms_norm/{TOKENS}x4096", rms_norm, [(TOKENS, 4096), (4096,)]),
        ("rms_norm/32768x576", rms_norm, [(32768, 576), (576,)]),
        (f"softmax/{TOKENS}x4096", softmax, [(TOKENS, 4096)]),
        (f"rope/{TOKENS}x32x128/halves", rope, [(TOKENS, 32, 128), table, table]),
        (f"silu/{count}", functional.silu, [(count,)]),
        (f"add/{count}", torch.add, [(count,), (count,)]),
        (f"mul/{count}", torch.mul, [(count,), (count,)]),
    ]
    for name, eager, shapes in layers:
        torch.compiler.reset()
        for way, peer in (("torch", eager), ("torch_compile", torch.compile(eager, dynamic=False))):
            yield f"{name}/{way}", partial(time_layer, peer, eager, shapes)
    for row in ATTENTION_ROWS:
        decodes = row[1] == 1
        name = "{}/{}x{}of{}/{}over{}x{}".format("decode" if decodes else "prefill", *row)
        # Not every backend takes grouped heads. A decoder can pass a group as so many queries, and
        # a prefill gets its keys and values repeated for free.
        for way in ("grouped", "folded" if decodes else "repeated"):
            for label, backend in BACKENDS.items():
                yield f"{name}/sdpa_{label}_{way}", partial(time_attention, row, backend, way)


if __name__ == "__main__":
    time_rows(__doc__, rows())
