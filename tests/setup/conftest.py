"""A pretend machine for ./myelin and ./run-tests: its own PATH, apt, sudo, conda and nvcc.

CMake, Ninja and CTest are the real ones, on a project that compiles nothing.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# The system's tools come first, since a version manager's wrappers need their own PATH.
SEARCH_PATH = f"{os.defpath}:{os.environ['PATH']}"
REAL_TOOLS = """awk bash cat chmod cmake cp ctest dirname env flock grep mkdir mktemp ninja nproc
readlink realpath rm sed sh sleep stat touch xargs""".split()

MOCKS = {
    "id": 'echo "${MOCK_UID:-0}"',
    "dpkg-query": """sed 's/.*/<& installed>/' "$MOCK/installed" """,
    "apt-cache": 'grep -qxF "$2" "$MOCK/available" && echo "  Candidate: 1.0"',
    "apt-get": """
        echo "apt-get $*" >>"$MOCK/calls"; echo "apt output"; cat >/dev/null
        [[ -z $MOCK_APT_FAILS ]] || exit 100
        for word; do grep -xF -e "$word" "$MOCK/available" >>"$MOCK/installed"; done; true""",
}
SUDO = """
    [[ $1 != -n ]] || exit "${MOCK_SUDO_ASKS:-0}"
    echo sudo >>"$MOCK/calls"; exec "$@" """
OLD_NVCC = """echo "nvcc fatal: Value 'c++20' is not defined for option 'std'" >&2; exit 1"""
CONDA = """
    echo "conda $*" >>"$MOCK/calls"; echo "conda output"
    while [[ $1 != --prefix ]]; do shift; done
    mkdir -p "$2/bin"; echo "#!/bin/sh" >"$2/bin/nvcc"; chmod +x "$2/bin/nvcc"
    [[ -z $MOCK_CONDA_FAILS ]]"""

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(pretend LANGUAGES NONE)
set(MYELIN_CUDA AUTO CACHE STRING "")
file(APPEND $ENV{MOCK}/calls "configure\n")
file(GLOB sources CONFIGURE_DEPENDS *.sh)
add_custom_command(OUTPUT bin/myelin DEPENDS ${sources} VERBATIM
  COMMAND sh -c "echo compile >>$MOCK/calls"
  COMMAND bash -n ${sources} COMMAND cp ${sources} bin/myelin)
add_custom_target(myelin_cli ALL DEPENDS bin/myelin)
if(MYELIN_BUILD_TESTS)
  include(cmake/Testing.cmake)
  include(cmake/SkipReasons.cmake)
  myelin_test(passes LABELS quick COMMAND sh -c "exit 0")
  myelin_test(skips LABELS quick COMMAND sh -c "echo 'SKIPPED: no card' && exit 77")
  myelin_test(fails LABELS broken COMMAND sh -c "exit 1")
endif()
"""
PROGRAM = 'printf "[%s]" "$@"; if [[ $1 == cat ]]; then cat "${@:2}"; fi; exit "${MOCK_EXIT:-0}"'


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{shutil.which('bash')}\n{body}\n")
    path.chmod(0o755)
    return path


class Machine:
    """Starts as root, with every package installed, and with neither nvcc nor conda."""

    def __init__(self, folder):
        self.folder = folder
        self.checkout = folder / "my checkout"
        self.bin = folder / "bin"
        self.env = {
            "PATH": str(self.bin),
            "HOME": str(folder / "my home"),
            "CUDA_HOME": str(folder / "cuda"),
            "MOCK": str(folder),
        }
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copytree(ROOT / "cmake", self.checkout / "cmake")
        for name in ("myelin", "run-tests", "CMakePresets.json"):
            shutil.copy(ROOT / name, self.checkout)
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        self.write_program(PROGRAM)

        for name, body in MOCKS.items():
            self.add_tool(name, body)
        for name in REAL_TOOLS:
            (self.bin / name).symlink_to(shutil.which(name, path=SEARCH_PATH))

        rows = (ROOT / "scripts/packages.txt").read_text().splitlines()
        names = [row.split()[2].split("|")[-1] for row in rows if not row.startswith("#")]
        for name in ("installed", "available"):
            (folder / name).write_text("".join(f"{package}\n" for package in names))
        (folder / "calls").touch()

    def write_program(self, body):
        write_script(self.checkout / "program.sh", body)

    def add_tool(self, name, body=""):
        return write_script(self.bin / name, body)

    def add_sudo(self):
        self.add_tool("sudo", SUDO)

    def add_conda(self, name):
        self.add_tool(name, CONDA)

    def add_nvcc(self, folder, *, old=False):
        return write_script(self.folder / folder / "nvcc", OLD_NVCC if old else "")

    def drop(self, listing, *packages):
        kept = set((self.folder / listing).read_text().split()) - set(packages)
        (self.folder / listing).write_text("".join(f"{package}\n" for package in kept))

    def add(self, listing, package):
        with (self.folder / listing).open("a") as file:
            file.write(f"{package}\n")

    def calls(self, prefix):
        lines = (self.folder / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(prefix)]

    def setting(self, name):
        lines = (self.checkout / "build/default/CMakeCache.txt").read_text().splitlines()
        return next((line.split("=", 1)[1] for line in lines if line.startswith(f"{name}:")), None)

    def run(self, script, *arguments, stdin="", **env):
        return subprocess.run(
            [self.checkout / script, *arguments],
            input=stdin,
            env=self.env | env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )


@pytest.fixture
def machine(tmp_path):
    if not shutil.which("ninja"):
        pytest.exit("\nSKIPPED: the scripts build with Ninja, which is not installed", 77)
    return Machine(tmp_path.resolve())
