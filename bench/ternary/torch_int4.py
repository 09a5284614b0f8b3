"""Times PyTorch's int4 weight-only product on ternary weights, as myelin_bench_gpu times its rows.

Usage: torch_int4.py [REGEX]   times the rows that match, such as x4096x16/
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, Row, microseconds_per_call, time_rows

GROUP_SIZE = 128
ZERO_CODE = 8
INNER_TILES = 8
BATCHES = {14336: (1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048), 4096: (16, 128, 2048)}


def time_product(rows: int, columns: int, batch: int) -> float:
    trits = torch.randint(-1, 2, (rows, columns), device="cuda")
    scales = torch.rand(rows, columns // GROUP_SIZE, device="cuda").bfloat16()
    x = (torch.rand(batch, columns, device="cuda") * 2 - 1).bfloat16()
    codes = (trits + ZERO_CODE).to(torch.uint8)
    packed = torch.ops.aten._convert_weight_to_int4pack(
        codes[:, ::2] << 4 | codes[:, 1::2], INNER_TILES
    )
    scales_and_zeros = torch.stack([scales.T, torch.zeros_like(scales.T)], dim=2).contiguous()
    # From 128 columns on it reads each weight so often that where it comes from does not matter.
    copies = 2 if batch >= 128 else -(-ROTATED_BYTES // (rows * columns // 2))
    weights = [(packed.clone(), scales_and_zeros.clone()) for _ in range(copies)]

    def product(copy: int) -> torch.Tensor:
        words, factors = weights[copy]
        return torch.ops.aten._weight_int4pack_mm(x, words, GROUP_SIZE, factors)

    expected = x.float() @ (trits * scales.float().repeat_interleave(GROUP_SIZE, dim=1)).T
    error = float((product(0).float() - expected).norm() / expected.norm())
    if not error < 1e-2:
        sys.exit(f"the peer's relative error is {error} at {rows}x{columns}x{batch}")
    return microseconds_per_call(product, copies)


def rows() -> Iterator[Row]:
    for m, batches in BATCHES.items():
        for batch in batches:
            yield f"gemm/{m}x4096x{batch}/torch_int4", partial(time_product, m, 4096, batch)


if __name__ == "__main__":
    time_rows(__doc__, rows())
