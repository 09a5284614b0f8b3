"""The docs' snippets that the build does not compile."""

import doctest
import json
import re
import runpy
from pathlib import Path

import pytest
from blocks import ROOT, blocks
from inputs import FILL

# Each line of these stands in a file that another test builds and runs.
QUOTED = {
    ("cmake", "building_1"): "examples/downstream/CMakeLists.txt",
    ("cmake", "building_2"): "examples/downstream/CMakeLists.txt",
    ("cmake", "extending_1"): "examples/own_op/CMakeLists.txt",
    ("cmake", "fuzzing_1"): "fuzz/CMakeLists.txt",
    ("cpp", "extending_2"): "examples/own_op/ops.cpp",
    ("cpp", "fuzzing_1"): "examples/own_op/fuzz.cpp",
    ("cpp", "webgpu_2"): "tests/webgpu/native_test.cpp",
    ("kotlin", "bindings_1"): "kotlin/test/MyelinTest.kt",
}
RUN_HERE = {
    ("c", "bindings_1"),
    ("cmake", "simulator_1"),
    ("cpp", "extending_1"),
    ("json", "verify_1"),
    ("python", "python_1"),
}
TEXTS = {(block.language, block.name): block.text for block in blocks()}


def test_every_snippet_has_a_test():
    sources = "".join(file.read_text() for file in Path(__file__).parent.glob("*.cpp"))
    compiled = {("cpp", name) for name in re.findall(r'"(\w+)\.inc"', sources)}
    snippets = {key for key in TEXTS if key[0] not in ("", "sh", "console", "pycon")}
    assert snippets == compiled | RUN_HERE | set(QUOTED)


@pytest.mark.parametrize("key", QUOTED, ids="-".join)
def test_a_quoted_snippet_is_in_its_file(key):
    def bare(text):
        return re.sub(r"myelin::|\s", "", re.sub(r"(//|# ).*", "", text))

    source = bare((ROOT / QUOTED[key]).read_text())
    assert [line for line in TEXTS[key].splitlines() if bare(line) not in source] == []


def test_the_c_snippet(shell):
    program = """#include <myelin/myelin.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
          void* my_cuda_stream = NULL;
          float x[] = {100}, y[] = {0};
          size_t n = 1;
          SNIPPET
          myelin_stream_destroy(stream);
          myelin_context_destroy(context);
          return y[0] != 100;
        }"""
    shell.write("main.c", program.replace("SNIPPET", TEXTS["c", "bindings_1"]))
    shell.environment |= {"ROOT": str(ROOT), "CUDA_VISIBLE_DEVICES": ""}
    libraries = '-L"$MYELIN_BUILD/lib" -Wl,-rpath,"$MYELIN_BUILD/lib" -lmyelin_c'
    shell(f'cc $CFLAGS -Werror -I"$ROOT/include" main.c {libraries} && ./a.out')


def test_the_kernel_snippet(shell):
    shell.require_nvcc()
    kernel = """__global__ void pack(const unsigned char* values, unsigned* words) {
          const unsigned word = __ballot_sync(~0U, values[blockIdx.x * 32 + threadIdx.x]);
          if (threadIdx.x == 0) words[blockIdx.x] = word;
        }\n"""
    shell.write("pack.cu", kernel + TEXTS["cpp", "extending_1"])
    shell("myelin check pack.cu --op pack_binary --cases 40")


def test_the_simulators_cmake_snippet(shell):
    shell.require_nvcc()
    project = "cmake_minimum_required(VERSION 3.22)\n" + TEXTS["cmake", "simulator_1"]
    shell.write("CMakeLists.txt", project)
    shell.write("app_test.cu", FILL)
    shell.write("kernels.cu", "__global__ void unused() {}\n")
    shell('cmake --install "$MYELIN_BUILD" --prefix "$PWD/prefix"')
    shell('cmake -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build build')
    assert re.search(r"^1: --arguments$", shell("ctest --test-dir build -V"), re.MULTILINE)


def test_the_replay_file(shell):
    shell.write("shown.replay.json", TEXTS["json", "verify_1"])
    report = shell("myelin verify --replay shown.replay.json --backend cpu --json")
    assert json.loads(report)["passed"] == 1


def test_the_python_sessions():
    pytest.importorskip("myelin")
    text = "\n".join(block.text for block in blocks("pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, "the docs", None, 0)
    results = doctest.DocTestRunner().run(session)
    assert results.failed == 0 < results.attempted


def test_the_triton_snippet(tmp_path):
    for module in ("myelin", "triton"):
        pytest.importorskip(module)
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    text = TEXTS["python", "python_1"]
    (tmp_path / "right.py").write_text(text)
    runpy.run_path(str(tmp_path / "right.py"))
    (tmp_path / "short.py").write_text(text.replace("a.numel(), 256)\n", "a.numel() - 1, 256)\n"))
    with pytest.raises(AssertionError, match="mul failed"):
        runpy.run_path(str(tmp_path / "short.py"))
