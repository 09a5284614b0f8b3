"""The inputs of a check that are not drawn: pinned edge cases, and parts of a failing input."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from myelin import _evidence
from myelin._values import Values

MOST_TRIMS = 200


@cache
def replays() -> list[tuple[str, str, Values]]:
    files = sorted((Path(__file__).parent / "fixtures").glob("*/*.replay.json"))
    return [
        (file.name.removesuffix(".replay.json"), *_evidence.parse_replay(file.read_text("utf-8")))
        for file in files
    ]


def with_rank(array: Any, rank: int) -> Any:
    """Of three axes, a matrix leaves out the middle one. Others leave out the first ones."""
    if (np.ndim(array), rank) == (2, 3):
        return array[:, None]
    return (
        array if np.ndim(array) >= rank else array.reshape((1,) * (rank - array.ndim) + array.shape)
    )


def edge_cases(op: _evidence.Op) -> Iterator[tuple[str, Values]]:
    """With no fewer axes than drawn inputs have, so that a kernel need take only those."""
    drawn = [op.draw(0, index)[0] for index in range(10)]
    for name, owner, arguments in replays():
        if owner == op.name:
            yield (
                name,
                {
                    key: with_rank(value, min(np.ndim(each[key]) for each in drawn))
                    for key, value in arguments.items()
                },
            )


def parts_of(arguments: Values) -> Iterator[Values]:
    """Each has all the axes of one length cut alike, since those usually belong together."""
    for size in sorted({size for value in arguments.values() for size in np.shape(value)} - {0, 1}):
        for cut in (slice(size // 2), slice(size // 2, None), slice(-1), slice(1, None)):
            yield {
                name: value[
                    tuple(cut if each == size else slice(None) for each in value.shape)
                ].copy()
                if size in np.shape(value)
                else value
                for name, value in arguments.items()
            }


def trimmed(arguments: Values, fails: Callable[[Values], bool]) -> Values:
    parts = parts_of(arguments)
    for _ in range(MOST_TRIMS):
        part = next(parts, None)
        if part is None:
            break
        if fails(part):
            arguments, parts = part, parts_of(part)
    return arguments
