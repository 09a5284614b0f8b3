"""The package as a whole, with NumPy's arrays."""

import ast
import pickle
import signal
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import myelin
import numpy as np
import pytest

PACKAGE = Path(myelin.__file__).parent
UNSATISFIABLE = np.int32([1, 0, -1, 0])


def command(*arguments):
    words = [sys.executable, "-m", "myelin", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_the_command_runs_and_hands_on_its_exit_code():
    assert command("run", "pack_ternary", "values=[-1,0,1,1]").stdout == "words = [82]\n"
    assert command("run", "no_such_op").returncode == 2
    assert myelin.__version__ in command("--version").stdout


@pytest.mark.parametrize("module", ["_core", "oracle"])
def test_every_public_name_has_a_stub_and_a_docstring(module):
    stub = ast.parse((PACKAGE / f"{module}.pyi").read_text())
    kinds = (ast.FunctionDef, ast.ClassDef)
    documented = {e.name for e in stub.body if isinstance(e, kinds) and ast.get_docstring(e)}
    due = getattr(getattr(myelin, module), "__all__", dir(myelin._core))
    assert documented == {name for name in due if not name.startswith("_")}


def test_the_public_names_are_the_ops_and_these():
    names = {name for name in dir(myelin) if not name.startswith("_")} | {"oracle", "testing"}
    others = """Context CosineIndex Error Gif InvalidInput Lif Network SatFormula SatResult Spikes
        StdpRule Synapses TernaryWeights oracle rope_frequencies sat_solve testing"""
    assert names == set(myelin.oracle.__all__) - {"compact_records"} | set(others.split())


def test_a_call_copies_nothing():
    x, y = np.ones((2, 1 << 20), np.float32)
    x.flags.writeable = False
    myelin.silu(x[:1])
    tracemalloc.start()
    myelin.silu(x, out=y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 100
    assert y[-1] == myelin.oracle.silu([1.0])[0]


@pytest.mark.parametrize(
    ("text", "array"),
    [
        ("read-only", np.frombuffer(bytes(8), np.float32)),
        ("not aligned", np.frombuffer(bytearray(9), np.float32, offset=1)),
        ("byte order", np.zeros(2, ">f4")),
        ("array of numbers", np.array(["a", "b"])),
        ("type list, but must be an array", [0, 0]),
        ("mask would be lost", np.ma.masked_array(np.float32([1, 2]), [0, 1])),
    ],
)
def test_memory_that_cannot_be_used_is_refused(text, array):
    with pytest.raises((TypeError, ValueError), match=text):
        myelin.silu(np.zeros(2, np.float32), out=array)


def test_a_length_past_the_cache_is_refused():
    cache = np.zeros((1, 2, 1, 4), np.float16)
    with pytest.raises(myelin.InvalidInput, match="a length is 3, but the cache holds 2"):
        myelin.kv_cache_read(cache, cache, np.int32([3]))


def test_a_negative_count_is_refused():
    x = np.ones((1, 1, 2), np.float32)
    for call in (
        lambda: myelin.scale_signal(np.int32([-1, 2])),
        lambda: myelin.rope(x, np.int32([-1]), myelin.rope_frequencies(1)),
        lambda: myelin.sort(x.ravel(), length=np.array(-1, np.int32)),
    ):
        with pytest.raises(myelin.InvalidInput, match="holds -1, but must not be negative"):
            call()


@pytest.mark.parametrize(
    "call", ["sort(x)", "silu(x[:1])", "oracle.sort(x)", "sat_solve(numpy.int32([1, 0, -1, 0]), 1)"]
)
def test_a_program_may_end_while_a_daemon_thread_is_in_a_call(call):
    script = f"""if True:
        import myelin, numpy, threading, time
        x = numpy.ones(2000, numpy.float32)
        def work():
            while True:
                myelin.{call}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0


def test_an_error_has_its_kind_and_reason_in_any_process():
    with pytest.raises(myelin.Error) as caught:
        myelin.Context("cuda", device=4096)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.kind, copy.reason) == ("unavailable", caught.value.reason)
    assert copy.reason in ("device_unavailable", "driver_runtime_failure", "cuda_feature_not_built")
    with pytest.raises(myelin.InvalidInput, match="no backend 'tpu'"):
        myelin.Context("tpu")


def test_other_threads_run_during_a_call():
    """With no switching by time, a thread can only get the GIL when a call gives it up."""
    x = np.ones((300, 300), np.float32)
    woken, turns = threading.Event(), []
    thread = threading.Thread(target=lambda: woken.wait() and turns.append(1))
    thread.start()
    myelin.matmul(x, x)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        woken.set()
        y = np.empty_like(x)
        ran = any(myelin.matmul(x, x, out=y) is y and turns for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert ran


def test_a_signal_ends_a_search():
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    with pytest.raises(KeyboardInterrupt):
        myelin.sat_solve(UNSATISFIABLE, 1, timeout=float("inf"))


def test_a_forked_child_computes_and_drops_its_parents_context():
    script = """if True:
        import os, sys, myelin, numpy
        x = numpy.ones(1 << 20, numpy.float32)
        context = myelin.Context("cpu", threads=4)
        myelin.add(x, x, context=context)
        if os.fork() == 0:
            is_right = all(myelin.add(x, x, context=context)[-1] == 2 for _ in range(9))
            del context
            os._exit(0 if is_right else 1)
        sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0


def test_a_network_gives_what_the_command_does(tmp_path):
    model = Path(__file__).parents[2] / "fixtures/snn/every_node.nir"
    spikes = (np.random.default_rng(0).random((30, 4, 6, 5)) < 0.5).astype(np.float32)
    np.save(tmp_path / "in.npy", spikes)
    done = command(
        "snn",
        model,
        "--input",
        tmp_path / "in.npy",
        "--dt",
        0.5,
        "--record",
        f"output={tmp_path / 'out.npy'}",
        "--backend",
        "cpu",
    )
    if done.returncode == 3:
        pytest.skip("built without HDF5")
    due = np.load(tmp_path / "out.npy")
    assert 0 < due.sum() < due.size

    network = myelin.Network(model, dt=0.5)
    assert (list(network.inputs.values()), list(network.outputs)[1]) == ([(4, 6, 5)], "output")
    halves = [network.run(half[:, None])[1] for half in np.split(spikes, 2)]
    assert np.concatenate(halves)[:, 0].tolist() == due.tolist()
    network.reset()
    assert network.run(spikes[:, None])[1][:, 0].tolist() == due.tolist()
    with pytest.raises(myelin.InvalidInput, match=r"must have .* \(30, 1, 4, 6, 5\)"):
        network.run(spikes)
