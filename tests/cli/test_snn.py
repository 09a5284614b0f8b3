"""What `myelin snn` computes, on each backend."""

from pathlib import Path

import numpy as np
import pytest
from nir_files import (
    DT,
    Neurons,
    chain,
    every_node,
    frames,
    graph,
    node,
    simulate_every_node,
    stateless,
    write,
)

RULES = {
    "": {},
    "--reset subtract --v-min -0.5": {"reset": "subtract", "floor": -0.5},
    "--reset snntorch": {"reset": "snntorch"},
    "--reset subtract --multi-spike": {"reset": "subtract", "multi_spike": True},
}
NEURONS = ("spike", "ring.lif", "cuba", "leaky")


def traces(myelin, inputs, *words, outputs=("output", "level"), membranes=NEURONS):
    """The report, and the outputs and the membranes by name."""
    np.save("x.npy", inputs)
    if not Path("net.nir").exists():
        write("net.nir", every_node())
    files = [f"--record={name}=out.{name}.npy" for name in outputs]
    files += [f"--membrane={name}=v.{name}.npy" for name in membranes]
    report = myelin.json("snn", "net.nir", "--input", "x.npy", "--dt", DT, *files, *words)
    return (
        report,
        {name: np.load(f"out.{name}.npy") for name in outputs},
        {name: np.load(f"v.{name}.npy") for name in membranes},
    )


@pytest.mark.parametrize("words", RULES)
def test_every_node_against_a_plain_simulator(myelin, words):
    inputs = frames(14, 1)[:, 0]
    due_outputs, due_membranes = simulate_every_node(inputs, **RULES[words])
    report, outputs, membranes = traces(myelin, inputs, *words.split(), outputs=due_outputs)
    for due, found in ((due_outputs, outputs), (due_membranes, membranes)):
        for name, values in due.items():
            np.testing.assert_allclose(found[name], values, rtol=1e-5, atol=1e-5, err_msg=name)
    counts = {each["name"]: each.get("spikes") for each in report["nodes"]}
    for name in ("spike", "ring.lif", "cuba"):
        assert counts[name] == np.sum(due_outputs[name]) > 0
        assert not np.all(due_outputs[name])
    assert report["outputs"]["output"] == np.sum(due_outputs["output"], 0).tolist()
    np.testing.assert_allclose(report["outputs"]["level"], np.sum(due_outputs["level"], 0), 1e-5)


@pytest.mark.parametrize("words", [[], ["--multi-spike", "--refractory", 1]])
def test_the_bits_depend_on_no_chunk_batch_or_backend(myelin, cpu, words):
    inputs = frames(7, 3) * np.float32(1.1)
    _, *whole = traces(myelin, inputs, "--chunk-ticks", 3, *words)
    for sample, chunk in enumerate((1, 4, 7)):
        _, *alone = traces(cpu, inputs[:, sample], "--chunk-ticks", chunk, *words)
        for in_batch, due in zip(whole, alone, strict=True):
            for name, values in due.items():
                assert in_batch[name][:, sample].tobytes() == values.tobytes(), name


def test_a_cycle_of_any_nodes_is_one_tick_long(myelin):
    top = chain([1], add=node("Scale", scale=1.0))
    top["nodes"]["half"] = node("Affine", weight=np.array([[0.5]]), bias=np.array([1.0]))
    top["edges"] += [("add", "half"), ("half", "add")]
    write("net.nir", top)
    report, outputs, _ = traces(
        myelin, [8, 0, 0, 0], "--chunk-ticks", 3, outputs=["output"], membranes=[]
    )
    assert outputs["output"].ravel().tolist() == [9, 5.5, 3.75, 2.875]
    assert [each["delayed_sources"] for each in report["nodes"] if each["name"] == "add"] == [
        ["half"]
    ]


def random_graph(seed):
    """Its numbers stay whole and small, so float32 is exact."""
    random = np.random.default_rng(seed)
    nodes, edges = {"input": node("Input", shape=np.array([2]))}, set()
    for name in map(str, random.permutation(list("abcdef"))):
        edges.add((str(random.choice(list(nodes))), name))
        nodes[name] = [
            node("IF", r=1 / DT, v_threshold=1.5),
            node("Affine", weight=random.integers(-1, 2, (2, 2)), bias=random.integers(-1, 2, 2)),
            node("Output"),
        ][random.integers(3) if name != "f" else 2]
    for source, target in random.choice(list("abcdef"), (4, 2)).tolist():
        edges.add((source, target))
    return graph(nodes, sorted(edges))


def simulate_any(top, inputs):
    """By the rules for edges in docs/snn.md."""
    nodes, order, late = top["nodes"], [], set()

    def walk(name, path):
        for edge in (edge for edge in top["edges"] if edge[0] == name):
            if edge[1] in path:
                late.add(edge)
            elif edge[1] not in order:
                walk(edge[1], [*path, edge[1]])
        order.insert(0, name)

    def tick(x, last, neurons):
        now = {"input": x}
        for name in order[1:]:
            into = [edge for edge in top["edges"] if edge[1] == name]
            total = sum((last if edge in late else now)[edge[0]] for edge in into)
            fires = nodes[name]["type"] == "IF"
            now[name] = neurons(name, total) if fires else stateless(nodes[name], total)
        return now

    walk("input", ["input"])
    zeros = np.zeros(2)
    ticks = [tick(zeros, dict.fromkeys(nodes, zeros), lambda *_: zeros)]
    states = {name: Neurons(fields) for name, fields in nodes.items()}
    for x in inputs:
        ticks.append(tick(x, ticks[-1], lambda name, total: states[name].step(total)))
    return {name: [each[name] for each in ticks[1:]] for name in nodes}


@pytest.mark.parametrize("seed", range(8))
def test_random_wiring(myelin, seed):
    top = random_graph(seed)
    write("net.nir", top)
    inputs = np.random.default_rng(seed).integers(0, 3, (5, 2))
    due = simulate_any(top, inputs)
    _, outputs, _ = traces(myelin, inputs, "--chunk-ticks", 3, outputs=due, membranes=[])
    for name, values in due.items():
        assert np.array_equal(outputs[name], values), name


def test_several_inputs_add_up_through_dotted_names(myelin):
    ports = {name: node("Input", shape=np.array([2])) for name in ("a", "b")}
    inner = graph(
        {**ports, "twice": node("Scale", scale=2.0), "out": node("Output")},
        [("a", "twice"), ("twice", "out"), ("b", "out")],
    )
    edges = [("a", "mix.a"), ("b", "mix.b"), ("mix", "result")]
    write("net.nir", graph({**ports, "mix": inner, "result": node("Output")}, edges))
    np.save("a.npy", [[1, 2]])
    np.save("b.npy", [[10, 20]])
    report = myelin.json("snn", "net.nir", "--input", "b=b.npy", "--input", "a=a.npy")
    assert report["outputs"] == {"result": [12, 24]}
    assert "for each Input: 'a', 'b'" in myelin.refusal("snn", "net.nir", "--input", "a.npy")
    np.save("b.npy", [[10, 20]] * 2)
    assert "b.npy has 2 ticks, but a.npy has 1" in myelin.refusal(
        "snn", "net.nir", "--input", "b=b.npy", "--input", "a=a.npy"
    )
