"""myelin.testing.check passes what is right, and finds and shrinks what is not."""

import myelin
import numpy as np
import pytest
from myelin import oracle
from myelin.testing import CheckFailed, check


def failure_of(fn, op, **options):
    with pytest.raises(CheckFailed) as caught:
        check(fn, op, **options)
    return caught.value


def rounded_once(a, b):
    return (a.astype(np.float64) @ b).astype(np.float32)


def are_tame(arguments):
    sizes = [np.abs(each[each != 0]) for each in arguments.values()]
    return all(((each > 1e-10) & (each < 1e10)).all() for each in sizes)


def test_other_bits_within_the_bound_pass_unless_exact():
    report = check(rounded_once, "matmul", cases=30, where=are_tame)
    assert report.passed >= 30
    assert min(report.inexact, report.left_out) > 0
    assert "first difference" in str(failure_of(rounded_once, "matmul", exact=True, where=are_tame))


def test_a_kernel_that_keeps_subnormals_passes_only_with_flush():
    with np.errstate(all="ignore"):
        assert "flush=True" in str(failure_of(lambda a, b: a * b, "mul"))
        assert check(lambda a, b: a * b, "mul", flush=True).passed >= 200


def test_half_precision_is_outside_the_spec():
    def in_halves(a, b):
        return rounded_once(a.view(np.uint32).__and__(0xFFFFE000).view(np.float32), b)

    assert "outside the spec" in str(failure_of(in_halves, "matmul", where=are_tame))


def test_a_dropped_tail_is_shrunken_to_one_element():
    failure = failure_of(
        lambda items: oracle.reduce_sum(items[: len(items) // 4 * 4]), "reduce_sum"
    )
    assert failure.arguments["x"].size <= 3
    assert np.count_nonzero(failure.arguments["x"]) == 1
    assert "x = array(" in str(failure)


def test_an_unstable_sort_is_found():
    def backwards(keys, values):
        return oracle.sort_pairs(keys[::-1], values[::-1])

    assert len(failure_of(backwards, "sort_pairs").arguments["keys"]) <= 4


def test_the_edge_cases_are_run():
    def wrong_far_out(x, positions):
        y = oracle.rope(x, positions)
        return y + 1 if np.any(positions == 1_000_000) else y

    assert "edge case 'rope-at-one-million'" in str(failure_of(wrong_far_out, "rope", cases=1))


def test_an_exception_is_a_fault_with_its_cause_and_an_interrupt_is_not():
    failure = failure_of(lambda x: oracle.silu(x) if x.size < 40 else 1 // 0, "silu")
    assert isinstance(failure.__cause__, ZeroDivisionError)

    def interrupt(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check(interrupt, "silu")


def test_fn_gets_the_optional_arguments_that_it_names():
    seen = set()

    def norm(rows, weights, *, epsilon):
        seen.add(epsilon)
        return oracle.rms_norm(rows, weights, epsilon=epsilon)

    check(norm, "rms_norm", cases=20, exact=True)
    assert len(seen) > 1
    assert check(lambda x, w: oracle.rms_norm(x, w), "rms_norm", cases=20, exact=True).inexact == 0
    assert check(oracle.rms_norm, "rms_norm", cases=20, exact=True).passed >= 20
    with pytest.raises(TypeError, match="rms_norm needs x, weights"):
        check(lambda x: x, "rms_norm")


def test_the_packages_own_functions_can_be_checked_as_they_are():
    assert check(myelin.cosine_batched, "cosine_batched", cases=20, exact=True).passed >= 20


def test_inputs_are_converted_and_may_be_overwritten():
    def in_place(boxed):
        boxed[0][:] = oracle.silu(boxed[0])
        return boxed[0]

    assert check(in_place, "silu", cases=20, convert=lambda x: [x]).inexact == 0


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("gave 0 results", lambda indices, scores: None),
        ("gave 1 results, but there are 2: indices, probabilities", lambda indices, _: indices),
        ("no result 'probabilities'", lambda indices, scores: {"indices": indices}),
        ("float64, but must be float32", lambda i, scores: (i, scores.astype(np.float64))),
        ("has the shape", lambda indices, scores: (indices.T, scores)),
    ],
)
def test_results_of_another_form_are_named(text, change):
    failure = failure_of(lambda s, k: change(*oracle.routing_top_k(s, k)), "routing_top_k")
    assert text in str(failure)


def test_wider_indices_are_taken():
    def wide(scores, k):
        indices, chosen = oracle.routing_top_k(scores, k)
        return indices.astype(np.int64), chosen

    assert check(wide, "routing_top_k", cases=20).inexact == 0


def test_a_check_of_nothing_fails():
    assert "not checked" in str(failure_of(oracle.silu, "silu", cases=1, where=lambda _: False))
    silu_of_nothing = failure_of(lambda x: x, "silu", cases=1, where=lambda a: a["x"].size == 0)
    assert "not checked" in str(silu_of_nothing)


def spoilt(array, random):
    """With one element far from what it was."""
    flat = array.copy().reshape(-1)
    if flat.size:
        place = random.integers(flat.size)
        if flat.dtype == np.float32:
            flat[place] = -3e38 if flat[place] > 0 else 3e38
        else:
            flat.view(f"u{flat.itemsize}")[place] ^= 1 << random.integers(8 * flat.itemsize)
    return flat.reshape(array.shape)


@pytest.mark.parametrize("op", oracle.__all__)
def test_every_result_of_every_op_is_judged(op):
    random = np.random.default_rng(0)
    reference = myelin._values.OPS[op].oracle
    as_arguments = myelin._values.as_arguments
    names = set()

    def spoil(name):
        def fn(**arguments):
            results = reference(as_arguments(myelin._values.OPS[op], arguments))
            names.update(results)
            return {k: spoilt(v, random) if k == name else v for k, v in results.items()}

        return fn

    check(spoil(None), op, cases=20, exact=True)
    for name in sorted(names):
        assert name in str(failure_of(spoil(name), op, cases=40))
