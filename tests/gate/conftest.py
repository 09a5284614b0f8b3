"""A small project for the gate to judge. Git, CMake, Ninja, CTest and the preprocessor are real.

Its `myelin` is a stand-in. It has two families: red (ops add and mul) and blue (op sort).
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

STAND_IN = Path(__file__).with_name("stand-in")
BASELINE = "budgets/nvcc-13.0.json"
COUNTS = {"add": 1000, "mul": 2000, "sort": 3000}
KERNEL_FILES = {
    "add": ["cu/red/add.cu"],
    "mul": ["cu/red/mul.cu", "cu/common/grid.cuh"],
    "sort": ["cu/blue/sort.cu"],
}
FAMILIES = {"add": "red", "mul": "red", "sort": "blue"}

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(pretend LANGUAGES NONE)
option(MYELIN_BUILD_TESTS "" ON)
foreach(source cu/red/add.cu cu/red/mul.cu cu/blue/sort.cu cu/red/launch.cpp oracle/blue/sort.cpp
               src/runtime/stream.cpp)
  string(MAKE_C_IDENTIFIER ${source} name)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} DEPFILE ${name}.o.d VERBATIM
    COMMAND cpp -nostdinc -I${CMAKE_BINARY_DIR}/view -MD -MT ${name}.o -MF ${name}.o.d
            -x c ${CMAKE_SOURCE_DIR}/${source} -o ${name}.o)
  list(APPEND objects ${name}.o)
endforeach()
file(CREATE_LINK ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR}/view SYMBOLIC)
file(COPY myelin DESTINATION bin)
add_custom_target(myelin_cli ALL DEPENDS ${objects})

enable_testing()
file(STRINGS tests.txt tests)
foreach(words IN LISTS tests)
  separate_arguments(words)
  list(POP_FRONT words name)
  add_test(NAME ${name} COMMAND sh -c
    "echo test $0 >>$ANSWERS/calls; [ ! -e $ANSWERS/$0 ] || . $ANSWERS/$0" ${name})
  set_tests_properties(${name} PROPERTIES LABELS "${words}" SKIP_RETURN_CODE 77)
endforeach()
"""
TESTS = """props.red props red
props.red.cuda props red gpu
props.blue props blue
proofs.red proofs red
verify.red.sim verify red
verify.fixtures.sim verify red blue
fuzz.op.add fuzz red
fuzz.op.mul fuzz red
fuzz.op.sort fuzz blue
runtime runtime
"""
SOURCES = {
    ".gitignore": "/build/\n",
    "CMakeLists.txt": PROJECT,
    "tests.txt": TESTS,
    "README.md": "Pretend.\n",
    "cu/waivers.txt": "# Reasons.\nold: cannot matter\n",
    "cu/common/grid.cuh": "grid\n",
    "cu/red/add.cu": "one\ntwo\nthree\nfour\nfive\n",
    "cu/red/mul.cu": '#include "cu/common/grid.cuh"\n',
    "cu/red/launch.cpp": "launch\n",
    "cu/blue/sort.cu": '#include "src/bits/shared bits.hpp"\n',
    "oracle/blue/sort.cpp": "oracle\n",
    "src/bits/shared bits.hpp": "bits\n",
    "src/runtime/stream.cpp": "stream\n",
}


def manifest(counts):
    rows = [
        {"name": f"{op}/small", "op": op, "kernel_variant": "", "seed": 1, "counts": {"loads": n}}
        for op, n in counts.items()
    ]
    facts = {"schema_version": 1, "backend": "sim", "toolchain": {"nvcc": "13.0.88"}}
    return json.dumps({**facts, "cases": rows})


def verified(report=None):
    result = {"cases": 200, "status": "failed" if report else "passed", "report": report}
    return {"skipped": 0, "results": [result]}


def reach(unreached=(), unrun=()):
    ops = {op: {"files": files} for op, files in KERNEL_FILES.items()}
    lines = [{"file": file, "line": line} for file, line in unreached]
    return {"ops": ops, "unreached": lines, "unrun_files": list(unrun)}


class Project:
    def __init__(self, folder, generator="Ninja"):
        self.root = folder / "my checkout"
        self.answers = folder / "answers"
        self.answers.mkdir()
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self.env |= {
            "ANSWERS": str(self.answers),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
        }
        for name, text in {**SOURCES, BASELINE: manifest(COUNTS)}.items():
            self.write(name, text)
        shutil.copy(STAND_IN, self.root / "myelin")
        self.git("init", "--initial-branch=main")
        self.commit("Start")
        self.call("cmake", "-S", ".", "-B", "build", "-G", generator)

        self.answer("info", {"ops": [{"name": op, "family": f} for op, f in FAMILIES.items()]})
        self.answer("reach", reach())
        self.answer("verify", verified())
        self.answer("replay", verified())
        self.answer("bench", manifest(COUNTS))
        self.answer("mutate", {"total": 5, "killed": 5, "waived": 0, "survivors": []})

    def call(self, *words):
        options = {"cwd": self.root, "env": self.env, "capture_output": True, "text": True}
        return subprocess.run(words, check=True, **options).stdout

    def git(self, *words):
        return self.call("git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words)

    def commit(self, message):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def change(self, name):
        self.write(name, SOURCES.get(name, "") + "more\n")

    def answer(self, key, output="", code=0, action=":"):
        text = output if isinstance(output, str) else json.dumps(output)
        (self.answers / key).write_text(f"{code}\n{action}\n{text}")

    def make_test(self, name, script):
        (self.answers / name).write_text(script)

    def calls(self, prefix):
        lines = (self.answers / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(prefix)]

    def tests_run(self):
        return {line.split()[1] for line in self.calls("test ")}

    def gate(self, *words, code=0, cwd=None, build="build"):
        (self.answers / "calls").write_text("")
        command = [os.environ["MYELIN_PROGRAM"], "gate", *words]
        command += ["--build", self.root / build] if build else []
        options = {"cwd": cwd or self.root, "env": self.env, "capture_output": True, "text": True}
        result = subprocess.run(command, timeout=300, **options)
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def report(self, *words, code=0):
        return json.loads(self.gate("--json", *words, code=code).stdout)

    def blockers(self, *words):
        """The steps that keep the change from passing, by name."""
        steps = self.report(*words, code=1)["steps"]
        return {s["name"]: s for s in steps if s["status"] in ("failed", "unchecked")}

    def output(self, name):
        return (self.root / "build/gate/last" / name).read_text()


@pytest.fixture
def project(tmp_path):
    if not shutil.which("ninja"):
        pytest.exit("\nSKIPPED: these tests build with Ninja, which is not installed", 77)
    return Project(tmp_path.resolve())
