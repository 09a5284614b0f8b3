"""Published networks, against the spikes of the simulators that they were made with."""

import numpy as np
import pytest

SINABS = ("--reset", "subtract", "--multi-spike", "--v-min", -1)
SAMPLES = (60001, 60002, 60003, 60004)


@pytest.fixture
def nir(data):
    return data.parent / "nir"


@pytest.fixture
def snn(data):
    return data.parent / "snn"


def run(myelin, model, inputs, *words):
    """The report and the output."""
    if isinstance(inputs, np.ndarray):
        np.save("x.npy", inputs)
        inputs = "x.npy"
    return myelin.json("snn", model, "--input", inputs, "-o", "y.npy", *words), np.load("y.npy")


def event_frames(path):
    x, y, high, middle, low = np.fromfile(path, np.uint8).reshape(-1, 5).astype(int).T
    tick = ((high & 127) << 16 | middle << 8 | low) // 1000
    frames = np.zeros((300, 2, 34, 34), np.uint8)
    np.add.at(frames, tuple(axis[tick < 300] for axis in (tick, high >> 7, y, x)), 1)
    return frames


def test_single_lif_as_norse_ran_it(myelin, snn):
    trace = snn / "lif_norse.csv"
    report, spikes = run(myelin, snn / "lif_norse.nir", trace, "--membrane", "v.npy")
    assert report["dt"] == 1e-4
    assert np.flatnonzero(spikes).tolist() == [460, 510, 710, 760]
    assert np.abs(np.load("v.npy")[:, 0] - np.loadtxt(trace, delimiter=",")[:, 1]).max() < 1e-7


@pytest.mark.parametrize(
    ("simulator", "delay", "words"),
    [
        ("snntorch", 0, ()),
        ("exact", 0, ()),
        ("lava_cpu_float", 1, ()),
        ("sinabs", 0, ("--reset", "subtract", "--exp-decay")),
    ],
)
def test_single_lif_as_others_ran_it(myelin, nir, simulator, delay, words):
    inputs, _, due = np.loadtxt(nir / f"lif/lif_{simulator}.csv", delimiter=",").T
    _, spikes = run(myelin, nir / "lif/lif_norse.nir", np.roll(inputs > 0, delay), *words)
    assert np.array_equal(spikes[:, 0], due)


@pytest.mark.parametrize("model", ["braille_noDelay_bias_zero", "braille_bias_zero_rewritten"])
def test_braille(myelin, nir, model):
    inputs = nir / "rnn/braille_input.npy"
    report, spikes = run(myelin, nir / f"rnn/{model}.nir", inputs, "--record", "lif1.lif=h.npy")
    assert np.array_equal(spikes, np.load(nir / "rnn/snntorch_output_bias_zero.npy"))
    hidden = np.load(nir / "rnn/snntorch_activity_noDelay_bias_zero.npy")
    assert np.array_equal(np.load("h.npy"), hidden)
    assert report["outputs"]["output"] == [10, 160, 112, 113, 103, 68, 121]


def test_the_broken_subgraph_is_refused_by_its_edge(myelin, nir):
    message = myelin.refusal("snn", nir / "rnn/braille_noDelay_bias_zero_subgraph.nir")
    assert "the edge 'input' -> 'lif' of the graph 'lif1' names 'lif', which is not" in message


@pytest.mark.parametrize(("rule", "words"), [("sinabs", SINABS), ("single_spike", ())])
def test_nmnist(myelin, nir, rule, words):
    stems = [nir / f"cnn/nmnist_{sample}" for sample in SAMPLES]
    frames = np.stack([event_frames(f"{stem}.bin") for stem in stems], axis=1)
    assert np.array_equal(frames[:, 0], np.load(f"{stems[0]}.frames.npy"))
    report, spikes = run(myelin, nir / "cnn/cnn_sinabs.nir", frames, "--record", "1=h.npy", *words)
    assert report["dt"] == 1
    for i, stem in enumerate(stems):
        assert np.array_equal(spikes[:, i], np.load(f"{stem}.{rule}_output.npy"))
        if rule == "sinabs":
            counts = np.load(f"{stem}.sinabs_layer1_counts.npy")
            assert np.array_equal(np.load("h.npy")[:, i].sum(0), counts)


def test_start_of_nmnist(myelin, nir):
    stem = nir / "cnn/nmnist_60001"
    due = np.load(f"{stem}.sinabs_output.npy")
    ticks = int(np.flatnonzero(due.any(1))[0]) + 1
    model = nir / "cnn/cnn_sinabs.nir"
    _, spikes = run(myelin, model, f"{stem}.frames.npy", "--ticks", ticks, *SINABS)
    assert np.array_equal(spikes, due[:ticks])


def splitmix_draws(seed, count):
    z = np.uint64(seed) + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((z ^ z >> np.uint64(31)) >> np.uint64(40)) / 2**24


def test_spikenaut_with_default_neurons(myelin, snn):
    rates = np.array([0.35, 0.5, 0.3, 0.6, 0.45] + [0] * 11, np.float32)
    inputs = splitmix_draws(68, 128 * 16).reshape(128, 16) < rates
    assert inputs.sum(0)[:5].tolist() == [43, 66, 34, 85, 63]
    _, spikes = run(myelin, snn, inputs, "--default-neurons", "--membrane", "v.npy")
    assert spikes.sum(0).tolist() == [33] * 6 + [0] * 4 + [33] * 6
    assert np.load("v.npy")[-1, [6, 9]].view(np.uint32).tolist() == [0xC13C79BF, 0xC09ADDE9]


def test_spikenaut_with_its_own_neurons(myelin, snn):
    tick, j = np.indices((96, 16))
    inputs = np.array([0.8, 0.5, 0.3, 0.6, 0.45] + [0] * 11) * np.where((tick + j) % 4, 1, 0.5)
    bias = ",".join(["0"] * 12 + ["0.05"] * 4)
    report, spikes = run(myelin, snn / "parameters_weights.mem", inputs, "--bias", bias)
    assert spikes.sum(0).tolist() == [48] * 6 + [0] * 4 + [48] * 6
    assert report["outputs"]["readout"] == [143.625, 102, 20.625]
