"""Writes the generated workloads in fixtures/spiking, with answers that owe nothing to myelin.

The files are pinned. To change a workload, give it a new version in its name.
"""

import json
import struct
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

TICKS = 48
FOLDER = Path(__file__).parents[2] / "fixtures" / "spiking"


def rounded(exact: Fraction) -> Fraction:
    """The nearest binary32, with ties to even. No value here leaves the normal range."""
    if exact == 0:
        return exact
    unit = Fraction(1)
    while abs(exact) / unit < 2**23:
        unit /= 2
    return round(exact / unit) * unit


def uniforms(state: int) -> Iterator[Fraction]:
    """SplitMix64, as multiples of 2^-24 in [0, 1)."""
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield Fraction((mixed ^ mixed >> 31) >> 40, 2**24)


def integers(dtype: str, shape: list[int], values: list[int]) -> dict[str, object]:
    digits = int(dtype[1:]) // 4
    return {"dtype": dtype, "shape": shape, "bits": " ".join(f"{v:0{digits}X}" for v in values)}


def floats(shape: list[int], values: list[Fraction]) -> dict[str, object]:
    return integers("f32", shape, [int(struct.pack(">f", float(v)).hex(), 16) for v in values])


def workload(size: int, low: Fraction, high: Fraction) -> dict[str, object]:
    """Default LIF neurons behind weights in [low, high), whose inputs fire on 4 ticks in 10."""
    draws = uniforms(size)
    weights = [rounded(low + (high - low) * next(draws)) for _ in range(size * size)]
    fired = [int(next(draws) < Fraction(2, 5)) for _ in range(TICKS * size)]
    decay = rounded(Fraction(85, 100))
    membrane = [Fraction(0)] * size
    resting = [0] * size
    membranes: list[Fraction] = []
    spikes = [0] * TICKS
    for tick in range(TICKS):
        for i in range(size):
            if resting[i] > 0:
                resting[i] -= 1
                continue
            current = Fraction(0)
            for j in range(size):
                current = rounded(current + weights[i * size + j] * fired[tick * size + j])
            membrane[i] = rounded(decay * membrane[i] + current)
            if membrane[i] >= 1:
                spikes[tick] |= 1 << i
                membrane[i], resting[i] = Fraction(0), 2
        membranes += membrane
    return {
        "format": "myelin-replay",
        "version": 1,
        "op": "lif_step_weighted",
        "note": "Every tick of a generated layer, from tests/spiking/make_workloads.py.",
        "arguments": {
            "weights": floats([size, size], weights),
            "input": integers("u8", [TICKS, size], fired),
        },
        "expected": {
            "spikes": integers("u32", [TICKS, 1], spikes),
            "membranes": floats([TICKS, size], membranes),
            "refractory": integers("u32", [size], resting),
        },
    }


def main() -> None:
    for size, low, high in ((16, "-0.2", "0.3"), (1, "0.4", "0.6")):
        replay = workload(size, Fraction(low), Fraction(high))
        path = FOLDER / f"generated-{size}x{size}-v1.replay.json"
        path.write_text(json.dumps(replay, indent=1) + "\n")


if __name__ == "__main__":
    main()
