"""`myelin topk` on real vectors, in MYELIN_DATA."""

import numpy as np
import pytest
from vector_files import assert_nearest, read_vecs, vecs_bytes, write

# The simulator is too slow for them all.
SIMULATED_QUERIES = 16


def rows_and_words(path):
    if path.suffix == ".fvecs":
        return read_vecs(path, np.float32), None
    lines = [line.split() for line in path.read_bytes().splitlines()]
    return np.float32([line[1:] for line in lines]), [line[0].decode() for line in lines]


@pytest.mark.parametrize(
    ("name", "key_file", "query_file"),
    [
        ("sift4k", "sift4k_base.fvecs", "siftsmall_query.fvecs"),
        ("fasttext999", "fasttext999.vec", "fasttext999.vec"),
        ("glove76", "glove76.txt", "glove76.txt"),
    ],
)
def test_answers(myelin, cpu, data, name, key_file, query_file):
    folder = data.parent / "vectors"
    key_file, query_file = folder / key_file, folder / query_file
    (keys, words), (queries, _) = rows_and_words(key_file), rows_and_words(query_file)
    if myelin.backend == "sim":
        queries = queries[:SIMULATED_QUERIES]
        query_file = write("queries.fvecs", vecs_bytes(queries))

    outputs = myelin.json("topk", key_file, query_file, "-k", 10)["outputs"]
    indices = np.array(outputs["indices"])
    cosines = np.load(folder / f"{name}.top10_cos.npy")[: len(queries)]
    assert_nearest(indices, np.array(outputs["scores"]), keys, queries, cosines)
    differing = indices != read_vecs(folder / f"{name}.top10.ivecs", np.int32)[: len(queries)]
    assert differing.any(axis=1).sum() <= 2  # So many queries have a near tie.
    if words:
        assert outputs["key_words"] == [[words[key] for key in row] for row in indices]
    chunked = cpu.json("topk", key_file, query_file, "-k", 10, "--chunk-keys", 70)
    assert chunked["outputs"] == outputs
