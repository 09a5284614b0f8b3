"""What all calls share: results, `out`, refusals and threads."""

import gc
import re
from concurrent.futures import ThreadPoolExecutor

import myelin
import numpy as np
import pytest


def floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def test_results_are_of_the_inputs_library_and_keep_the_leading_axes(m):
    x = m.array(floats(2, 3, 5))
    indices, chosen = m.routing_top_k(x, 2)
    assert type(indices) is type(chosen) is type(x)
    due = myelin.oracle.routing_top_k(m.read(x).reshape(6, 5), 2)
    assert m.read(indices).tolist() == due.indices.reshape(2, 3, 2).tolist()


def test_out_is_written_where_it_lies_and_returned(m):
    whole = m.array(np.full(9, 7), np.float32)
    part = whole[1:4]
    assert m.add(m.array([1, 2, 3], "f4"), m.array([1, 1, 1], "f4"), out=part) is part
    assert m.read(whole).tolist() == [7, 2, 3, 4, 7, 7, 7, 7, 7]


def test_an_op_may_work_in_place_only_if_its_page_says_so(m):
    x = m.array([1, 2, 3], np.float32)
    m.mul(x, x, out=x)
    assert m.read(x).tolist() == [1, 4, 9]
    for call in (lambda: m.sort(x, out=x), lambda: m.silu(x[:2], out=x[1:])):
        with pytest.raises(myelin.InvalidInput, match="overlaps"):
            call()
    assert m.read(x).tolist() == [1, 4, 9]


def test_a_count_stays_with_the_arrays(m):
    x = m.array([5, -1, 3, -2, 4], np.int32)
    kept, count = m.compact(x, m.predicate_mask(x, "gt", 0))
    assert m.read(m.sort(kept, length=count))[:3].tolist() == [3, 4, 5]
    assert m.read(m.reduce_sum(kept, length=count)) == 12


def test_out_keeps_what_lies_past_a_count(m):
    out = m.array(np.full(4, 7), np.float32)
    m.sort(m.array([4, 3, 2, 1], np.float32), length=m.array(2, np.int32), out=out)
    assert m.read(out).tolist() == [3, 4, 7, 7]


def test_prepared_objects_outlive_their_arrays_and_bring_their_context(m):
    keys = floats(300, 40)
    index = m.CosineIndex(m.array(keys))
    gc.collect()
    litter = [m.array(np.zeros_like(keys)) for _ in range(4)]
    found, _ = myelin.cosine_top_k(m.array(keys[:3]), index, 1)
    assert m.read(found).tolist() == [[0], [1], [2]]
    assert (index.count, index.dim, len(litter)) == (300, 40, 4)


def test_a_saved_index_opens_on_the_cpu(m, tmp_path):
    keys = floats(50, 8)
    m.CosineIndex(keys).save(tmp_path / "ключи.index")
    found = myelin.cosine_top_k(keys[7], myelin.CosineIndex.load(tmp_path / "ключи.index"), 3)
    assert found[0].tolist() == myelin.oracle.cosine_top_k(keys[7:8], keys, 3).indices[0].tolist()
    with pytest.raises(myelin.InvalidInput, match="missing"):
        myelin.CosineIndex.load(tmp_path / "missing")


def test_the_solver_gives_a_model_or_says_why_not(m):
    context = myelin.Context(m.backend)
    result = myelin.sat_solve(np.int32([1, 2, 0, -1, 0, -2, 3, 0]), 3, context=context)
    assert (result.end, result.values.tolist(), result.false_clauses) == ("solved", [0, 1, 1], 0)
    result = myelin.sat_solve(np.int32([1, 0, -1, 0]), 1, max_flips=9, walkers=1, context=context)
    assert (result.end, result.false_clauses) == ("flip_limit", 1)


X, CACHE = floats(2, 4), np.zeros((1, 2, 1, 4), np.float16)
REST = floats(4), np.zeros(4, np.uint32)
REFUSALS = [
    (TypeError, "silu: x is float64, but must be float32", lambda m: m.silu(np.zeros(3))),
    (TypeError, "x is of the type list", lambda m: m.silu([1.0, 2.0])),
    (TypeError, "keys is int64, but must be uint32, int32 or", lambda m: m.sort(np.arange(3))),
    (TypeError, "x is float32, but must be uint32 or int32", lambda m: m.histogram(X[0], 2)),
    (TypeError, "out is int32", lambda m: m.silu(X, out=np.zeros((2, 4), np.int32))),
    (ValueError, "b has the shape (4,), but must have (2, 4)", lambda m: m.add(X, X[0])),
    (ValueError, "out has the shape (8,)", lambda m: m.silu(X, out=floats(8))),
    (ValueError, "must have 1 axis", lambda m: m.sort(X)),
    (ValueError, "must have 1 or more axes", lambda m: m.softmax(np.zeros((), np.float32))),
    (ValueError, "not contiguous", lambda m: m.silu(m.array(X).T)),
    (ValueError, "a has 4 columns, but b has the shape (2, 4)", lambda m: m.matmul(X, X)),
    (ValueError, "one of 'kn', 'nk'", lambda m: m.matmul(X, X, layout="t")),
    (ValueError, "out has too few", lambda m: m.membrane_dvdt(X, X, 1, out=floats())),
    (ValueError, "out has 2 arrays", lambda m: m.silu(X, out=(m.array(X), m.array(X)))),
    (ValueError, "a query has 4 elements", lambda m: m.cosine_batched(X, floats(3, 5))),
    (ValueError, "k is -1", lambda m: m.cosine_top_k(X, X, -1)),
    (ValueError, "group_size", lambda m: m.ternary_quantize(X, group_size=0)),
    (ValueError, "17 items take 2", lambda m: m.unpack_ternary(np.zeros(1, np.uint32), 17)),
    (ValueError, "uint32 cannot hold", lambda m: m.predicate_mask(REST[1], "lt", -1)),
    (ValueError, "upper end", lambda m: m.predicate_mask(X[0], "within", 1)),
    (ValueError, "256", lambda m: m.histogram(REST[1], 2**40)),
    (ValueError, "neither one tick nor", lambda m: m.lif_step(floats(2, 3, 4), *REST)),
    (ValueError, "at least 1", lambda m: m.spike_pool2d(floats(1, 2, 2), 2, stride=0)),
    (ValueError, "must agree", lambda m: m.attention(floats(1, 1, 1, 3), CACHE, CACHE, REST[1])),
]


@pytest.mark.parametrize(("kind", "text", "call"), REFUSALS, ids=[each[1] for each in REFUSALS])
def test_a_wrong_argument_is_named(m, kind, text, call):
    with pytest.raises(kind, match=re.escape(text)):
        call(m)
    assert m.read(m.add(X, X)).tolist() == (2 * X).tolist()


def test_threads_share_a_context(m):
    def work(seed):
        x = floats(3000, seed=seed)
        return all((m.read(m.sort(x)) == np.sort(x)).all() for _ in range(3))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))
