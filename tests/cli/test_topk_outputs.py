"""What `myelin topk` prints and writes."""

import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import save
from vector_files import gaussian, read_vecs, write

SEARCH = ("topk", "keys.txt", "queries.txt")
HOSTILE = "\x1b]0;x\x07\x9b\x7f"


@pytest.fixture(autouse=True)
def _inputs(_in_a_fresh_folder):
    write("keys.txt", f"null 1 0\n{HOSTILE} 0 1\n")
    write("queries.txt", "east 2 0\n1e3 0 2\n")


def test_words_follow_the_numbers(cpu):
    assert cpu(*SEARCH, "-k", 1).stdout == (
        "0 0 1.0\teast\tnull\n1 1 1.0\t1e3\t\\x1b]0;x\\x07\\xc2\\x9b\\x7f\n"
    )


def test_json(cpu):
    printed = cpu(*SEARCH, "-k", 2**64 - 1, "--json").stdout
    assert printed.strip().isprintable()
    facts = {"format": "text", "rows": 2, "dim": 2, "words": True}
    assert json.loads(printed) == {
        "backend": "cpu",
        "keys": facts,
        "queries": facts,
        "k": 2**64 - 1,
        "chunk_keys": 2,
        "output": None,
        "scores": None,
        "index": None,
        "outputs": {
            "indices": [[0, 1], [1, 0]],
            "scores": [[1, 0], [1, 0]],
            "query_words": ["east", "1e3"],
            "key_words": [["null", HOSTILE], [HOSTILE, "null"]],
        },
    }


def test_the_name_picks_the_format(cpu):
    def written(ids, scores):
        assert cpu(*SEARCH, "-k", 3, "-o", ids, "--scores", scores, "--quiet").stdout == ""
        return Path(ids), Path(scores)

    ids, scores = written("i.csv", "s.json")
    assert ids.read_text() == "0,1,-1\n1,0,-1\n"
    assert json.loads(scores.read_text()) == [[1, 0, "-inf"]] * 2
    ids, scores = written("i.ivecs", "s.fvecs")
    assert read_vecs(ids, np.int32).tolist() == [[0, 1, -1], [1, 0, -1]]
    assert read_vecs(scores, np.float32).tolist() == [[1, 0, -np.inf]] * 2


@pytest.mark.parametrize(("keys", "queries"), [(0, 2), (2, 0)])
def test_no_keys_or_no_queries(cpu, keys, queries):
    files = save("k.npy", gaussian(keys, 4)), save("q.npy", gaussian(queries, 4))
    assert cpu("topk", *files, "-k", 3, "-o", "ids.npy").stdout == ""
    assert np.array_equal(np.load("ids.npy"), np.full((queries, 3), -1))


def test_progress(cpu):
    words = [*SEARCH, "-k1", "--chunk-keys=1"]
    assert "searching [###############...............] 50%\n" in cpu(*words).stderr
    ours, theirs = pty.openpty()
    subprocess.run([cpu.path, *words, "--backend=cpu"], stdout=subprocess.DEVNULL, stderr=theirs)
    os.close(theirs)
    shown = b""
    while not shown.endswith(b" \r"):
        shown += os.read(ours, 4096)
    os.close(ours)
    assert b"] 50%\rmyelin: searching [" in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "-k is required"),
        ("-k 0", "-k takes a whole number from 1"),
        ("-k 1 --chunk-keys 0", "--chunk-keys takes a whole number from 1"),
        ("-k 1 --queries-as headers", "--queries-as does not know 'headers'; it takes header,"),
        ("-k 2000000000 -o ids.npy", "the limit is 2^20 empty slots for a query"),
        ("-k 1 -o keys.txt", "would replace an input"),
        ("-k 1 --save-index queries.txt", "would replace an input"),
        ("-k 1 -o a.npy --scores ./a.npy", "two outputs have this name"),
        ("-k 1 -o a.npy --scores none/b.npy", "none/b.npy: cannot write it"),
        ("-k 1 -o a.npy --save-index /dev/full", "No space left"),
        ("-k 1 -o a.fvecs", ".fvecs cannot hold these values, but .ivecs can"),
        ("-k 1 -o /dev/stdout", "add --quiet"),
        ("-k 1 -o /dev/fd/1", "add --quiet"),
    ],
)
def test_refusals_leave_nothing(cpu, words, message):
    assert message in cpu.refusal(*SEARCH, *words.split())
    assert sorted(path.name for path in Path().iterdir()) == ["keys.txt", "queries.txt"]


def test_too_much_json(cpu):
    many = save("many.npy", np.ones((4097, 1), np.int8))
    assert "at most 2^24 neighbours" in cpu.refusal("topk", many, many, "-k", 4097, "--json")
