"""Every op's own cases, through the package, with the oracle's bits."""

import inspect

import myelin
import pytest
from adapters import ADAPTERS

# These ask the op list for fewer results, which the package always gives.
UNUSED = {"probabilities", "entropies"}


def plain(m, op):
    def call(**arguments):
        return getattr(m, op)(**arguments)

    own = inspect.signature(getattr(myelin.oracle, op))
    call.__signature__ = own.replace(
        parameters=[
            each.replace(kind=each.KEYWORD_ONLY)
            for each in own.parameters.values()
            if each.name not in UNUSED
        ]
    )
    return call


def fits_the_cache(arguments):
    """Longer lengths are refused where the call can see them."""
    return (
        "k_cache" not in arguments or (arguments["lengths"] <= arguments["k_cache"].shape[1]).all()
    )


@pytest.mark.parametrize("op", myelin.oracle.__all__)
def test_op_gives_the_bits_of_its_oracle(m, op, monkeypatch):
    cases = 30
    if m.backend == "sim":
        # The kernels have their own tests. Here it is the copies that differ.
        cases = 3
        monkeypatch.setattr("myelin._inputs.replays", list)
    fn = ADAPTERS[op](m) if op in ADAPTERS else plain(m, op)
    is_on_host = m.context is not None or m.backend == "cpu"
    where = fits_the_cache if is_on_host else None
    report = myelin.testing.check(fn, op, cases=cases, exact=True, where=where)
    assert report.passed >= cases
