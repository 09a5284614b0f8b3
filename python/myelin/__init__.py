"""GPU kernels that come with their evidence.

Ops take contiguous NumPy, PyTorch or CuPy arrays with no copy, run where those lie, and give arrays
of the same library. On a GPU they queue their work on that library's current stream. `out=` takes
arrays for the results, and `context=` has another backend compute on arrays of the CPU.

`myelin.oracle` has the references, and `myelin.testing` holds your own kernels to them.
"""

import importlib as _importlib
import typing as _typing

from myelin._core import *  # noqa: F403
from myelin._core import __version__ as __version__
from myelin._errors import Error as Error
from myelin._errors import InvalidInput as InvalidInput

if _typing.TYPE_CHECKING:
    from myelin import oracle as oracle
    from myelin import testing as testing
else:

    def __getattr__(name: str) -> object:
        """Loads the evidence only for programs that use it."""
        if name not in ("oracle", "testing"):
            raise AttributeError(f"module 'myelin' has no attribute '{name}'")
        return _importlib.import_module(f"myelin.{name}")
