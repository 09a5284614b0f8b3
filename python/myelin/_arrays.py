"""What a call needs of each library of arrays. None is imported before one of its arrays comes."""

import importlib
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar


class Array(Protocol):
    def __dlpack__(self, *arguments: Any, **options: Any) -> Any: ...


Like = TypeVar("Like", bound=Array)
Arrays: TypeAlias = Array | tuple[Array, ...]


class Library(NamedTuple):
    """python/src/arrays.cpp reads these by their places."""

    # A DLPack capsule, with no wait, of an array that is read or else written. None leaves it to
    # `__dlpack__` or the buffer protocol.
    export: Callable[[Any, bool], Any] | None
    # A new array of a shape and a type, on the device of the first argument.
    empty: Callable[[Any, list[int], str], Any]
    # The address of the thread's stream on a CUDA device.
    current_stream: Callable[[int], int] | None
    # That of an array which `empty` made there.
    address: Callable[[Any], int] | None = None
    # Gets a call's scratch memory, where the library would not keep that for a graph.
    keep_if_captured: Callable[[Any], None] | None = None


def numpy_library(numpy: Any) -> Library:
    return Library(None, lambda _, shape, dtype: numpy.empty(shape, dtype), None)


def refuse_mask(array: Any, is_written: bool) -> Any:
    raise BufferError("its mask would be lost; use .filled()")


def torch_library(torch: Any) -> Library:
    to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
    increment_version = torch.autograd.graph.increment_version

    # Tensor.__dlpack__ takes ten times as long.
    def export(tensor: Any, is_written: bool) -> Any:
        if tensor.requires_grad and torch.is_grad_enabled():
            raise BufferError("it needs a gradient; use .detach() or torch.no_grad()")
        if tensor.is_neg():
            raise BufferError("it is negated lazily; use .resolve_neg()")
        # A backward pass that saved the old values then fails, as after PyTorch's own writes.
        if is_written:
            increment_version(tensor)
        return to_dlpack(tensor)

    def public_stream(device: int) -> int:
        return int(torch.cuda.current_stream(device).cuda_stream)

    return Library(
        export,
        lambda like, shape, dtype: like.new_empty(shape, dtype=getattr(torch, dtype)),
        getattr(torch._C, "_cuda_getCurrentRawStream", public_stream),
        torch.Tensor.data_ptr,
    )


def cupy_library(cupy: Any) -> Library:
    def empty(like: Any, shape: list[int], dtype: str) -> Any:
        if like.data.device_id == cupy.cuda.runtime.getDevice():
            return cupy.ndarray(shape, dtype)
        with like.device:
            return cupy.ndarray(shape, dtype)

    kept = []

    def keep_if_captured(scratch: Any) -> None:
        stream = cupy.cuda.get_current_stream(scratch.data.device_id)
        if stream.ptr != 0 and stream.is_capturing():
            kept.append(scratch)

    def export(array: Any, _: bool) -> Any:
        if array.data.device_id != 0 and isinstance(array.data.mem, cupy.cuda.ManagedMemory):
            raise BufferError("DLPack would place its managed memory on card 0")
        return array.__dlpack__(stream=-1)

    return Library(
        export,
        empty,
        lambda device: cupy.cuda.get_current_stream(device).ptr,
        lambda array: array.data.ptr,
        keep_if_captured,
    )


MAKERS = {"numpy": numpy_library, "torch": torch_library, "cupy": cupy_library}


@cache
def library_named(name: str) -> Library:
    return MAKERS[name](importlib.import_module(name))


@cache
def library_of(kind: type) -> Library:
    """NumPy's serves for all others, whose arrays must then be on the CPU."""
    bases = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
    if ("numpy", "MaskedArray") in bases:
        return library_named("numpy")._replace(export=refuse_mask)
    if ("torch", "Tensor") in bases:
        return library_named("torch")
    return library_named("cupy" if ("cupy", "ndarray") in bases else "numpy")
