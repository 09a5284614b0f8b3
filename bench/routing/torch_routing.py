"""Times PyTorch's softmax, topk and entropy, as myelin_bench_gpu times its rows of the same names.

Usage: torch_routing.py [REGEX]   times the rows that match, such as routing/4096x1024/
"""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, Row, microseconds_per_call, time_rows

MOST_COPIES = 256
DT = 0.22
ROUTING_ROWS = (
    (4096, 1024, 8),
    (4096, 1024, 2),
    (65536, 8, 2),
    (16384, 64, 8),
    (16384, 256, 8),
    (64, 131072, 50),
)
SOFTMAX_ROWS = ((4096, 1024), (4096, 4096), (512, 32000), (64, 131072), (1, 131072))

Results = tuple[torch.Tensor, ...]
Peer = Callable[[torch.Tensor], Results]


def route(k: int, scores: torch.Tensor) -> Results:
    p = torch.softmax(scores, dim=1)
    chosen, _ = torch.topk(p, k, dim=1)
    return chosen, torch.special.entr(p).sum(dim=1) / math.log(2)


def softmax(x: torch.Tensor) -> Results:
    return (torch.softmax(x, dim=1),)


def dvdt(states: torch.Tensor) -> Results:
    rates = (states[1] - states[0]).abs() * (1 / DT)
    return rates.sum(), rates.max()


def time_peer(name: str, peer: Peer, exact: Peer, shape: tuple[int, int]) -> float:
    values = torch.rand(shape, device="cuda") * 8 - 4
    for result, expected in zip(peer(values), exact(values.double()), strict=True):
        if not torch.allclose(result.double(), expected, rtol=1e-4, atol=1e-7):
            sys.exit(f"the peer is wrong at {name}")
    copies = min(-(-ROTATED_BYTES // (4 * values.numel())), MOST_COPIES)
    inputs = [values.clone() for _ in range(copies)]
    return float(microseconds_per_call(lambda copy: peer(inputs[copy]), copies))


def rows() -> Iterator[Row]:
    peers: list[tuple[str, Peer, tuple[int, int]]] = [
        *((f"routing/{m}x{n}/k{k}", partial(route, k), (m, n)) for m, n, k in ROUTING_ROWS),
        *((f"softmax/{m}x{n}", softmax, (m, n)) for m, n in SOFTMAX_ROWS),
        (f"dvdt/{1 << 24}", dvdt, (2, 1 << 24)),
    ]
    for row, eager, shape in peers:
        torch.compiler.reset()
        for way, peer in (("torch", eager), ("torch_compile", torch.compile(eager, dynamic=False))):
            yield f"{row}/{way}", partial(time_peer, f"{row}/{way}", peer, eager, shape)


if __name__ == "__main__":
    time_rows(__doc__, rows())
