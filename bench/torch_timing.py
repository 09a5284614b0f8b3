"""Times a PyTorch call as myelin_bench_gpu times its rows: in a graph, on several copies."""

import statistics
from collections.abc import Callable

import torch

ROTATED_BYTES = 512 << 20
WARM_UPS = 3
SAMPLES = 21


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
