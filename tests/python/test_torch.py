"""What is particular to PyTorch's tensors."""

import myelin
import pytest
import torch


def test_a_gradient_is_never_dropped_in_silence():
    weights = torch.nn.Parameter(torch.ones(3))
    with pytest.raises(myelin.InvalidInput, match="needs a gradient"):
        myelin.silu(weights)
    with torch.no_grad():
        assert myelin.add(weights, weights).tolist() == [2, 2, 2]


def test_a_backward_pass_notices_that_a_saved_tensor_was_written():
    x = torch.ones(3)
    loss = (torch.ones(3, requires_grad=True) * x).sum()
    myelin.silu(torch.ones(3), out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert myelin.silu(torch.zeros(1), out=torch.ones(1)).item() == 0


@pytest.mark.parametrize(
    ("text", "make"),
    [
        ("bfloat16", lambda: torch.ones(2, dtype=torch.bfloat16)),
        ("negated", lambda: torch.ones(1, dtype=torch.complex64).conj().imag),
        ("cannot be shared", lambda: torch.ones(2).to_sparse()),
        ("cannot be shared", lambda: torch.ones(2, device="meta")),
    ],
)
def test_a_tensor_that_is_not_plain_floats_is_refused(text, make):
    with pytest.raises((TypeError, ValueError), match=text):
        myelin.silu(make())


def test_pytorchs_softmax_is_within_the_spec_but_for_rows_with_no_finite_peak():
    def softmax(x):
        return torch.softmax(x, -1)

    def has_peaks(arguments):
        x = torch.from_numpy(arguments["x"])
        # Its order of summation has a wider bound than ours, which shows in long rows.
        return x.numel() > 0 and x.shape[-1] <= 256 and x.amax(-1).isfinite().all()

    options = {"op": "softmax", "convert": torch.from_numpy, "flush": True}
    assert myelin.testing.check(softmax, where=has_peaks, **options).inexact > 0
    with pytest.raises(myelin.testing.CheckFailed):
        myelin.testing.check(softmax, **options)
