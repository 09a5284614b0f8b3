"""Times the N-MNIST network in PyTorch fp32, as myelin_bench_gpu times its rows of the same names.

Usage: MYELIN_DATA=DATA torch_network.py [REGEX]   times the rows that match

As in Sinabs, a layer with weights takes all the ticks at once, and only the neurons loop. It needs
h5py.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import torch
from torch.nn import functional

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import Row, microseconds_per_call, time_rows

TICKS = 300
BATCH = 256
RECORDINGS = (60001, 60002, 60003, 60004)

Weights = dict[str, tuple[torch.Tensor, torch.Tensor]]
Rule = Callable[[torch.Tensor, torch.Tensor], tuple[torch.Tensor, torch.Tensor]]


def sinabs(v: torch.Tensor, current: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    v = v + current
    spikes = v.floor().clamp(min=0)
    return (v - spikes).clamp(min=-1), spikes


def single_spike(v: torch.Tensor, current: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    v = v + current
    fired = v > 1
    return v.masked_fill(fired, 0), fired.float()


def network(weights: Weights, rule: Rule, frames: torch.Tensor) -> torch.Tensor:
    def fire(currents: torch.Tensor) -> torch.Tensor:
        ticks = currents.unflatten(0, (TICKS, -1))
        v = torch.zeros_like(ticks[0])
        trains = []
        for current in ticks:
            v, spikes = rule(v, current)
            trains.append(spikes)
        return torch.cat(trains)

    pool = partial(functional.avg_pool2d, kernel_size=2, divisor_override=1)
    x = fire(functional.conv2d(frames.flatten(0, 1), *weights["0"], stride=2, padding=1))
    x = pool(fire(functional.conv2d(x, *weights["2"], padding=1)))
    x = pool(fire(functional.conv2d(x, *weights["5"], padding=1)))
    x = fire(functional.linear(x.flatten(1), *weights["9"]))
    return fire(functional.linear(x, *weights["11"])).unflatten(0, (TICKS, -1))


def read_weights(folder: Path, device: str) -> Weights:
    with h5py.File(folder / "cnn_sinabs.nir") as file:
        return {
            name: (
                torch.tensor(node["weight"][()], device=device),
                torch.tensor(node["bias"][()], device=device),
            )
            for name, node in file["node/nodes"].items()
            if "weight" in node
        }


def read_frames(folder: Path) -> torch.Tensor:
    frames = np.zeros((TICKS, len(RECORDINGS), 2, 34, 34), np.float32)
    for i, number in enumerate(RECORDINGS):
        events = np.fromfile(folder / f"nmnist_{number}.bin", np.uint8).reshape(-1, 5)
        x, y, high, middle, low = events.astype(int).T
        tick = ((high & 127) << 16 | middle << 8 | low) // 1000
        np.add.at(frames[:, i], tuple(axis[tick < TICKS] for axis in (tick, high >> 7, y, x)), 1)
    return torch.tensor(frames)


def check(folder: Path, rule: str, spikes: torch.Tensor) -> None:
    """cuDNN sums in its own order, which may move a spike."""
    for i, number in enumerate(RECORDINGS):
        due = np.load(folder / f"nmnist_{number}.{rule}_output.npy").sum(0)
        if not np.allclose(spikes[:, i].sum(0).cpu().numpy(), due, rtol=0.05, atol=5):
            sys.exit(f"the peer is wrong at {rule}, on recording {number}")


def time_peer(folder: Path, name: str, rule: Rule) -> float:
    weights = read_weights(folder, "cuda")
    frames = read_frames(folder).cuda().repeat(1, BATCH // len(RECORDINGS), 1, 1, 1)
    check(folder, name, network(weights, rule, frames))
    return float(microseconds_per_call(lambda _: network(weights, rule, frames), 1))


def rows() -> Iterator[Row]:
    if "MYELIN_DATA" not in os.environ:
        sys.exit("SKIPPED: MYELIN_DATA is not set")
    folder = Path(os.environ["MYELIN_DATA"]) / "nir/cnn"
    torch.backends.cudnn.benchmark = True
    for rule in (sinabs, single_spike):
        torch.compiler.reset()
        for way, peer in (("torch", rule), ("torch_compile", torch.compile(rule, dynamic=False))):
            name = f"spiking/nmnist/{BATCH}x{TICKS}/{rule.__name__}/{way}"
            yield name, partial(time_peer, folder, rule.__name__, peer)


if __name__ == "__main__":
    time_rows(__doc__, rows())
