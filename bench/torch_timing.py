"""Times a PyTorch call as myelin_bench_gpu times its rows: in a graph, on several copies."""

import re
import statistics
import sys
from collections.abc import Callable, Iterable

import torch

ROTATED_BYTES = 512 << 20
WARM_UPS = 3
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
    samples: list[float] = []
    for _ in range(WARM_UPS + SAMPLES):
        # The first replay keeps the device busy while the host queues the timed one.
        graph.replay()
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop) * 1e3 / copies)
    return statistics.median(samples[WARM_UPS:])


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
            print(f"{name} {measure():.1f} us", flush=True)
