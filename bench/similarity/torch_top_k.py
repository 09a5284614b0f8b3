"""Times PyTorch's matmul and topk on a million unit keys, as myelin_bench_gpu times its rows.

Usage: torch_top_k.py [REGEX]   times the rows that match, such as gaussian/d128/q64/
"""

import itertools
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, Row, microseconds_per_call, time_rows

KEYS = 1_000_000
CHECKED_QUERIES = 8


class Distribution(NamedTuple):
    """As in vectors.hpp: one of so many Gaussian centres, plus Gaussian noise."""

    name: str
    centres: int
    key_noise: float
    query_noise: float
    query_counts: tuple[int, ...] = (1, 64, 1024)


DISTRIBUTIONS = (
    Distribution("gaussian", 0, 1, 1),
    Distribution("clustered", 1000, 1 / 3, 1 / 3),
    Distribution("shared_mean", 1, 1 / 3, 1 / 3),
    Distribution("all_equal", 1, 0, 1, (64,)),
)
# Each type, and how far its scores may lie from those of float64.
PRECISIONS = {"fp32": (torch.float32, 1e-5), "bf16": (torch.bfloat16, 2e-2)}


def around(centres: torch.Tensor, noise: float, count: int) -> torch.Tensor:
    vectors = noise * torch.randn(count, centres.shape[1], device="cuda")
    if len(centres) > 0:
        vectors += centres[torch.randint(len(centres), (count,), device="cuda")]
    return vectors


def unit(vectors: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize(vectors, dim=1)


def time_search(queries: torch.Tensor, keys: torch.Tensor, k: int, precision: str) -> float:
    dtype, tolerance = PRECISIONS[precision]
    unit_keys = unit(keys).to(dtype)
    copies = max(2, -(-ROTATED_BYTES // unit_keys.nbytes))
    rotated = [unit_keys.clone() for _ in range(copies)]

    def search(copy: int) -> torch.Tensor:
        return (unit(queries).to(dtype) @ rotated[copy].T).topk(k).values

    exact = unit(queries[:CHECKED_QUERIES].double()) @ unit(keys.double()).T
    error = float((search(0)[:CHECKED_QUERIES] - exact.topk(k).values).abs().max())
    if not error < tolerance:
        sys.exit(f"the peer's {precision} scores are off by {error}")
    return microseconds_per_call(search, copies)


def rows() -> Iterator[Row]:
    for dim, data in itertools.product((128, 768), DISTRIBUTIONS):
        centres = torch.randn(data.centres, dim, device="cuda")
        keys = around(centres, data.key_noise, KEYS)
        queries = around(centres, data.query_noise, max(data.query_counts))
        for count, k, precision in itertools.product(data.query_counts, (10, 100), PRECISIONS):
            name = f"top_k/{data.name}/d{dim}/q{count}/k{k}/torch_{precision}"
            yield name, partial(time_search, queries[:count], keys, k, precision)


if __name__ == "__main__":
    time_rows(__doc__, rows())
