"""Builds a network in snnTorch, exports it as NIR, and runs it in both."""

import tempfile
from pathlib import Path
from typing import Any

import myelin
import nir
import snntorch
import torch
from snntorch.export_nir import export_to_nir

INPUTS, HIDDEN, OUTPUTS = 64, 96, 10
TICKS, BATCH = 200, 8

# A NIR graph does not say how its neurons reset. This is myelin's rule for each of snnTorch's.
RULES = {"zero": "value", "subtract": "snntorch"}


def build(reset: str) -> torch.nn.Module:
    torch.manual_seed(0)

    def neurons(count: int) -> dict[str, Any]:
        return {
            "beta": torch.empty(count).uniform_(0.7, 0.95),
            "threshold": torch.empty(count).uniform_(0.4, 0.8),
            "reset_mechanism": reset,
            # myelin has no rule for a subtraction that comes a tick late.
            "reset_delay": reset == "zero",
            "init_hidden": True,
        }

    return torch.nn.Sequential(
        torch.nn.Linear(INPUTS, HIDDEN),
        snntorch.Leaky(**neurons(HIDDEN)),
        torch.nn.Linear(HIDDEN, OUTPUTS),
        snntorch.Leaky(**neurons(OUTPUTS)),
    )


@torch.no_grad()
def spikes_of_both(reset: str, rule: str) -> tuple[torch.Tensor, torch.Tensor]:
    network = build(reset)
    inputs = (torch.rand(TICKS, BATCH, INPUTS) < 0.3).float()
    theirs = torch.stack([network(tick) for tick in inputs])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "network.nir"
        nir.write(file, export_to_nir(build(reset), inputs[0, 0]))
        return theirs, myelin.Network(file, batch=BATCH, rule=rule).run(inputs)


def main() -> None:
    for reset, rule in RULES.items():
        theirs, ours = spikes_of_both(reset, rule)
        differ = (theirs != ours).sum()
        print(f"reset {reset}: snnTorch has {theirs.sum():.0f} spikes, and {differ} places differ")


if __name__ == "__main__":
    main()
