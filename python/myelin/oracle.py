"""The scalar references, whose bits every exact backend gives.

There is a function for each op, with the arguments that `myelin run OP --help` lists. It takes
arrays on any device, or lists, and changes none of them. It gives a NumPy array, or a named tuple
of them, with any state as it is after the call.
"""

import inspect
from collections.abc import Callable
from typing import Any

from myelin import _errors, _evidence, _values


def _function_for(op: _evidence.Op) -> Callable[..., Any]:
    parameters = []
    lines = [f"{op.summary}.", ""]
    for each in op.parameters:
        kind = "str | bool" if each.words == ["yes", "no"] or each.words == ["no", "yes"] else "str"
        parameters.append(
            inspect.Parameter(
                each.name,
                inspect.Parameter.POSITIONAL_OR_KEYWORD
                if each.is_required
                else inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if each.is_required else None,
                annotation=kind if each.words else "ArrayLike",
            )
        )
        lines.append(f"{each.name} ({' or '.join(each.words or each.dtypes)}): {each.help}")
    signature = inspect.Signature(sorted(parameters, key=lambda each: each.kind))

    def function(*arguments: Any, **keywords: Any) -> Any:
        given = _values.as_arguments(op, signature.bind(*arguments, **keywords).arguments)
        try:
            return _values.as_returned(op.oracle(given))
        except ValueError as error:
            raise _errors.InvalidInput(
                f"{op.name}: {error}", "invalid_input", "invalid_input"
            ) from None

    function.__name__ = function.__qualname__ = op.name
    function.__doc__ = "\n".join(lines)
    function.__dict__["__signature__"] = signature
    return function


__all__ = list(_values.OPS)
globals().update({name: _function_for(op) for name, op in _values.OPS.items()})
