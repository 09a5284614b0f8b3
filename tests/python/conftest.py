"""MYELIN_TEST_ARRAYS and MYELIN_TEST_BACKEND say whose arrays the calls get, and where they run."""

import importlib
import os

import myelin
import numpy as np
import pytest

ARRAYS = os.environ.get("MYELIN_TEST_ARRAYS", "numpy")
BACKEND = os.environ.get("MYELIN_TEST_BACKEND", "cpu")


def pytest_configure():
    try:
        importlib.import_module(ARRAYS)
        myelin.Context(BACKEND)
    except (ModuleNotFoundError, myelin.Error) as error:
        print(f"SKIPPED: {error}", flush=True)
        pytest.exit("no test can run", 77)


class Caller:
    """Has myelin's functions, and calls them on copies of NumPy's arrays in the chosen library."""

    def __init__(self):
        self.backend = BACKEND
        self.library = importlib.import_module(ARRAYS)
        # The others' arrays tell the device themselves.
        self.context = myelin.Context(BACKEND) if ARRAYS == "numpy" else None

    def array(self, values, dtype=None):
        values = np.array(values, dtype, order="C")
        if ARRAYS == "torch":
            return self.library.from_numpy(values).to(BACKEND)
        return self.library.asarray(values)

    def read(self, array):
        if ARRAYS == "torch":
            return array.cpu().numpy()
        return array.get() if ARRAYS == "cupy" else array

    def __getattr__(self, name):
        def own(value):
            is_foreign = isinstance(value, np.ndarray) and ARRAYS != "numpy"
            return self.array(value) if is_foreign else value

        def call(*arguments, **keywords):
            keywords = {key: own(value) for key, value in keywords.items()}
            return getattr(myelin, name)(*map(own, arguments), context=self.context, **keywords)

        return call


@pytest.fixture(scope="session")
def m():
    return Caller()
