"""`myelin run` on the backend under test."""

import math

import numpy as np
import pytest
from samples import save

# The rows (-1, 0, 1, 1) and (1, -1, 0, 1).
MATRIX = "words=[[0x52],[0x49]] scales=[[0.5,2],[1,0.25]] group_size=2"
FIRED = {"membrane": [0], "refractory": [2]}
EXAMPLES = [
    ("pack_binary values=[1,0,1,1]", {"words": [0xD]}),
    ("pack_binary values=[]", {"words": []}),
    ("unpack_binary words=13 count=4", {"values": [1, 0, 1, 1]}),
    ("pack_ternary values=[-1,0,1,1]", {"words": [0x52]}),
    ("pack_ternary values=[[-7,0,9,1],[1,-1,0,1]]", {"words": [[0x52], [0x49]]}),
    ("unpack_ternary words=[0x349] count=5", {"values": [1, -1, 0, 1, 0]}),
    (
        "ternary_quantize weights=[[-0.5,0,2,2],[1,-1,0,0.25]] group_size=2",
        {"words": [[0x52], [0x49]], "scales": [[0.5, 2], [1, 0.25]]},
    ),
    (f"ternary_gemv {MATRIX} x=[1,2,3,4]", {"y": [13.5, 0]}),
    (f"ternary_gemv {MATRIX} x=[1,2,3,4] mode=chain", {"y": [13.5, 0]}),
    (f"ternary_gemv {MATRIX} x=[1,2,3,4] x_scales=2 --dtype int8", {"y": [27, 0]}),
    (f"ternary_gemm {MATRIX} x=[[1,2],[2,4],[3,6],[4,8]]", {"y": [[13.5, 27], [0, 0]]}),
    (f"ternary_gemv {MATRIX} x=[1,inf,3,4] mode=chain", {"y": ["nan", "-inf"]}),
    (f'ternary_gemv {MATRIX} x=[1,"nan",3,4] mode=chain_skip_zeros', {"y": [13.5, "nan"]}),
    (f'ternary_gemv {MATRIX} x=["-inf",2,3,4] mode=chain', {"y": ["inf", "-inf"]}),
    ("cosine_batched queries=[[1,0]] keys=[[0,1],[2,0],[-4,0]]", {"scores": [[0, 1, -1]]}),
    (
        "cosine_top_k queries=[[1,0]] keys=[[0,1],[2,0],[1,0]] k=4",
        {"indices": [[1, 2, 0, -1]], "scores": [[1, 1, 0, "-inf"]]},
    ),
    ("cosine_bounds queries=[[1,0]] keys=[[2,0]]", {"bounds": [[pytest.approx(1.01, abs=0.01)]]}),
    ("softmax x=[[1,2,3]]", {"y": [[0.09003057, 0.24472848, 0.66524094]]}),
    ("routing_top_k scores=[[0,-inf,0]] k=2", {"indices": [[0, 2]], "probabilities": [[0.5, 0.5]]}),
    (
        "routing_entropy scores=[[0,0,0,0],[0,0,-inf,-inf]]",
        {"entropies": [2, 1], "max": 2, "sum": 3},
    ),
    ("adjusted_argmax state=[1,2,1] adaptation=[0,4,0] scale=0.5", {"index": 0, "score": 1}),
    (
        "fused_routing scores=[[0,-inf,0]] k=1 state=[3] adaptation=[4] scale=0.5",
        {"indices": [[0]], "probabilities": [[0.5]], "winner_index": 0, "winner_score": 1}
        | {"entropies": [1], "entropy_max": 1, "entropy_sum": 1},
    ),
    (
        "fused_routing scores=[[2,0]] bias=[[-1,1]] k=1 state=[3] adaptation=[4] scale=0.5",
        {"indices": [[0]], "probabilities": [[0.5]], "winner_index": 0, "winner_score": 1}
        | {"entropies": [1], "entropy_max": 1, "entropy_sum": 1},
    ),
    ("neuro_bias_logits logits=[1,2] bias=[4,-2] scale=0.5", {"biased": [3, 1]}),
    ("membrane_dvdt previous=[1,2] now=[2,-1] dt=0.5", {"max": 6, "sum": 8}),
    ("poisson_encode rates=[1,0,1] ticks=2", {"spikes": [[5], [5]]}),
    (
        "lif_step currents=[[0.5],[0.75]] decay=1",
        {"spikes": [[0], [1]], "counts": [[0], [1]], "membranes": [[0.5], [0]]} | FIRED,
    ),
    ("lif_step_weighted weights=[[0.5,0.25]] input=[1,2] record=counts", {"counts": [1]} | FIRED),
    (
        "lif_step_recurrent weights=[[0,0],[1,0]] currents=[[1,0],[0,0]] record=spikes",
        {"spikes": [[1], [2]], "last_spikes": [2], "membrane": [0, 0], "refractory": [1, 2]},
    ),
    (
        "gif_step weights=[[0.5]] input=[1] record=nothing",
        {"adaptation": [0], "membrane": [0.375], "refractory": [0]},
    ),
    ("synaptic_current weights=[[1,2,4]] input=[[1,0,3]] bias=[0.5]", {"currents": [[13.5]]}),
    ("synaptic_current weights=[[1,2,4]] input=[[1,0,1]] mask=[[0,1,1]]", {"currents": [[4]]}),
    ("spike_conv2d input=[[[[1,2,3]]]] weights=[[[[1,10]]]]", {"currents": [[[[21, 32]]]]}),
    ("spike_pool2d input=[[[[1,2],[3,4]]]] taps=2 pooling=average", {"pooled": [[[[2.5]]]]}),
    ("scale_signal input=[1,2] scale=3 addend=[1,1]", {"scaled": [4, 7]}),
    ("spike_rate input=[[1],[0]] alpha=0.5 --dtype u8", {"rates": [0.25]}),
    ("count_spikes input=[[1,0],[2,5]]", {"totals": [3, 5]}),
    ("reset_membrane membrane=[1,2] value=-1", {"membrane": [-1, -1]}),
    (
        "stdp weights=[[1,-1]] pre=[1,0] post=[0] post_traces=[1] dt=0 depression=0.25",
        {"weights": [[0.75, -1]], "pre_traces": [1, 0], "post_traces": [1]},
    ),
    ("sat_initialize variables=5 walkers=2", {"assignments": [[5], [1]]}),
    (
        "sat_step clauses=[1,0,-2,0] variables=2 assignments=[[2]] flips=9",
        {"assignments": [[1]], "lowest_flips": [2], "lowest_scores": [0], "scores": [0]},
    ),
    ("sat_scores clauses=[1,2,0,-1,0] variables=2 assignments=[[0],[2]]", {"scores": [1, 0]}),
    ("sat_check scores=[1,0]", {"solved": [0, 1]}),
    ("sat_best scores=[3,2,2]", {"score": 2, "walker": 1}),
    ("sat_extract assignments=[[0],[6]] variables=3 walker=1", {"values": [0, 1, 1]}),
    ("sort keys=[2,nan,-inf,-1] --dtype f32", {"keys": ["-inf", -1, 2, "nan"]}),
    ("sort keys=[7,6,5] length=2", {"keys": [6, 7]}),
    ("sort_pairs keys=[5,0] values=[0,1]", {"keys": [0, 5], "values": [1, 0]}),
    (
        "sort_pairs keys=[5,-1] values=[0,1] layout=records --dtype i32",
        {"keys": [-1, 5], "values": [1, 0]},
    ),
    ("reduce_sum x=[4294967295,3]", {"sum": 2}),
    ("reduce_min x=[3,-1] --dtype i32", {"min": -1}),
    ("reduce_max x=[nan,0.5] --dtype f32", {"max": 0.5}),
    ("argmin_by_key keys=[5,2] values=[0,9]", {"key": 2, "value": 9}),
    ("inclusive_scan x=[3,1,1,7,3]", {"y": [3, 4, 5, 12, 15]}),
    ("exclusive_scan x=[3,1,1,7,3]", {"y": [0, 3, 4, 5, 12]}),
    ("predicate_mask x=[3,1,1,7,3] test=ge operands=3", {"mask": [1, 0, 0, 1, 1]}),
    ("compact x=[3,1,1,7,3] mask=[1,0,0,1,1]", {"values": [3, 7, 3], "count": 3}),
    (
        "compact_records keys=[5,2] values=[0,9] mask=[0,1]",
        {"keys": [2], "values": [9], "count": 1},
    ),
    (
        "run_length_encode x=[3,1,1,7,3]",
        {"values": [3, 1, 7, 3], "lengths": [1, 2, 1, 1], "count": 4},
    ),
    ("histogram x=[3,1,1,7,3] bins=4", {"counts": [0, 2, 0, 2]}),
    ("histogram_even x=[0,0.5,0.75,1] bins=2 range=[0,1] --dtype f32", {"counts": [1, 2]}),
    ("matmul a=[[1,2],[3,4]] b=[[1,0,2],[0,1,2]]", {"c": [[1, 2, 6], [3, 4, 14]]}),
    ("matmul a=[1,2] b=[[1,0],[2,2]] layout=nk", {"c": [1, 6]}),
    (
        "rms_norm x=[3,4] weights=[1,1] epsilon=0",
        {"y": pytest.approx([0.8485281, 1.1313708], 2e-7)},
    ),
    ("rope x=[1,0] positions=1", {"y": pytest.approx([0.5403023, 0.841471], 2e-7)}),
    (
        "rope x=[1,0,7] positions=1000000 rotated=2 pairing=interleaved",
        {"y": pytest.approx([math.cos(1e6), math.sin(1e6), 7], abs=1e-7)},
    ),
    ("silu x=[1,0]", {"y": [0.7310586, 0]}),
    ("add a=[[1,2]] b=[[3,-2]]", {"y": [[4, 0]]}),
    ("mul a=[1,2] b=[3,-2]", {"y": [3, -4]}),
    (
        "kv_cache_write k=[[[1]]] v=[[[1e5]]] lengths=2"
        " k_cache=[[[7]],[[7]]] v_cache=[[[0]],[[0]]]",
        {"k_cache": [[[7]], [[0x3C00]]], "v_cache": [[[0]], [[0x7C00]]]},
    ),
    (
        "kv_cache_read k_cache=[[[0x3C00]]] v_cache=[[[0xC100]]] lengths=1 tokens=2",
        {"k": [[[0]], [[1]]], "v": [[[0]], [[-2.5]]]},
    ),
    (
        "attention q=[[[0]],[[0]],[[0]]] k_cache=[[[1]],[[2]]] v_cache=[[[2]],[[6]]] lengths=2",
        {"y": [[[0]], [[2]], [[4]]]},
    ),
]


def test_every_op_has_an_example(cpu):
    ops = {op["name"] for op in cpu.json("info")["ops"]}
    assert {words.split()[0] for words, _ in EXAMPLES} == ops


@pytest.mark.parametrize(("words", "outputs"), EXAMPLES)
def test_worked_examples(myelin, words, outputs):
    report = myelin.json("run", *words.split())
    assert report == {"op": words.split()[0], "backend": myelin.backend, "outputs": outputs}


def test_minus_zero_is_kept(myelin):
    words = "ternary_gemv words=[[2]] scales=[[1e-30]] x=1e-30 mode=chain".split()
    [y] = myelin.json("run", *words)["outputs"]["y"]
    assert (y, math.copysign(1, y)) == (0, -1)


def test_files_go_from_one_op_to_the_next(myelin):
    save("w.npy", np.array([[-0.5, 0, 2, 2], [1, -1, 0, 0.25]], ">f8", order="F"))
    result = myelin("run", "ternary_quantize", "weights=w.npy", "group_size=2", "-o", "new/q")
    assert result.stdout == ""
    assert np.load("new/q/words.npy").dtype == np.uint32

    # Only an int8 x may have x_scales, so this shows that the file's type is kept.
    save("x.npy", np.int8([1, 2, 3, 4]))
    files = "words=new/q/words.npy scales=new/q/scales.npy x=x.npy group_size=2 x_scales=2".split()
    assert myelin("run", "ternary_gemv", *files).stdout == "y = [27.0, 0.0]\n"
    assert "int8" in myelin.refusal("run", "ternary_gemv", *files, "--dtype", "f32")


@pytest.mark.parametrize(
    ("array", "words", "outputs"),
    [
        (np.float64([4e9, 4e9]), "reduce_sum", {"sum": 8e9}),
        (np.float16([1.5, -2]), "reduce_min", {"min": -2.0}),
        (np.int64([3, -1]), "reduce_min", {"min": -1}),
        (np.int64([3, 4e9]), "reduce_max", {"max": 4000000000}),
        (np.float32([0.25, 1]), "predicate_mask test=lt operands=0.5", {"mask": [1, 0]}),
    ],
)
def test_a_file_keeps_its_kind_of_number(myelin, array, words, outputs):
    assert myelin.json("run", *words.split(), f"x={save('x.npy', array)}")["outputs"] == outputs


def test_a_cache_is_bits_or_numbers_by_its_file(myelin):
    halves = np.float16([[[1.5]], [[-2]]])
    for cache, wrong in ((halves, "u16"), (halves.view(np.uint16), "f32")):
        caches = [f"k_cache={save('c.npy', cache)}", "v_cache=c.npy", "lengths=2"]
        assert myelin.json("run", "kv_cache_read", *caches)["outputs"]["k"] == [[[-2]]]
        written = myelin.json("run", "kv_cache_write", "k=[[[0]]]", "v=[[[0]]]", *caches)
        assert written["outputs"]["k_cache"] == [[[0x3E00]], [[0]]]
        assert "their bits" in myelin.refusal("run", "kv_cache_read", *caches, "--dtype", wrong)
