"""Prints the microseconds that the host spends in the calls of myelin_bench_calls, from Python.

Usage: calls.py [REGEX]   times the rows that match, such as /torch/
"""

import importlib
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import myelin
import numpy as np

SIDE = 8
CALLS = 100
SAMPLES = 21

# A name, what makes one of its arrays from NumPy's, and what waits for its device.
Library = tuple[str, Callable[[Any], Any], Callable[[], None]]


def libraries() -> Iterator[Library]:
    yield "numpy/cpu", np.asarray, lambda: None
    try:
        torch = importlib.import_module("torch")
        yield "torch/cpu", torch.from_numpy, lambda: None
        myelin.Context("cuda")
        yield "torch/cuda", lambda x: torch.from_numpy(x).cuda(), torch.cuda.synchronize
        cupy = importlib.import_module("cupy")
        yield "cupy/cuda", cupy.asarray, cupy.cuda.runtime.deviceSynchronize
    except (ModuleNotFoundError, myelin.Error) as error:
        print(f"SKIPPED: the rest, since {error}")


def microseconds(
    op: Callable[..., object], arguments: list[object], out: object, wait: Callable[[], None]
) -> float:
    samples = []
    for _ in range(SAMPLES):
        wait()
        start = time.perf_counter()
        for _ in range(CALLS):
            op(*arguments, out=out)
        samples.append((time.perf_counter() - start) * 1e6 / CALLS)
    return statistics.median(samples)


def main(pattern: str = "") -> None:
    floats, halves = np.ones((SIDE, SIDE), np.float32), np.ones((1, SIDE, 1, SIDE), np.float16)
    calls = {
        "silu": [floats],
        "routing_top_k": [floats, 2],
        "sort": [floats.ravel()],
        "attention": [floats[None, None], halves, halves.copy(), np.ones(1, np.int32)],
    }
    for library, convert, wait in libraries():
        for name, given in calls.items():
            op = getattr(myelin, name)
            arguments = [each if isinstance(each, int) else convert(each) for each in given]
            for results, out in (("new", None), ("given", op(*arguments))):
                if re.search(pattern, row := f"call/{library}/{name}/{results}"):
                    print(f"{row} {microseconds(op, arguments, out, wait):.2f} us")


if __name__ == "__main__":
    main(*sys.argv[1:])
