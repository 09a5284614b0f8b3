"""Each op of the op list in terms of the package's functions, where the two differ.

An adapter takes the caller of conftest.py, and then the op's arguments.
"""

import myelin
import numpy as np

ADAPTERS = {}


def adapts(*ops):
    def note(function):
        for op in ops or [function.__name__]:
            ADAPTERS[op] = lambda m, op=op: function(m, op)
        return function

    return note


def given(array):
    return array if np.size(array) else None


def host_context(m):
    """For objects that are made of arrays on the CPU."""
    return m.context or myelin.Context(m.backend)


@adapts("ternary_gemv", "ternary_gemm")
def product(m, op):
    def call(words, scales, x, x_scales, group_size, mode):
        weights = m.TernaryWeights(words, scales, len(x), group_size=group_size)
        return getattr(m, op)(weights, x, x_scales=given(np.float32(x_scales).ravel()), mode=mode)

    return call


@adapts()
def cosine_top_k(m, op):
    def call(queries, keys, k, index):
        return m.cosine_top_k(queries, m.CosineIndex(keys) if index == "yes" else keys, max(k, 0))

    return call


@adapts()
def cosine_bounds(m, op):
    return lambda queries, keys: m.cosine_bounds(queries, m.CosineIndex(keys))


@adapts()
def fused_routing(m, op):
    def call(scores, k, state, adaptation, kind, scale, bias, bias_scale):
        bias = bias.reshape(scores.shape) if bias.size else None
        return m.fused_routing(
            scores, k, state, adaptation, kind=kind, scale=scale, bias=bias, bias_scale=bias_scale
        )

    return call


def bits(flags):
    padded = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 32) * 32), np.uint8)
    padded[..., : flags.shape[-1]] = flags != 0
    return np.packbits(padded, -1, "little").view(np.uint32)


def signal(m, values, axes=1):
    if values.dtype != np.uint8:
        return values
    neurons = values.shape[-axes:]
    flat = values.reshape(*values.shape[:-axes], int(np.prod(neurons)))
    return myelin.Spikes(m.array(bits(flat)), neurons)


def in_ticks(values):
    """As [ticks, batch, neurons]."""
    return values[:, None] if values.ndim == 2 else values.reshape((1, 1, *values.shape)[-3:])


def state(m, values, shape, dtype=np.float32):
    return m.array(values.reshape(shape) if values.size else np.zeros(shape), dtype)


def synapses(m, weights, mask):
    if mask.size == 0:
        return m.Synapses(weights)
    exists = mask != 0
    starts = np.concatenate([[0], np.cumsum(exists.sum(1))])
    columns = np.nonzero(exists)[1].astype(np.int32)
    return myelin.Synapses.sparse(
        weights[exists], starts, columns, weights.shape[1], context=host_context(m)
    )


def recorded(record, results):
    names = {"all": ["spikes", "counts", "membranes"], "nothing": []}.get(record, [record])
    return dict(zip(names, results if record == "all" else [results], strict=False))


@adapts("lif_step", "lif_step_weighted", "lif_step_recurrent", "gif_step")
def neurons(m, op):
    def call(**a):
        drive = in_ticks(a.pop("input") if "input" in a else a.pop("currents"))
        layer = [synapses(m, a.pop("weights"), a.pop("mask"))] if op != "lif_step" else []
        shape = (drive.shape[1], layer[0].neurons if layer else drive.shape[2])
        kept = {
            "membrane": state(m, a.pop("membrane"), shape),
            "refractory": state(m, a.pop("refractory"), shape, np.uint32),
        }
        options = {"record": a.pop("record")}
        if op == "gif_step":
            kept["adaptation"] = state(m, a.pop("adaptation"), shape)
            currents = a.pop("currents")
            options["currents"] = currents.reshape(len(drive), *shape) if currents.size else None
            options["gif"] = myelin.Gif(**a)
        else:
            if op == "lif_step_recurrent":
                words = (shape[0], -(-shape[1] // 32))
                kept["last_spikes"] = state(m, a.pop("last_spikes"), words, np.uint32)
                options |= {"currents": drive} if drive.shape[2] else {"ticks": len(drive)}
            a["multi_spike"] = a.get("multi_spike") == "yes"
            options["lif"] = myelin.Lif(
                **{key: m.array(v) if isinstance(v, np.ndarray) else v for key, v in a.items()}
            )
        inputs = [] if op == "lif_step_recurrent" else [signal(m, drive)]
        return kept | recorded(
            options["record"], getattr(m, op)(*layer, *inputs, **kept, **options)
        )

    return call


@adapts()
def synaptic_current(m, op):
    def call(weights, input, mask, bias):
        return m.synaptic_current(synapses(m, weights, mask), signal(m, input), bias=given(bias))

    return call


def as_lists(options):
    return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in options.items()}


@adapts()
def spike_conv2d(m, op):
    def call(input, weights, bias, **options):
        return m.spike_conv2d(signal(m, input, 3), weights, bias=given(bias), **as_lists(options))

    return call


@adapts()
def spike_pool2d(m, op):
    return lambda input, **options: m.spike_pool2d(signal(m, input, 3), **as_lists(options))


@adapts()
def scale_signal(m, op):
    def call(input, scale, addend):
        addend = addend.reshape(input.shape) if addend.size else None
        return m.scale_signal(signal(m, input), scale=scale, addend=addend)

    return call


@adapts("spike_rate", "count_spikes")
def tally(m, op):
    def call(input, **a):
        drive = in_ticks(input)
        values = a.pop("rates" if op == "spike_rate" else "totals")
        kept = state(m, values, drive.shape[1:], values.dtype)
        getattr(m, op)(signal(m, drive), *a.values(), kept)
        return kept

    return call


@adapts()
def reset_membrane(m, op):
    def call(membrane, value):
        m.reset_membrane(kept := m.array(membrane), value=value)
        return kept

    return call


@adapts()
def stdp(m, op):
    def call(weights, pre, post, mask, pre_traces, post_traces, dt, **rule):
        layer = synapses(m, weights, mask)
        traces = state(m, pre_traces, pre.shape), state(m, post_traces, post.shape)
        m.stdp(layer, bits(pre), bits(post), *traces, dt=dt, rule=myelin.StdpRule(**rule))
        count = np.count_nonzero(mask) if mask.size else weights.size
        changed = layer.weights(out=m.array(np.zeros(count), np.float32))
        return changed if mask.ndim == 2 else changed.reshape(weights.shape), *traces

    return call


@adapts("sat_step", "sat_scores")
def walk(m, op):
    def call(clauses, variables, assignments, **options):
        formula = myelin.SatFormula(clauses, variables, context=host_context(m))
        start = m.array(assignments)
        if options.pop("in_place", "no") == "yes":
            scores = [m.array(np.zeros(len(start)), t) for t in (np.int32, np.int32, np.uint32)]
            options["out"] = (start, *scores)
        return getattr(m, op)(formula, start, **options)

    return call if op == "sat_step" else lambda c, v, a: call(c, v, a)


@adapts()
def sat_extract(m, op):
    return lambda a, variables, walker: m.sat_extract(a, variables, np.array(walker, np.int32))


def count_of(length):
    return np.array(length, np.uint32).reshape(()) if np.size(length) else None


@adapts(
    *"sort sort_pairs reduce_sum reduce_min reduce_max argmin_by_key inclusive_scan".split(),
    *"exclusive_scan predicate_mask compact run_length_encode histogram histogram_even".split(),
)
def primitive(m, op):
    def call(length, **a):
        a.pop("layout", None)
        if "range" in a:
            a["range"] = tuple(a["range"].tolist())
        a |= dict(zip(("operand", "upper"), np.ravel(a.pop("operands", [])).tolist(), strict=False))
        results = getattr(m, op)(length=count_of(length), **a)
        if op.startswith(("reduce", "argmin", "histogram")):
            return results
        if op in ("compact", "run_length_encode"):
            return *(each[: int(m.read(results[-1]))] for each in results[:-1]), results[-1]
        used = int(np.ravel(length)[0]) if np.size(length) else None
        return tuple(each[:used] for each in results) if op == "sort_pairs" else results[:used]

    return call


@adapts()
def compact_records(m, op):
    compact = primitive(m, "compact")
    return lambda keys, values, mask, length: (
        compact(length, x=keys, mask=mask)[0],
        *compact(length, x=values, mask=mask),
    )


@adapts()
def rope(m, op):
    def call(x, positions, theta, rotated, pairing):
        frequencies = myelin.rope_frequencies((rotated or x.shape[-1]) // 2, theta=theta)
        return m.rope(in_ticks(x), np.ravel(np.uint32(positions)), frequencies, pairing=pairing)

    return call


def halves(m, cache):
    with np.errstate(over="ignore"):
        return m.array(cache.view(np.float16) if cache.dtype == np.uint16 else cache, np.float16)


@adapts("kv_cache_write", "kv_cache_read", "attention")
def cached(m, op):
    def call(k_cache, v_cache, **a):
        caches = {"k_cache": halves(m, k_cache), "v_cache": halves(m, v_cache)}
        results = getattr(m, op)(**caches, **a)
        return caches if op == "kv_cache_write" else results

    return call
