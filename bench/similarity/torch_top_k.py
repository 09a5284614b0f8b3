"""Times PyTorch's matmul and topk on a million unit keys, as myelin_bench_gpu times its rows.

Usage: torch_top_k.py [PART]   times the rows whose names hold PART, such as gaussian/d128/q64/
"""

import itertools
import sys
from pathlib import Path
from typing import NamedTuple

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, microseconds_per_call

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


def time_rows(distribution: Distribution, dim: int, part: str) -> None:
    torch.manual_seed(1)
    centres = torch.randn(distribution.centres, dim, device="cuda")
    keys = around(centres, distribution.key_noise, KEYS)
    queries = around(centres, distribution.query_noise, max(distribution.query_counts))
    for count, k, precision in itertools.product(distribution.query_counts, (10, 100), PRECISIONS):
        name = f"top_k/{distribution.name}/d{dim}/q{count}/k{k}/torch_{precision}"
        if part in name:
            print(f"{name} {time_search(queries[:count], keys, k, precision):.1f} us", flush=True)


def main() -> None:
    part, *rest = sys.argv[1:] or [""]
    if rest or part.startswith("-"):
        sys.exit(__doc__)
    if not torch.cuda.is_available():
        sys.exit("SKIPPED: PyTorch sees no GPU")
    torch.backends.cuda.matmul.allow_tf32 = False
    for dim, distribution in itertools.product((128, 768), DISTRIBUTIONS):
        time_rows(distribution, dim, part)


if __name__ == "__main__":
    main()
