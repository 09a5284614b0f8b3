"""The model files that `myelin snn` takes, and those that it refuses."""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from nir_files import chain, every_node, graph, integrator, node, write

ONES = np.ones((2, 3), np.float32)
KERNEL = np.ones((2, 1, 3, 3))


def refusal(cpu, top):
    return cpu.refusal("snn", write("net.nir", top))


def shapes(cpu, top):
    nodes = cpu.json("snn", write("net.nir", top))["nodes"]
    return {each["name"]: each["shape"] for each in nodes}


def small():
    return chain([3], fc=node("Linear", weight=ONES), spike=integrator())


def edited(edit):
    with h5py.File(write("net.nir", small()), "r+") as file:
        fields = file["node/nodes/fc"]
        del fields["weight"]
        edit(fields)
    return "net.nir"


@pytest.mark.parametrize(
    ("shape", "fields", "due"),
    [
        ([2, 3, 4], node("Flatten", start_dim=1, end_dim=-1), [2, 12]),
        ([2, 3, 4], node("Flatten", start_dim=0, end_dim=-2), [6, 4]),
        ([24], node("Flatten", input_type=np.array([2, 3, 4]), start_dim=0, end_dim=1), [6, 4]),
        ([24], node("Flatten", start_dim=1, end_dim=-1), [24]),
        ([1, 3], node("Affine", weight=ONES[None], bias=0.5), [2]),
        ([5, 6], node("Conv2d", weight=KERNEL, padding="valid", stride=1), [2, 3, 4]),
        ([30], node("Conv2d", weight=KERNEL, stride=2, input_shape=np.array([5, 6])), [2, 2, 2]),
        ([1, 2, 4, 6], node("SumPool2d", kernel_size=2), [2, 2, 3]),
        ([6], node("IF", r=ONES, v_threshold=np.inf), [2, 3]),
    ],
)
def test_shapes_are_inferred(cpu, shape, fields, due):
    assert shapes(cpu, chain(shape, it=fields))["output"] == due


@pytest.mark.parametrize(
    ("shape", "fields", "message"),
    [
        ([3], node("Delay", delay=ONES), "the node 'it' has the type 'Delay', which is not"),
        ([3], {"weight": ONES}, "the node 'it' has no 'type'"),
        ([4], node("Linear", weight=ONES), "node 'it': it takes [3], but 'input' gives [4]"),
        ([3], node("Affine", weight=ONES), "Affine node 'it': its 'bias' is missing"),
        ([3], node("Affine", weight=ONES, bias=ONES), "'bias' has 6 values for 2 outputs"),
        ([3], node("Linear", weight=ONES[0]), "'weight' is [3], but must have 2 dimensions"),
        ([3], node("Linear", weight=ONES * np.nan), "'weight' is NaN at element 0"),
        ([3], node("Linear", weight=ONES * 1j), "'weight' does not hold real numbers"),
        ([3], node("Scale", scale=1e39), "'scale' is past the range of float32"),
        ([3, 2], node("Scale", scale=ONES), "its 'scale' is [2, 3], but 'input' gives [3, 2]"),
        ([3], node("LI", tau=0.0, r=1, v_leak=0), "'tau' must be above 0"),
        ([3], node("Flatten", start_dim=2), "it flattens axes 2 to -1"),
        ([9], node("SumPool2d", kernel_size=2), "it takes [channels, height, width]"),
        ([2, 5, 5], node("Conv2d", weight=KERNEL), "it takes 1 channel, but"),
        ([1, 2, 5], node("Conv2d", weight=KERNEL), "an image as large as its window"),
        ([5, 5], node("Conv2d", weight=KERNEL, groups=3), "'groups' does not divide its 2"),
        ([5, 5], node("Conv2d", weight=KERNEL, stride=0), "'stride' must hold whole numbers"),
        ([5, 5], node("Conv2d", weight=KERNEL, stride=2, padding="same"), "needs a stride of 1"),
        ([5, 5], node("Conv2d", weight=KERNEL, padding=4096), "the limit is 2^24 elements"),
        ([3], graph({"a": node("Output")}, []), "is ambiguous: 'it' has 0 Inputs"),
    ],
)
def test_a_bad_node_is_refused_by_name(cpu, shape, fields, message):
    assert message in refusal(cpu, chain(shape, it=fields))


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        ({}, [("spike", "ghost")], "the edge 'spike' -> 'ghost' of the graph names 'ghost'"),
        ({}, [("fc", "spike")], "the edge from 'fc' to 'spike' is there twice"),
        ({}, [("fc", "input")], "Input node 'input': an edge from 'fc' leads into it"),
        ({}, [("input", "spike")], "it cannot add [2] from 'fc' and [3] from 'input'"),
        ({"alone": integrator()}, [], "IF node 'alone': no Input leads to it"),
        ({"output": integrator()}, [], "the graph has no Output node"),
        ({"a": chain([1]), "a.input": integrator()}, [], "two nodes have the name 'a.input'"),
    ],
)
def test_bad_wiring_is_refused_by_name(cpu, nodes, edges, message):
    top = small()
    assert message in refusal(cpu, graph(top["nodes"] | nodes, top["edges"] + edges))


def test_the_order_of_edges_and_the_compression_do_not_matter(cpu):
    top = every_node()
    due = cpu.json("snn", write("net.nir", top), "--ticks", 9)
    top["edges"] = np.array(top["edges"][::-1], "S")
    assert cpu.json("snn", write("net.nir", top, None), "--ticks", 9) == due


@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", "i1", "u8"])
def test_numbers_of_any_type(cpu, dtype):
    write("net.nir", chain([3], fc=node("Linear", weight=np.array([[1, 2, 100]], dtype))))
    np.save("x.npy", [[1, 10, 100]])
    assert cpu.json("snn", "net.nir", "--input", "x.npy")["outputs"] == {"output": [10021]}


def test_weights_that_pack_as_well_as_any_can(cpu):
    zeros = np.zeros((1024, 1024), np.float32)
    edited(lambda f: f.create_dataset("weight", data=zeros, chunks=zeros.shape, compression=9))
    assert "it takes [1024], but 'input' gives [3]" in cpu.refusal("snn", "net.nir")


def virtual(fields):
    layout = h5py.VirtualLayout((2, 3), "f4")
    layout[:] = h5py.VirtualSource("other.h5", "weight", (2, 3))
    fields.create_virtual_dataset("weight", layout)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda f: f.update(weight=h5py.ExternalLink("other.h5", "weight")), "it is a link"),
        (lambda f: f.update(weight=h5py.SoftLink("/version")), "it is a link"),
        (lambda f: f.create_dataset("weight", (2, 3), external="other.raw"), "in another file"),
        (virtual, "in another file"),
        (lambda f: f.update(weight=f), "nested more than 16 deep, or in a loop"),
        (lambda f: f.create_dataset("weight", (1 << 20, 1 << 20), chunks=True), "pass the limit"),
        (lambda f: f.create_dataset("weight", (999, 3), chunks=True), "are not in the file"),
        (lambda f: f.create_dataset("weight", data=ONES, compression="lzf"), "compression, 'lzf'"),
    ],
)
def test_a_file_is_read_alone_and_within_limits(cpu, edit, message):
    with h5py.File("other.h5", "w") as other:
        other["weight"] = ONES
    ONES.tofile("other.raw")
    assert message in cpu.refusal("snn", edited(edit))


def test_groups_that_share_their_members_do_not_multiply(cpu):
    def share(fields):
        inner = fields.create_group("0")
        for level in range(1, 30):
            outer = fields.create_group(str(level))
            outer["a"] = outer["b"] = inner
            inner = outer

    assert "more than 65536 groups and datasets" in cpu.refusal("snn", edited(share))


def test_a_damaged_file_is_an_error_and_never_a_crash(cpu):
    whole = Path(write("net.nir", small())).read_bytes()
    for size, message in ((4, "neither a NIR graph"), (900, "damaged or cut short")):
        Path("bad.nir").write_bytes(whole[:size])
        assert message in cpu.refusal("snn", "bad.nir")
    codes = set()
    for signature in (b"TREE", b"HEAP", b"SNOD", b"GCOL"):
        for offset in (0, 4, 6):
            damaged = bytearray(whole)
            damaged[whole.rindex(signature) + offset] ^= 0x55
            Path("bad.nir").write_bytes(damaged)
            codes.add(cpu("snn", "bad.nir", code=None).returncode)
    assert codes - {0} == {2}


@pytest.mark.parametrize(
    ("helper", "code", "message"),
    [
        (None, 3, "NIR files need HDF5"),
        ("exit 127", 3, "a library of it is missing"),
        ("ulimit -c 0; kill -SEGV $$", 2, "HDF5 crashes on it"),
        ("ulimit -c 0; kill -XCPU $$", 2, "HDF5 does not finish reading it"),
        ("echo myelin tree 9999", 2, "of another version of myelin"),
    ],
)
def test_a_helper_that_is_missing_or_fails(program, helper, code, message):
    Path("lib/myelin").mkdir(parents=True)
    Path("bin").mkdir()
    shutil.copy(program.path, "bin")
    shutil.copy(program.path.parent.parent / "lib/libmyelin.so.0", "lib")
    if helper:
        Path("lib/myelin/read_hdf5").write_text(f"#!/bin/sh\n{helper}\n")
        Path("lib/myelin/read_hdf5").chmod(0o755)
    command = ["bin/myelin", "snn", write("net.nir", small())]
    result = subprocess.run(command, capture_output=True, text=True, env={"LD_LIBRARY_PATH": "lib"})
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr
    assert "hdf5" not in subprocess.check_output(["ldd", program.path], text=True)


@pytest.fixture
def mem():
    """Two neurons of three inputs, and two outputs."""
    files = {
        "parameters_weights": "0100\n0000\nFF80\n0000\n0080\n0000\n",
        "parameters": "// thresholds\r\n0100 00c0\r\n",
        "parameters_decay": "\ufeff0080\n0x0100",
        "parameters_output_weights": "0100\n0200\n0300\n0400\n",
    }
    Path("model").mkdir()
    for name, text in files.items():
        Path(f"model/{name}.mem").write_bytes(text.encode())
    np.save("x.npy", [[1, 1, 0], [1, 1, 1], [1, 1, 0]])
    return [f"model/{name}.mem" for name in files]


def test_a_mem_model_by_its_folder_or_any_of_its_files(cpu, mem):
    for model in ("model", "model/", *mem):
        report = cpu.json("snn", model, "--input", "x.npy", "--membrane", "v.npy")
        assert report["outputs"] == {"output": [2, 1], "readout": [5, 8]}
        assert np.load("v.npy").tolist() == [[0, 0.5], [0.5, 0], [0, 0.5]]
    assert (report["dt"], report["fire"]) == (None, "at")
    words = ["snn", "model", "--input", "x.npy", "--exp-decay"]
    assert "--exp-decay is not used" in cpu(*words).stderr
    assert not cpu.json(*words)["exp_decay"]
    biased = cpu.json("snn", "model", "--input", "x.npy", "--bias", "-9,0.25")
    assert biased["outputs"]["output"] == [0, 3]
    assert "would replace an input" in cpu.refusal("snn", "model", "--ticks", 1, "-o", mem[2])
    Path(mem[3]).unlink()
    assert cpu.json("snn", "model", "--input", "x.npy")["outputs"] == {"output": [2, 1]}


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        (0, "0100\n01G0\n", "parameters_weights.mem: line 2: '01G0' is not four hex digits"),
        (0, "0100\n01", "line 2: '01' is not four hex digits"),
        (0, "0100\n" * 5, "it has 5 values, which does not fit the 2 neurons"),
        (1, "// none\n", "parameters.mem: it has no values"),
        (2, "0100\n" * 4, "parameters_decay.mem: it has 4 values"),
    ],
)
def test_a_bad_mem_file(cpu, mem, file, text, message):
    Path(mem[file]).write_text(text)
    assert message in cpu.refusal("snn", "model")


@pytest.mark.usefixtures("mem")
def test_what_is_no_mem_model(cpu):
    assert "a Spikenaut model is a folder with" in cpu.refusal("snn", ".")
    assert "a Spikenaut model is a folder with" in cpu.refusal("snn", "model/other.mem")
    assert "the bias has 1 value, but" in cpu.refusal("snn", "model", "--bias", 1)
    assert "are for .mem models" in cpu.refusal("snn", write("net.nir", small()), "--bias", 1)
