"""Arrays on a GPU: streams, graphs and devices."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import myelin
import numpy as np
import pytest


def new_stream(m):
    """A context manager that makes it current. It does not wait for the default stream."""
    cuda = m.library.cuda
    return cuda.stream(cuda.Stream()) if is_torch(m) else cuda.Stream(non_blocking=True)


def is_torch(m):
    return m.library.__name__ == "torch"


def test_work_keeps_the_order_of_the_current_stream(m):
    with new_stream(m):
        x = m.array(np.zeros(1 << 26), np.float32)
        m.reduce_min(m.sort(x))
        for _ in range(200):
            x += 1
        least = m.reduce_min(m.sort(x))
        x += 1
        assert m.read(least) == 200


def test_calls_that_need_a_workspace_can_be_captured(m):
    keys = np.random.default_rng(0).random(100_000, np.float32)
    x, y = m.array(keys), m.array(keys)
    m.sort(x, out=y)
    if is_torch(m):
        graph = m.library.cuda.CUDAGraph()
        with m.library.cuda.graph(graph):
            m.sort(x, out=y)
        x *= -1
        graph.replay()
    else:
        m.library.cuda.runtime.deviceSynchronize()
        with new_stream(m) as stream:
            m.sort(x, out=y)
            stream.begin_capture()
            m.sort(x, out=y)
            graph = stream.end_capture()
            x *= -1
            later = [m.library.zeros(1 << 10, np.int32) for _ in range(1000)]
            graph.launch()
            assert not m.library.concatenate(later).any()
    assert (m.read(y) == np.sort(-keys)).all()


def test_threads_on_one_stream_share_no_scratch(m):
    def sorts_right(seed):
        keys = np.random.default_rng(seed).random(20_000, np.float32)
        x = m.array(keys)
        results = [myelin.sort(x) for _ in range(200)]
        return all((m.read(y) == np.sort(keys)).all() for y in results)

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(sorts_right, range(4)))


def test_a_thread_that_uses_the_second_card_gets_no_context_on_the_first():
    if myelin.Context(device=1).backend != "cuda":
        pytest.skip("there is one card")

    def context_after_a_call():
        myelin.sort(np.float32([2, 1]), context=myelin.Context("cuda", device=1))
        current = ctypes.c_void_p(1)
        ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(current))
        return current.value

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(context_after_a_call).result() is None


def test_arrays_of_two_places_are_refused(m):
    host = np.ones(3, np.float32)
    x = m.array(host)
    with pytest.raises(myelin.InvalidInput, match="b is on the CPU, but a is on cuda:0"):
        myelin.add(x, host)
    with pytest.raises(myelin.InvalidInput, match="x is on cuda:0, but the context is on cpu"):
        myelin.silu(x, context=myelin.Context("cpu"))
    with pytest.raises(myelin.InvalidInput, match="the context is on cpu"):
        myelin.cosine_top_k(x, myelin.CosineIndex(host[None]), 1)

    class Foreign:
        def __dlpack__(self, **options):
            return x.__dlpack__(**options)

    with pytest.raises(myelin.InvalidInput, match="from_dlpack"):
        myelin.silu(Foreign())
