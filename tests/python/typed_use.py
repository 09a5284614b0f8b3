"""For mypy --strict, against an install. An ignore that is not needed is an error too."""

import myelin
import numpy as np
import numpy.typing as npt

x: npt.NDArray[np.float32] = np.ones((2, 3), np.float32)
y: npt.NDArray[np.float32] = myelin.softmax(x, context=myelin.Context("cpu"))
indices, scores = myelin.cosine_top_k(x, myelin.CosineIndex(x), 1)
ids: npt.NDArray[np.int32] = indices
passed: int = myelin.testing.check(myelin.oracle.silu, op="silu").passed
myelin.oracle.rms_norm(x, [1, 1, 1], epsilon=1e-6)

myelin.softmax([1.0])  # type: ignore[call-overload]
myelin.cosine_top_k(x, x, "1")  # type: ignore[call-overload]
myelin.oracle.rms_norm(x)  # type: ignore[call-arg]
myelin.no_such_op(x)  # type: ignore[attr-defined]
