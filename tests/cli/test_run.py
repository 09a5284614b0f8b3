"""`myelin run` on the backend under test."""

import math

import numpy as np
import pytest
from samples import OPS, save

# The rows (-1, 0, 1, 1) and (1, -1, 0, 1).
MATRIX = "words=[[0x52],[0x49]] scales=[[0.5,2],[1,0.25]] group_size=2"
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
]


def test_every_op_has_an_example():
    assert {words.split()[0] for words, _ in EXAMPLES} == set(OPS)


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
