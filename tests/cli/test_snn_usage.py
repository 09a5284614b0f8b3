"""The inputs, options and outputs of `myelin snn`."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from nir_files import chain, integrator, node, write

SVG = "{http://www.w3.org/2000/svg}"
ROWS = [[0, 1], [1, 0], [1, 1], [0, 0]]


def seen(cpu, shape, file, *words):
    """What a network gets from this file."""
    cpu("snn", write("net.nir", chain(shape)), "--input", file, "-o", "y.npy", *words)
    return np.load("y.npy")


@pytest.fixture
def two():
    """The words that run two neurons, which both fire on tick 2."""
    np.save("x.npy", ROWS)
    return ["snn", write("net.nir", chain([2], spike=integrator())), "--input", "x.npy"]


@pytest.mark.parametrize(
    ("shape", "given", "due"),
    [
        ([1], (5,), (5, 1)),
        ([1], (5, 3, 1), (5, 3, 1)),
        ([2, 3], (5, 6), (5, 2, 3)),
        ([2, 3], (5, 1, 2, 3), (5, 1, 2, 3)),
        ([2, 3], (5, 4, 6), (5, 4, 2, 3)),
        ([6], (5, 2, 3), (5, 6)),
        ([1, 2, 3], (5, 4, 2, 3), (5, 4, 1, 2, 3)),
    ],
)
def test_shapes_of_input(cpu, shape, given, due):
    values = np.arange(np.prod(given)).reshape(given)
    np.save("x.npy", np.asfortranarray(values, ">i2"))
    assert np.array_equal(seen(cpu, shape, "x.npy", "--chunk-ticks", 2), values.reshape(due))


@pytest.mark.parametrize(
    ("shape", "values", "message"),
    [
        ([2], np.ones((2, 9)), "ticks come first, so transpose it"),
        ([1], np.ones((9, 3)), "the network takes [ticks, 1] or [ticks, batch, 1]"),
        ([2, 3], np.ones((9, 3, 2)), "it is [9, 3, 2], but the network takes [ticks, 2, 3]"),
        ([2], np.ones((0, 2)), "it has no ticks"),
        ([2], np.ones((3, 0, 2)), "its batch is empty"),
        ([2], [[0, 0], [0, np.nan]], "tick 1, input 1 (each counted from 0) is NaN"),
    ],
)
def test_a_bad_input_leaves_no_output(cpu, shape, values, message):
    np.save("x.npy", values)
    words = ["--input", "x.npy", "-o", "y.npy", "--chunk-ticks", 1]
    assert message in cpu.refusal("snn", write("net.nir", chain(shape)), *words)
    assert {path.name for path in Path().iterdir()} == {"net.nir", "x.npy"}


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n1,0\n1,1\n0,0\n",
        "0 1\n1 0\n1 1\n0 0",
        "\ufeffleft;right\r\n0,0;1,0\r\n1,0;0,0\r\n1,0;1,0\r\n0,0;0,0\r\n",
        ",0,1\n0,0,1\n1,1,0\n2,1,1\n3,0,0\n",
        "time,a,b\n0.000,0,1\n0.001,1,0\n0.002,1,1\n0.003,0,0\n",
    ],
)
def test_text_as_people_save_it(cpu, text):
    Path("x.csv").write_bytes(text.encode())
    assert seen(cpu, [2], "x.csv").tolist() == ROWS


def test_a_lone_column_in_quotes(cpu):
    Path("x.csv").write_text('"current"\n"0.5"\n"2"\n')
    assert seen(cpu, [1], "x.csv").tolist() == [[0.5], [2]]


def test_text_with_other_columns(cpu):
    Path("x.csv").write_text("1,5,7\n0,6,8\n1,7,9\n")
    assert seen(cpu, [1], "x.csv").ravel().tolist() == [1, 0, 1]
    assert "so the input is column 1" in cpu("snn", "net.nir", "--input", "x.csv").stderr
    assert seen(cpu, [2], "x.csv", "--first-column", 2).tolist() == [[5, 7], [6, 8], [7, 9]]
    words = ["snn", "net.nir", "--input", "x.csv"]
    assert "say where they start with --first-column" in cpu.refusal(*words)
    assert "takes 2 from column 3 on" in cpu.refusal(*words, "--first-column", 3)
    write("net.nir", chain([4]))
    assert "it has 3 columns of numbers, but the network takes 4" in cpu.refusal(*words)


@pytest.mark.parametrize(("size", "rows"), [(1, 1), (1, 2), (3, 3)])
def test_text_with_a_tick_in_each_column_is_refused(cpu, size, rows):
    np.savetxt("x.csv", np.ones((rows, 9)), delimiter=",")
    words = ["snn", write("net.nir", chain([size])), "--input", "x.csv"]
    assert "ticks come first, so transpose it, or say where" in cpu.refusal(*words)
    assert cpu.json(*words, "--first-column", 1)["ticks"] == rows


def test_truth_words_are_not_dropped_as_labels(cpu):
    Path("x.csv").write_text("time,spike\n0.25,True\n0.5,False\n0.75,True\n")
    words = ["snn", write("net.nir", chain([1])), "--input", "x.csv"]
    assert "it holds True or False; save spikes as 0 and 1" in cpu.refusal(*words)
    Path("x.csv").write_text("True,0.25\nFalse,0.5\n")
    assert seen(cpu, [1], "x.csv", "--input-as", "labels").tolist() == [[0.25], [0.5]]
    Path("x.csv").write_text("true\n# a true story\n0.25\n0.5\n# the end, true")
    assert seen(cpu, [1], "x.csv").tolist() == [[0.25], [0.5]]


def test_a_batch_of_one_that_comes_first_gets_a_note(cpu, two):
    np.save("x.npy", [ROWS])
    assert "ticks come first, so this is 1 tick of 4 samples" in cpu(*two).stderr


def test_the_report_says_what_was_used(cpu, two):
    assert cpu(*two).stdout == (
        "run        4 ticks of 1 sample, on cpu\n"
        "time step  1 (the default; see --dt)\n"
        "firing     v > threshold, one spike in a tick, reset zero, no floor, 0 refractory ticks\n"
        "\n"
        "node    type    shape  spikes  from\n"
        "input   Input   [2]\n"
        "spike   IF      [2]         2  input\n"
        "output  Output  [2]         2  spike\n"
        "\n"
        "spikes of 'output' over the run:\n"
        "1 1\n"
    )
    words = [*two, "--dt", 2.5, "--reset", "subtract", "--multi-spike", "--v-min", -0.1]
    assert (
        "v >= threshold, several spikes in a tick, reset subtract, floor -0.1" in cpu(*words).stdout
    )
    due = {"dt": 2.5, "reset": "subtract", "multi_spike": True, "v_min": -0.1, "fire": "at"}
    assert cpu.json(*words).items() >= (due | {"outputs": {"output": [5, 5]}}).items()
    assert cpu.json(*two, "--fire", "at")["outputs"]["output"] == [2, 2]
    assert cpu.json(*two, "--fire", "at", "--refractory", 1)["outputs"]["output"] == [1, 2]


def test_a_doubtful_time_step_gets_a_note(cpu, two):
    assert "no neuron fired; was the model made for" in cpu(*two, "--dt", 1e-4).stderr
    write("net.nir", chain([2], lif=node("LIF", tau=0.01, r=200, v_leak=0, v_threshold=1)))
    assert cpu(*two).stderr == ""
    assert "is longer than a time constant of the model, 0.01" in cpu(*two, "--dt", 1).stderr


def test_exponential_decay(cpu):
    write("net.nir", chain([1], li=node("LI", tau=2.0, r=3.0, v_leak=5.0)))
    np.save("x.npy", [1, 0])
    cpu("snn", "net.nir", "--input", "x.npy", "--dt", 1, "--exp-decay", "-o", "y.npy")
    first = 5 * (1 - np.exp(-0.5)) + 1.5
    np.testing.assert_allclose(
        np.load("y.npy")[:, 0], [first, 5 + (first - 5) * np.exp(-0.5)], 1e-6
    )


def test_without_an_input_the_graph_is_listed(cpu, two):
    result = cpu(*two[:2])
    assert "spike   IF      [2]    input\n" in result.stdout
    assert "nothing was run; pass --input with [ticks, 2]" in result.stderr
    assert "nothing to write without a run" in cpu.refusal(*two[:2], "-o", "y.npy")


def test_columns_line_up_under_names_that_are_not_ascii(cpu):
    nodes = {"\u00e9t\u00e9": integrator(), "\u8108\u885d\u5c64": integrator()}
    assert cpu("snn", write("net.nir", chain([2], **nodes))).stdout.splitlines()[1:4] == [
        "input   Input   [2]",
        "\u00e9t\u00e9     IF      [2]    input",
        "\u8108\u885d\u5c64  IF      [2]    \u00e9t\u00e9",
    ]


def test_outputs_in_each_form(cpu, two):
    due = [[0, 0], [0, 0], [1, 1], [0, 0]]
    files = ["-o", "y.npy", "--record", "y.csv", "--record", "spike=y.json", "--membrane", "v.tsv"]
    assert cpu.json(*two, *files, "--chunk-ticks", 3)["files"] == [
        "y.npy",
        "y.csv",
        "y.json",
        "v.tsv",
    ]
    assert (np.load("y.npy").dtype, np.load("y.npy").tolist()) == (np.uint8, due)
    assert Path("y.csv").read_text() == "0,0\n0,0\n1,1\n0,0\n"
    assert json.loads(Path("y.json").read_text()) == due
    assert np.loadtxt("v.tsv").tolist() == [[0, 1], [1, 1], [0, 0], [0, 0]]
    Path("out.csv").symlink_to("/dev/stdout")
    assert cpu(*two, "-q", "-o", "out.csv").stdout == "0,0\n0,0\n1,1\n0,0\n"
    cpu(*two, "-o", "y.npy", "--multi-spike", "--dt", 300)
    assert np.load("y.npy").tolist() == (300 * np.array(ROWS)).tolist()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--dt 0", "--dt takes seconds above 0"),
        ("--dt 1ms", "--dt takes a finite number, not '1ms'"),
        ("--v-min nan", "--v-min takes a finite number"),
        ("--v-min +-1", "--v-min takes a finite number"),
        ("--reset hard", "zero,subtract,snntorch"),
        ("--ticks 5", "x.npy has 4 ticks, but --ticks asks for 5"),
        ("--record spikes=y.npy", "the model has no node 'spikes'"),
        ("--membrane input=y.npy", "'input' has no membrane; these have: 'spike'"),
        ("-o x.npy", "would replace an input"),
        ("-o net.nir", "would replace an input"),
        ("-o y.npy --membrane ./y.npy", "two outputs have this name"),
        ("-o y.npy --plot none/p.svg", "cannot write it"),
        ("-o y.npz", "not as .npz"),
        ("-o /dev/stdout", "the counts are printed there; add --quiet"),
        ("-o /dev/fd/1", "the counts are printed there; add --quiet"),
        ("-q -o /dev/stdout --membrane /dev/fd/1", "two outputs have this name"),
        ("-o y.npy --plot /dev/full", "No space left on device"),
        ("--plot-sample 0", "--plot-sample needs --plot"),
        ("--plot p.png", "--plot writes SVG, not .png"),
        ("--plot p.svg --plot-sample 1", "the input has 1 sample"),
    ],
)
def test_bad_options(cpu, two, words, message):
    assert message in cpu.refusal(*two, *words.split())
    assert {path.name for path in Path().iterdir()} == {"net.nir", "x.npy"}


def has_nameless_files():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("number", [signal.SIGPIPE, signal.SIGKILL])
def test_a_run_that_is_cut_off_leaves_no_file(program, two, number):
    words = [*two[:2], "--ticks", "10000000", "-q", "-o", "/dev/stdout", "--membrane", "v.npy"]
    command = [program.path, *words, "--backend", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        # No pipe holds the rest, so the run has begun and cannot have ended.
        assert len(child.stdout.read(10_000)) == 10_000
        if number == signal.SIGKILL:
            child.kill()
        else:
            child.stdout.close()
        assert child.wait() == -number
    hidden = set() if has_nameless_files() else {f".myelin-{child.pid}-0.tmp"}
    assert {path.name for path in Path().iterdir()} == {"net.nir", "x.npy"} | hidden


def marked_cells(path):
    """For each panel, its (tick, neuron) pairs."""
    return [
        {
            (tick, int(row))
            for stroke in panel.iter(f"{SVG}path")
            for first, row, length in re.findall(r"M(\d+) (\d+)h(\d+)", stroke.get("d"))
            for tick in range(int(first), int(first) + int(length))
        }
        for panel in ElementTree.parse(path).getroot().findall(f"{SVG}svg")
    ]


def test_the_plot_marks_the_spikes_of_its_sample(cpu):
    name = "<a&'b\"\x01\uffff>"
    write("n<et.nir", chain([2], **{name: integrator()}))
    np.save("x.npy", np.stack([np.ones((4, 2)), ROWS], axis=1))
    words = ["--input", "x.npy", "--plot", "p.svg", "--plot-sample", 1, "--chunk-ticks", 3]
    cpu("snn", "n<et.nir", *words)
    assert marked_cells("p.svg") == [{(0, 1), (1, 0), (2, 0), (2, 1)}, {(2, 0), (2, 1)}]
    text = "".join(ElementTree.parse("p.svg").getroot().itertext())
    assert "n<et.nir" in text
    assert "<a&'b\"\\x01?>IF [2]: 2 spikes" in text


def test_the_plot_of_a_large_run_stays_small(cpu):
    layers = {f"layer{i:02}": integrator(0.5) for i in range(14)}
    np.save("x.npy", np.random.default_rng(1).random((2000, 200)) < 0.1)
    cpu("snn", write("net.nir", chain([200], **layers)), "--input", "x.npy", "--plot", "p.svg")
    svg = Path("p.svg").read_text()
    assert len(svg) < 3_000_000
    assert svg.count("<g transform") == 12
    assert "layer13" in svg
    assert "before the last panel: 3 layers" in svg


def test_memory_does_not_grow_with_the_ticks(program):
    write("net.nir", chain([256], spike=integrator()))

    def peak_bytes(ticks):
        np.lib.format.open_memmap("x.npy", "w+", np.float32, (ticks, 256))
        words = [
            "--input",
            "x.npy",
            "--membrane",
            "/dev/null",
            "--plot",
            "p.svg",
            "--backend",
            "cpu",
        ]
        child = subprocess.Popen(
            [program.path, "snn", "net.nir", *words], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        assert status == 0
        return usage.ru_maxrss * 1024

    # The longer run reads 150 MB more, and writes as much.
    assert peak_bytes(180_000) - peak_bytes(30_000) < 30e6
