"""NIR graphs as the `nir` package saves them, and a plain simulator of them in float64.

Run this file to write fixtures/snn/every_node.nir again.
"""

import sys
from itertools import pairwise

import h5py
import numpy as np

DT = 2.0**-13


def node(kind, **fields):
    return {"type": kind, **fields}


def graph(nodes, edges):
    return node("NIRGraph", nodes=nodes, edges=edges)


def chain(shape, **nodes):
    """input, then the nodes in the order given, then output."""
    nodes = {"input": node("Input", shape=np.array(shape)), **nodes, "output": node("Output")}
    return graph(nodes, list(pairwise(nodes)))


def integrator(threshold=1.0):
    return node("IF", r=1.0, v_threshold=threshold)


def write_group(group, fields, compression):
    for name, value in fields.items():
        if isinstance(value, dict):
            write_group(group.create_group(name), value, compression)
        elif isinstance(value, np.ndarray) and value.ndim:
            group.create_dataset(name, data=value, compression=compression)
        else:
            group[name] = value


def write(path, top, compression="gzip"):
    with h5py.File(path, "w") as file:
        write_group(file, {"version": "1.0.8", "node": top}, compression)
    return path


def every_node():
    """With cycles of each kind, two Outputs, and parameters in each form."""
    random = np.random.default_rng(7)

    def eighths(*shape, low=-4, high=8):
        return (random.integers(low, high + 1, shape) / 8).astype(np.float32)

    def taus(*shape):
        return DT * 2.0 ** random.integers(1, 4, shape)

    def lif(size):
        return {
            "r": 2 + eighths(size),
            "v_leak": eighths(size, high=4),
            "v_threshold": 1 + eighths(size, low=0),
            "v_reset": eighths(size, high=2),
        }

    inner = chain([33], lif=node("LIF", tau=taus(33), **lif(33)))
    inner["nodes"]["back"] = node("Affine", weight=eighths(33, 33, high=4), bias=eighths(33))
    inner["edges"] += [("lif", "back"), ("back", "lif")]
    top = chain(
        [4, 6, 5],
        conv=node(
            "Conv2d",
            weight=eighths(6, 2, 3, 2),
            bias=eighths(6, high=2),
            stride=np.array([1, 2]),
            padding=np.array([2, 1]),
            dilation=np.array([2, 1]),
            groups=2,
            input_shape=np.array([6, 5]),
        ),
        spike=node("IF", r=np.full((6, 1, 1), 1 / DT), v_threshold=1 + eighths(6, 1, 1, low=0)),
        sum=node("SumPool2d", kernel_size=np.array([2, 2]), stride=np.array([2, 1]), padding=1),
        same=node("Conv2d", weight=eighths(2, 6, 2, 3, high=5), bias=eighths(2), padding="same"),
        mean=node("AvgPool2d", kernel_size=2, stride=2, padding=0),
        flat=node("Flatten", start_dim=0, end_dim=-1),
        scale=node("Scale", scale=eighths(8, low=1).astype(np.float64), metadata={"by": "me"}),
        dense=node("Linear", weight=eighths(33, 8)),
        ring=inner,
        narrow=node("Affine", weight=eighths(5, 33), bias=eighths(5)),
        cuba=node("CubaLIF", tau_syn=taus(5), tau_mem=taus(5), w_in=1 + eighths(5), **lif(5)),
    )
    top["nodes"] |= {
        "echo": node("Affine", weight=eighths(5, 5), bias=eighths(5, low=1)),
        "skip": node("Linear", weight=eighths(5, 8)),
        "leaky": node("LI", tau=4 * DT, r=1.5, v_leak=0.25),
        "level": node("Output", shape=np.array([5])),
    }
    top["edges"] += [
        ("cuba", "echo"),
        ("echo", "cuba"),
        ("flat", "skip"),
        ("skip", "cuba"),
        ("cuba", "leaky"),
        ("leaky", "level"),
    ]
    return top


def frames(ticks, batch, seed=1):
    """Input for every_node."""
    return np.random.default_rng(seed).poisson(0.4, (ticks, batch, 4, 6, 5)).astype(np.uint8)


def windows(image, taps, fields):
    """[channels, y, x] as [channels, tap y, tap x, output y, output x]."""
    stride, dilation = (np.broadcast_to(fields.get(name, 1), 2) for name in ("stride", "dilation"))
    reach = (np.array(taps) - 1) * dilation
    if isinstance(fields["padding"], str):
        padding = [(both // 2, both - both // 2) for both in reach]
    else:
        padding = [(each, each) for each in np.broadcast_to(fields["padding"], 2)]
    padded = np.pad(image, [(0, 0), *padding])
    view = np.lib.stride_tricks.sliding_window_view(padded, reach + 1, axis=(1, 2))
    return view[:, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]].transpose(
        0, 3, 4, 1, 2
    )


def stateless(fields, x):
    kind = fields["type"]
    if kind in ("Affine", "Linear"):
        return fields["weight"] @ x + fields.get("bias", 0)
    if kind == "Conv2d":
        weight, groups = fields["weight"], fields.get("groups", 1)
        taps = windows(x, weight.shape[2:], fields)
        parts = zip(np.split(weight, groups), np.split(taps, groups), strict=True)
        sums = np.concatenate([np.tensordot(w, part, 3) for w, part in parts])
        return sums + fields["bias"][:, None, None]
    if kind.endswith("Pool2d"):
        taps = windows(x, np.broadcast_to(fields["kernel_size"], 2), fields)
        return taps.sum((1, 2)) if kind == "SumPool2d" else taps.mean((1, 2))
    return x.ravel() if kind == "Flatten" else x * fields.get("scale", 1)


class Neurons:
    def __init__(self, fields, reset="zero", multi_spike=False, floor=-np.inf):
        self.fields, self.reset, self.multi_spike, self.floor = fields, reset, multi_spike, floor
        self.v = self.i = 0.0

    def step(self, x):
        p = self.fields
        threshold = p.get("v_threshold", np.inf)
        held = (self.v > threshold) * 1.0 if self.reset == "snntorch" else 0.0
        if "tau_syn" in p:
            x = self.i = self.i + DT / p["tau_syn"] * (p["w_in"] * x - self.i)
        if p["type"] == "IF":
            self.v = self.v + DT * p["r"] * x
        else:
            tau = p.get("tau", p.get("tau_mem"))
            self.v = self.v + DT / tau * (p["v_leak"] - self.v + p["r"] * x)
        if p["type"] == "LI":
            return self.v
        v = self.v - held * threshold
        spikes = np.maximum(v // threshold, 0) if self.multi_spike else (v > threshold) * 1.0
        subtracted = v - (spikes - held) * threshold
        v = np.where(spikes, p.get("v_reset", 0), v) if self.reset == "zero" else subtracted
        self.v = np.maximum(v, self.floor)
        return spikes


def simulate_every_node(inputs, **rule):
    """The outputs and the membranes of one sample, by name."""
    nodes = every_node()["nodes"]
    nodes |= {f"ring.{name}": inner for name, inner in nodes["ring"]["nodes"].items()}
    neurons = {name: Neurons(fields, **rule) for name, fields in nodes.items() if "r" in fields}
    outputs, membranes = {}, {}

    def through(x, *names):
        for name in names:
            x = neurons[name].step(x) if name in neurons else stateless(nodes[name], x)
            outputs.setdefault(name, []).append(x)
        return x

    back, echo = nodes["ring.back"]["bias"], nodes["echo"]["bias"]
    for frame in inputs.astype(np.float64):
        flat = through(frame, "conv", "spike", "sum", "same", "mean", "flat")
        ring = through(through(flat, "scale", "dense") + back, "ring.lif")
        cuba = through(through(ring, "narrow") + through(flat, "skip") + echo, "cuba", "output")
        back, echo = through(ring, "ring.back"), through(cuba, "echo")
        through(cuba, "leaky", "level")
        for name, population in neurons.items():
            membranes.setdefault(name, []).append(population.v)
    return outputs, membranes


if __name__ == "__main__":
    write(sys.argv[1], every_node(), compression=None)
