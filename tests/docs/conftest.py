"""MYELIN_BUILD is the build folder, and CUDACXX its nvcc, if it has one."""

import os
import subprocess
from pathlib import Path

import pytest


class Shell:
    """Has the build's programs on its path."""

    def __init__(self, folder):
        self.folder = folder
        self.build = Path(os.environ["MYELIN_BUILD"])
        self.nvcc = os.environ.get("CUDACXX")
        tools = [self.build / "bin", *([Path(self.nvcc).parent] if self.nvcc else [])]
        self.environment = os.environ | {
            "PATH": os.pathsep.join([*map(str, tools), os.environ["PATH"]]),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        }

    def __call__(self, command, code=0):
        """Both outputs, as a terminal shows them."""
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        if done.returncode == 3 and self.lacks_a_part(done.stdout):
            pytest.skip(done.stdout.splitlines()[0])
        assert done.returncode == code, f"{command}\n{done.stdout}"
        return done.stdout

    @staticmethod
    def lacks_a_part(message):
        return any(
            words in message for words in ("built without", "not_built", "device_unavailable")
        )

    def require_nvcc(self):
        if not self.nvcc:
            pytest.skip("built without nvcc")

    def write(self, name, text):
        (self.folder / name).write_text(text)


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)
