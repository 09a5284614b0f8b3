"""Arguments and results of the op list, which are words and NumPy arrays by name."""

from collections import namedtuple
from functools import cache
from typing import Any

from myelin import _evidence

Values = dict[str, Any]

OPS = {op.name: op for op in _evidence.ops()}

# Results come in this order, which is that of the ops' own tuples.
RESULT_ORDER = """
    spikes counts membranes membrane refractory adaptation last_spikes
    weights pre_traces post_traces words scales assignments indices index scores score all_scores
    probabilities entropies sum max entropy_sum entropy_max winner_index winner_score
    lowest_scores lowest_flips flags walker keys key values value lengths count
    k v k_cache v_cache
""".split()  # noqa: SIM905


def in_order(results: Values) -> list[str]:
    return sorted(results, key=RESULT_ORDER.index) if len(results) > 1 else list(results)


@cache
def tuple_type(names: tuple[str, ...]) -> Any:
    """Pickle cannot find such a type by its name, so it goes through as_returned."""
    members = {"__slots__": (), "__reduce__": lambda self: (as_returned, (self._asdict(),))}
    return type("Results", (namedtuple("Results", names),), members)


def as_returned(results: Values) -> Any:
    names = tuple(in_order(results))
    if len(names) == 1:
        return results[names[0]]
    return tuple_type(names)(*(results[name] for name in names))


def to_numpy(value: Any) -> Any:
    """A PyTorch tensor or a CuPy array on any device, or what NumPy can read."""
    import numpy as np  # The build imports this module, and has no NumPy.

    if hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):
        value = value.get()
    array = np.asarray(value)
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)


def as_integers(array: Any, dtype: Any) -> Any:
    """The same whole numbers in another type, or None if it cannot hold them."""
    if array.size != 0 and array.dtype.kind not in "biu":
        return None
    converted = array.astype(dtype)
    return (
        converted if (converted == array).all() and ((converted < 0) == (array < 0)).all() else None
    )


def as_argument(op: str, parameter: _evidence.Parameter, value: Any, kin: str | None) -> Any:
    """`kin` is the type of an earlier argument with the same choice of types."""
    if parameter.words:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)
    array = to_numpy(value)
    if array.ndim == 0 and 0 not in parameter.ranks:
        array = array.reshape(1)
    if array.dtype == "float16" and "uint16" in parameter.dtypes:
        array = array.view("uint16")
    if array.dtype.name in parameter.dtypes:
        return array
    # Python's own numbers have no type, so they take the first that fits.
    is_typed = hasattr(value, "dtype") and getattr(value, "ndim", 0) != 0
    for dtype in [kin] if kin and not is_typed else parameter.dtypes:
        if dtype == "float32":
            if not is_typed and array.dtype.kind in "biuf":
                rounded = array.astype(dtype)
                # Where integers would do too, whole numbers were not meant to be rounded.
                if (
                    array.dtype.kind == "f"
                    or len(parameter.dtypes) == 1
                    or rounded.tolist() == array.tolist()
                ):
                    return rounded
        elif (not is_typed or len(parameter.dtypes) == 1) and (
            converted := as_integers(array, dtype)
        ) is not None:
            return converted
    wanted = " or ".join([kin] if kin else parameter.dtypes)
    raise TypeError(f"{op}: {parameter.name} is {array.dtype.name}, but must be {wanted}")


def as_arguments(op: _evidence.Op, given: Values) -> Values:
    values: Values = {}
    kin: dict[tuple[str, ...], str] = {}
    for parameter in op.parameters:
        if given.get(parameter.name) is None:
            continue
        choices = tuple(parameter.dtypes)
        value = as_argument(op.name, parameter, given[parameter.name], kin.get(choices))
        if len(choices) > 1:
            kin.setdefault(choices, value.dtype.name)
        values[parameter.name] = value
    return values
