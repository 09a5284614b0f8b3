"""How myelin.oracle takes its arguments and gives its results."""

import inspect
import pickle

import myelin
import numpy as np
import pytest
from myelin import oracle


def test_lists_and_numbers_take_the_type_that_fits():
    assert oracle.pack_ternary([-1, 0, 1, 1]).tolist() == [82]
    assert oracle.sort([2, 1]).dtype == np.uint32
    assert oracle.sort([2, -1]).dtype == np.int32
    assert oracle.sort([2, 0.5]).tolist() == [0.5, 2]
    assert oracle.predicate_mask(np.float32([1, 3]), 2, test="gt").tolist() == [0, 1]


def test_several_results_are_a_named_tuple_in_the_ops_order():
    results = oracle.sort_pairs([5, 0], np.arange(2))
    assert results._fields == ("keys", "values")
    assert [each.tolist() for each in results] == [[0, 5], [1, 0]]
    assert oracle.routing_top_k([1, 3], 1, probabilities=False).tolist() == [1]


def test_a_state_is_returned_and_the_argument_is_left_alone():
    membrane = np.float32([0.5])
    results = oracle.lif_step([0.25], membrane=membrane, decay=1)
    assert (results.membrane.tolist(), membrane.tolist()) == ([0.75], [0.5])


def test_any_layout_is_read_right():
    x = np.arange(6, dtype=">f4").reshape(2, 3).T
    assert oracle.matmul(x, np.eye(2, dtype=np.float32)).tolist() == x.tolist()


@pytest.mark.parametrize(
    ("kind", "text", "call"),
    [
        (TypeError, "x is float64, but must be float32", lambda: oracle.silu(np.zeros(2))),
        (TypeError, "values is int64, but must be int8", lambda: oracle.pack_ternary([300])),
        (TypeError, "keys is int64", lambda: oracle.sort(np.arange(2))),
        (TypeError, "missing a required argument: 'b'", lambda: oracle.add([1])),
        (myelin.InvalidInput, "kind must be one of", lambda: oracle.softmax([1], kind="odds")),
        (myelin.InvalidInput, "add: ", lambda: oracle.add([1], [1, 2])),
    ],
)
def test_nothing_is_converted_at_a_loss(kind, text, call):
    with pytest.raises(kind, match=text):
        call()


def test_help_shows_the_arguments():
    assert list(inspect.signature(oracle.rms_norm).parameters) == ["x", "weights", "epsilon"]
    assert "added to the mean square" in oracle.rms_norm.__doc__


def test_whole_numbers_are_not_rounded_to_fit():
    with pytest.raises(TypeError, match="x is int64"):
        myelin.oracle.reduce_min([2**31 + 1, 2**32])


def test_results_can_be_sent_to_another_process():
    results = myelin.oracle.routing_top_k([[1, 2]], 1)
    assert pickle.loads(pickle.dumps(results)).indices.tolist() == [[1]]
