"""The files that the docs' commands name."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from blocks import ROOT

FILL = """
#include <cstdio>
__global__ void fill(int* x) { x[threadIdx.x] = 1; }
int main(int argc, char** argv) {
  int* x;
  cudaMalloc(&x, 32 * sizeof(int));
  fill<<<1, 32>>>(x);
  std::puts(argv[argc - 1]);
  return cudaFree(x);
}
"""


def text(content):
    return lambda file: file.write_text(content)


def array(values):
    return lambda file: np.save(file, np.float32(values))


def copy(source):
    return lambda file: shutil.copy(ROOT / source, file)


def outside(source):
    def make(file):
        if "MYELIN_DATA" not in os.environ:
            pytest.skip("MYELIN_DATA is not set")
        shutil.copy(Path(os.environ["MYELIN_DATA"]) / source, file)

    return make


WORDS = "north 0 1\neast 1 0\nnortheast 1 1\nsouth 0 -1\n"
MAKERS = {
    "w.npy": array([[-0.5, 0, 2, 2], [0, 0, 0, 0]]),
    "x.npy": array([1, 2, 3, 4]),
    "W.npy": array(np.ones((2, 256))),
    "X.npy": array(np.ones(256)),
    "words.txt": text(WORDS),
    "glove.txt": text(WORDS),
    "query.csv": text("1,0\n"),
    "queries.npy": array([[1, 0]]),
    "keys.fvecs": lambda file: np.int32([[2, 1 << 30, key << 24] for key in range(20)]).tofile(
        file
    ),
    "model.nir": copy("fixtures/snn/every_node.nir"),
    "spikes.npy": array(np.ones((3, 4, 6, 5))),
    "formula.cnf": text("p cnf 2 2\n1 2 0\n-1 0\n"),
    "app.cu": text(FILL),
    "gemv.cu": copy("examples/kernels/ternary_gemv_chain.cu"),
    "uf20-01.cnf": outside("sat/uf20-01.cnf"),
    "braille.nir": outside("nir/rnn/braille_noDelay_bias_zero.nir"),
    "braille_input.npy": outside("nir/rnn/braille_input.npy"),
}


def make_inputs(folder, command):
    for word in set(command.split()) & set(MAKERS):
        MAKERS[word](folder / word)
