"""Times a PyTorch call as myelin_bench_gpu times its rows: in a graph, on several copies."""

import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterable

import torch

ROTATED_BYTES = 512 << 20
WARM_UPS = 3
FEWEST_SAMPLES = 5
SAMPLES = 21

# A name, and what measures it in microseconds.
Row = tuple[str, Callable[[], float]]


def microseconds_per_call(call: Callable[[int], object], copies: int) -> float:
    call(0)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for copy in range(copies):
            call(copy)
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    deadline = time.monotonic() + float(os.environ.get("MYELIN_BENCH_SECONDS", "inf"))

    def sample() -> float:
        # The first replay keeps the device busy while the host queues the timed one.
        graph.replay()
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop) * 1e3 / copies)

    for _ in range(WARM_UPS):
        sample()
        if time.monotonic() > deadline:
            break
    samples: list[float] = []
    while len(samples) < (SAMPLES if time.monotonic() < deadline else FEWEST_SAMPLES):
        samples.append(sample())
    return statistics.median(samples)


def time_rows(usage: str | None, rows: Iterable[Row]) -> None:
    """Prints the rows whose names hold a match of the command's one argument, or else all."""
    pattern, *rest = sys.argv[1:] or [""]
    if rest or pattern.startswith("-"):
        sys.exit(usage)
    if not torch.cuda.is_available():
        sys.exit("SKIPPED: PyTorch sees no GPU")
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.manual_seed(1)
    for name, measure in rows:
        if re.search(pattern, name):
            print(f"{name} {measure():.2f} us", flush=True)
