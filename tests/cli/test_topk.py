"""`myelin topk` on the backend under test."""

from pathlib import Path

import numpy as np
import pytest
from samples import save
from vector_files import assert_nearest, gaussian, write


def results(program, *words):
    printed = program("topk", *words, "-o", "ids.npy", "--scores", "scores.npy").stdout
    return printed, Path("ids.npy").read_bytes(), Path("scores.npy").read_bytes()


def test_worked_example(myelin):
    keys = save("keys.npy", np.float32([[0, 1], [2, 0], [1, 1], [1, 0]]))
    printed, _, _ = results(myelin, keys, save("query.npy", np.float32([1, 0])), "-k", 5)
    assert printed == "0 1 1.0\n0 3 1.0\n0 2 0.70710677\n0 0 0.0\n"
    assert np.load("ids.npy").dtype == np.int32
    assert np.load("ids.npy").tolist() == [[1, 3, 2, 0, -1]]
    assert np.load("scores.npy").tolist() == [[1, 1, np.float32(0.70710677), 0, -np.inf]]


@pytest.mark.parametrize("count", [3, 17], ids=["without an index", "with one"])
def test_the_same_bytes_as_the_cpu_at_any_chunk_size(myelin, cpu, count):
    keys, queries = gaussian(150, 40), gaussian(count, 40, seed=1)
    keys[[3, 64, 65, 149]] = queries[0]
    words = (save("keys.npy", keys), save("queries.npy", queries), "-k", 12)
    whole = results(cpu, *words)
    assert_nearest(np.load("ids.npy"), np.load("scores.npy"), keys, queries)
    assert np.load("ids.npy")[0, :4].tolist() == [3, 64, 65, 149]
    assert results(myelin, *words) == whole
    for size in (11, 65, 149):
        assert results(myelin, *words, "--chunk-keys", size) == whole


def test_a_saved_index_gives_the_same(myelin, cpu):
    keys, queries = save("keys.npy", gaussian(70, 33)), save("queries.npy", gaussian(2, 33, seed=1))
    first = results(cpu, keys, queries, "-k", 3, "--save-index", "keys.index")
    assert results(myelin, "keys.index", queries, "-k", 3, "--chunk-keys", 32) == first


def test_squares_that_overflow_are_told(cpu):
    keys = write("k.csv", "1e19,1e19\ninf,1\n1.5e19,1.5e19\n1e20,0\n")
    notes = cpu("topk", keys, write("q.csv", "1,0\n0,1e20\n"), "-k", 1, "--chunk-keys", 1).stderr
    assert "k.csv: key 2 is the first whose squared norm overflows" in notes
    assert "q.csv: query 1 is the first" in notes
    assert notes.count("overflows") == 2


def test_vectors_with_no_score(myelin):
    keys, queries = write("k.csv", "nan,1\n0,2\n0,0\n"), write("q.csv", "0,1\ninf,1\n")
    result = myelin("topk", keys, queries, "-k", 3, "--chunk-keys", 1)
    assert result.stdout == "0 1 1.0\n0 2 0.0\n"
    assert "no key was found for 4 slots" in result.stderr
