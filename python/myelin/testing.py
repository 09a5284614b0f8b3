"""Holds any Python callable to an op's edge cases and spec."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from myelin import _calling, _evidence, _inputs, _values
from myelin._values import Values

__all__ = ["CheckFailed", "Report", "check"]

_MOST_DRAWS_FOR_A_CASE = 50
_MOST_PRINTED_ELEMENTS = 64


class CheckFailed(AssertionError):
    """`arguments` has the smallest failing input that was found, as NumPy arrays and words."""

    def __init__(self, message: str, arguments: Values | None = None) -> None:
        super().__init__(message)
        self.arguments = arguments or {}


@dataclass(frozen=True)
class Report:
    """How many inputs passed, how many of those with other bits than the oracle's, and how many
    were left out by `where` or for want of an argument."""

    passed: int
    inexact: int
    left_out: int


class _Finding(NamedTuple):
    """Shrinking keeps to one kind, so that it stays with one fault."""

    kind: str
    text: str = ""
    cause: Exception | None = None


_PASSES = ("exact", "inexact", "empty")
_LEFT_OUT = "left out"


@dataclass
class _Judge:
    fn: Callable[..., Any]
    op: _evidence.Op
    exact: bool
    flush: bool
    convert: Callable[[Any], Any] | None
    where: Callable[[Values], Any] | None

    def __post_init__(self) -> None:
        self.by_position, self.by_name = _calling.plan_call(self.fn, self.op)
        self.defaults = {each.name: each.default for each in self.op.parameters}

    def narrowed(self, drawn: Values) -> Values:
        """What fn takes. The oracle uses its defaults for the rest."""
        own = {
            name: drawn.get(name, self.defaults[name]) for name in self.by_position + self.by_name
        }
        return _calling.flushed(own) if self.flush else own

    def call(self, arguments: Values) -> Any:
        given = {name: _calling.as_given(value) for name, value in arguments.items()}
        if self.convert:
            given |= {
                name: self.convert(v) for name, v in given.items() if isinstance(v, np.ndarray)
            }
        keywords = {name: given[name] for name in self.by_name}
        return self.fn(*map(given.get, self.by_position), **keywords)

    def judge(self, drawn: Values) -> _Finding:
        arguments = self.narrowed(drawn)
        try:
            expected = self.op.oracle(arguments)
        except ValueError:
            return _Finding(_LEFT_OUT)
        if self.where and not self.where({k: _calling.as_given(v) for k, v in arguments.items()}):
            return _Finding(_LEFT_OUT)
        try:
            returned = self.call(arguments)
        except Exception as error:
            return _Finding(type(error).__name__, f"it raised {error!r}", error)
        try:
            results = _calling.as_results(returned, expected)
        except ValueError as error:
            return _Finding("form", str(error))
        return self.compare(
            arguments, expected, _calling.flushed(results) if self.flush else results
        )

    def compare(self, arguments: Values, expected: Values, results: Values) -> _Finding:
        text = _evidence.difference(expected, results)
        if text is None:
            return _Finding("exact" if any(due.size for due in expected.values()) else "empty")
        if not self.exact and any(due.dtype == np.float32 for due in expected.values()):
            violation = self.op.violation(arguments, results)
            if violation is None:
                return _Finding("inexact")
            text = f"{violation}; {text}"
        if any(_evidence.difference(each, _calling.flushed(each)) for each in (arguments, results)):
            text += " (there are subnormals, which flush=True takes out)"
        return _Finding("wrong", text)

    def require(self, place: str, drawn: Values, record: list[int] | None = None) -> str:
        """The kind of the finding, unless it is a fault. `record` has the choices of a draw."""
        first = self.judge(drawn)
        if first.kind in (*_PASSES, _LEFT_OUT):
            return first.kind

        def fails(candidate: Values) -> bool:
            return self.judge(candidate).kind == first.kind

        smaller = drawn if record is None else self.op.shrink(record, fails)
        smaller = _inputs.trimmed(self.narrowed(smaller), fails)
        last = self.judge(smaller)
        # A fault that comes and goes may not show a second time.
        arguments, finding = (
            (smaller, last) if last.kind == first.kind else (self.narrowed(drawn), first)
        )
        lines = [f"{self.op.name} failed on {place}. Shrunken: {finding.text}"]
        with np.printoptions(threshold=_MOST_PRINTED_ELEMENTS, floatmode="unique"):
            lines += [f"  {name} = {_calling.as_given(v)!r}" for name, v in arguments.items()]
        raise CheckFailed("\n".join(lines), arguments) from finding.cause


def check(
    fn: Callable[..., Any],
    op: str,
    *,
    cases: int = 200,
    seed: int = 1,
    exact: bool = False,
    flush: bool = False,
    convert: Callable[[Any], Any] | None = None,
    where: Callable[[dict[str, Any]], Any] | None = None,
) -> Report:
    """Runs fn on `cases` drawn inputs and the op's edge cases, and raises CheckFailed at a fault.

    fn gets the arguments of `myelin.oracle`'s function: the required ones, and those of the others
    that it names. It returns the oracle's results as an array, a tuple in their order, or a dict.

    exact: ask for the oracle's bits. Otherwise floats may lie anywhere within the spec's bound.
    flush: make zeros of the subnormals in its arguments and results, for a kernel that keeps them.
    convert: turns each NumPy array into what fn takes, such as `cupy.asarray`.
    where: gets fn's arguments by name, before `convert`, and says whether fn is meant for them.
    """
    if op not in _values.OPS:
        raise ValueError(f"there is no op '{op}'; the ops are {', '.join(_values.OPS)}")
    if cases < 1:
        raise ValueError(f"cases is {cases}, but must be at least 1")
    entry = _values.OPS[op]
    judge = _Judge(fn, entry, exact, flush, convert, where)
    kinds: Counter[str] = Counter()
    for index in range(cases * _MOST_DRAWS_FOR_A_CASE):
        kinds[judge.require(f"input {index} of seed {seed}", *entry.draw(seed % 2**64, index))] += 1
        if kinds.total() - kinds[_LEFT_OUT] == cases:
            break
    for name, arguments in _inputs.edge_cases(entry):
        kinds[judge.require(f"the edge case '{name}'", arguments)] += 1
    if kinds["exact"] + kinds["inexact"] == 0:
        raise CheckFailed(f"{op} was not checked: every input was left out, or has no results")
    return Report(kinds.total() - kinds[_LEFT_OUT], kinds["inexact"], kinds[_LEFT_OUT])
