"""How a callable under test gets an op's arguments, and how its results are read."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from myelin import _evidence, _values
from myelin._values import Values


def plan_call(fn: Callable[..., Any], op: _evidence.Op) -> tuple[list[str], list[str]]:
    """The op's arguments that fn gets by position, and those that it gets by name."""
    names = [each.name for each in op.parameters]
    required = [each.name for each in op.parameters if each.is_required]
    try:
        signature = inspect.signature(fn)
    except ValueError:
        return required, []
    own = signature.parameters.values()
    named = [each.name for each in own if each.name in names]
    if any(each.kind is each.VAR_POSITIONAL for each in own):
        return required, [name for name in named if name not in required]

    # Its parameters that have no default take the required arguments that it does not name.
    unnamed = (name for name in required if name not in named)
    by_position = [
        each.name if each.name in names else next(unnamed, "")
        for each in own
        if each.kind <= each.POSITIONAL_OR_KEYWORD and each.default is each.empty
    ]
    takes_all = any(each.kind is each.VAR_KEYWORD for each in own)
    by_name = [name for name in (names if takes_all else named) if name not in by_position]
    if "" in by_position or not set(required) <= {*by_position, *by_name}:
        raise TypeError(
            f"fn takes {signature}, but {op.name} needs {', '.join(required)} "
            f"and has {', '.join(names)}"
        )
    return by_position, by_name


def as_results(returned: Any, expected: Values) -> Values:
    """Raises ValueError unless it has the oracle's arrays, or integers that convert to those."""
    names = _values.in_order(expected)
    if not isinstance(returned, Mapping):
        arrays = returned if isinstance(returned, tuple) else (returned,)
        if len(arrays) != len(names) or returned is None:
            count = 0 if returned is None else len(arrays)
            raise ValueError(
                f"it gave {count} results, but there are {len(names)}: {', '.join(names)}"
            )
        returned = dict(zip(names, arrays, strict=True))
    results = {}
    for name, due in expected.items():
        if name not in returned:
            raise ValueError(f"it gave no result '{name}'")
        found = _values.to_numpy(returned[name])
        if found.dtype == np.float16 and due.dtype == np.uint16:
            found = found.view(np.uint16)
        if due.dtype.kind != "f" and (whole := _values.as_integers(found, due.dtype)) is not None:
            found = whole
        if found.dtype != due.dtype:
            raise ValueError(f"{name} is {found.dtype}, but must be {due.dtype}")
        # The oracle gives one row as a matrix.
        if np.squeeze(found).shape != np.squeeze(due).shape:
            raise ValueError(f"{name} has the shape {found.shape}, but must have {due.shape}")
        results[name] = found.reshape(due.shape)
    return results


def as_given(value: Any) -> Any:
    if isinstance(value, str):
        return value
    return value.item() if value.ndim == 0 else value.copy()


def flushed(values: Values) -> Values:
    def flush(array: Any) -> Any:
        if getattr(array, "dtype", None) != np.float32:
            return array
        bits = array.view(np.uint32)
        return (
            np.where(bits & 0x7F800000, bits, bits & 0x80000000).astype(np.uint32).view(np.float32)
        )

    return {name: flush(value) for name, value in values.items()}
