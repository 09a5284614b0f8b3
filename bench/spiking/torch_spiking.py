"""Times the spiking ops' peers, as myelin_bench_gpu times its rows of the same names.

Usage: torch_spiking.py [REGEX]   times the rows that match, such as /recurrent/
"""

import math
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
import triton
import triton.language as tl

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, Row, microseconds_per_call, time_rows

LIF_NEURONS = 1 << 20
LIF_TICKS = 256
RECURRENT_TICKS = 1000


def uniform(middle: float, reach: float, *shape: int) -> torch.Tensor:
    return middle + reach * (2 * torch.rand(shape, device="cuda") - 1)


def copies_of(values: torch.Tensor) -> list[torch.Tensor]:
    return [values.clone() for _ in range(-(-ROTATED_BYTES // (4 * values.numel())))]


@triton.jit
def fused_lif(
    currents: tl.tensor,
    spikes: tl.tensor,
    neurons: tl.constexpr,
    ticks: tl.constexpr,
    block: tl.constexpr,
) -> None:
    own = tl.program_id(0) * block + tl.arange(0, block)
    v = tl.zeros((block,), tl.float32)
    resting = tl.zeros((block,), tl.int32)
    for tick in range(ticks):
        v = tl.where(resting > 0, 0.0, 0.85 * v + tl.load(currents + tick * neurons + own))
        fires = v >= 1.0
        v = tl.where(fires, 0.0, v)
        resting = tl.where(fires, 2, tl.maximum(resting - 1, 0))
        tl.store(spikes + tick * neurons + own, fires.to(tl.int8))


def time_lif() -> float:
    currents = uniform(0, 0.6, LIF_TICKS, LIF_NEURONS)
    spikes = torch.empty_like(currents, dtype=torch.int8)

    def run(block: int, _: int) -> None:
        fused_lif[(LIF_NEURONS // block,)](currents, spikes, LIF_NEURONS, LIF_TICKS, block)

    best = min(microseconds_per_call(partial(run, block), 1) for block in (256, 512, 1024, 2048))
    if not 0.018 < spikes.float().mean() < 0.022:
        sys.exit("the fused LIF peer is wrong: 2% should fire")
    return best


def time_read() -> float:
    """The same bytes, only read: what LIF's share of the bandwidth is a share of."""
    currents = uniform(0, 0.6, LIF_TICKS, LIF_NEURONS)
    return microseconds_per_call(lambda _: currents.sum(), 1)


def time_poisson() -> float:
    rates = copies_of(uniform(0.5, 0.5, 1 << 24))
    return microseconds_per_call(lambda i: torch.rand_like(rates[i]) < rates[i], len(rates))


def time_matvec(neurons: int) -> float:
    """cuBLAS in the faster of the two layouts. The neurons are left out, in the peer's favour."""
    weights = uniform(0, 0.005, neurons, neurons)
    spikes = (torch.rand(neurons, device="cuda") < 0.02).float()
    sums = torch.empty_like(spikes)

    def run(matrix: torch.Tensor, _: int) -> None:
        torch.mv(matrix, spikes, out=sums)

    layouts = (weights, weights.T)
    return RECURRENT_TICKS * min(microseconds_per_call(partial(run, w), 100) for w in layouts)


def stdp(w: torch.Tensor, spikes: torch.Tensor, traces: torch.Tensor) -> None:
    traces.mul_(math.exp(-1 / 20)).add_(spikes)
    (pre, post), (x, y) = spikes, traces
    w.copy_((w + 0.01 * post[:, None] * x - 0.012 * y[:, None] * pre).clamp(0, 2))


def time_stdp() -> float:
    weights = copies_of(uniform(1, 0.5, 4096, 4096))
    spikes = (torch.rand(2, 4096, device="cuda") < 0.02).float()
    traces = uniform(0.5, 0.5, 2, 4096)
    compiled = torch.compile(stdp, dynamic=False)
    compiled(weights[0], spikes, traces.clone())
    stdp(weights[1], spikes, traces.clone())
    if not torch.allclose(weights[0], weights[1]):
        sys.exit("the compiled STDP peer is wrong")
    return microseconds_per_call(lambda i: compiled(weights[i], spikes, traces), len(weights))


def rows() -> Iterator[Row]:
    yield "spiking/poisson/16777216/torch", time_poisson
    yield "spiking/lif/1048576x256/triton", time_lif
    yield "spiking/lif/1048576x256/read", time_read
    yield "spiking/recurrent/4096x1000/cublas", partial(time_matvec, 4096)
    yield "spiking/recurrent/16384x1000/cublas", partial(time_matvec, 16384)
    yield "spiking/stdp/4096x4096/torch_compile", time_stdp


if __name__ == "__main__":
    time_rows(__doc__, rows())
