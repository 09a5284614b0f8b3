"""Searches sentence embeddings with myelin and with FAISS's flat index, and compares the two."""

import argparse
import ast
import random
import re
import statistics
import sysconfig
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

import faiss
import myelin
import numpy as np
import torch
import transformers
from numpy.typing import NDArray

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
QUERIES = 256
BATCH = 64

Vectors: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.integer]


def sentences_of_the_standard_library() -> list[str]:
    """Real text that every Python has: that of its docstrings."""
    found: set[str] = set()
    for file in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if {"site-packages", "dist-packages", "test", "tests"} & set(file.parts):
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                found.update(
                    re.split(r"(?<=\.) ", " ".join((ast.get_docstring(node) or "").split()))
                )
    return sorted(each for each in found if 20 <= len(each) <= 200)


@torch.no_grad()
def embed(sentences: list[str], name: str = MODEL) -> Vectors:
    """The mean of each sentence's tokens, scaled to a length of 1."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name)
    vectors = np.empty((len(sentences), model.config.hidden_size), np.float32)
    by_length = np.argsort(list(map(len, sentences)))
    for rows in np.split(by_length, range(BATCH, len(sentences), BATCH)):
        batch = tokenizer(
            [sentences[row] for row in rows], padding=True, truncation=True, return_tensors="pt"
        )
        sums = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        vectors[rows] = torch.nn.functional.normalize(sums)
    return vectors


def queries_and_keys(sentences: list[str], name: str = MODEL) -> tuple[Vectors, Vectors]:
    vectors = embed(random.Random(0).sample(sentences, len(sentences)), name)
    return vectors[:QUERIES], vectors[QUERIES:]


def flat_index(keys: Vectors) -> faiss.Index:
    index = faiss.IndexFlatIP(keys.shape[1])
    index.add(keys)
    return index


def gaps(queries: Vectors, keys: Vectors, ours: Indices, theirs: Indices) -> Vectors:
    """For each slot where two searches differ, how far apart the true cosines of their keys are."""
    rows, slots = np.nonzero(ours != theirs)

    def unit(vectors: Vectors) -> Vectors:
        return (
            vectors.astype(np.float64) / np.linalg.norm(vectors.astype(np.float64), axis=1)[:, None]
        )

    apart = unit(keys[ours[rows, slots]]) - unit(keys[theirs[rows, slots]])
    return np.abs((unit(queries[rows]) * apart).sum(1))


def share_past_the_filter(queries: Vectors, index: myelin.CosineIndex, k: int) -> float:
    """Of the keys, those whose bound reaches the k-th score. A GPU scores about these."""
    _, scores = myelin.cosine_top_k(queries, index, k)
    return float((myelin.cosine_bounds(queries, index) >= scores[:, -1:]).mean())


def milliseconds(search: Callable[[], object]) -> float:
    # The other library's idle threads spin for a while.
    time.sleep(0.5)
    samples = []
    for _ in range(21):
        start = time.perf_counter()
        search()
        samples.append(time.perf_counter() - start)
    return 1e3 * statistics.median(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", type=Path, help="a sentence a line, in UTF-8")
    parser.add_argument("--model", default=MODEL, help="a name on the hub, or a folder")
    parser.add_argument("-k", type=int, default=10)
    options = parser.parse_args()
    if options.text:
        sentences = [
            line for line in options.text.read_text("utf-8-sig").splitlines() if line.strip()
        ]
    else:
        sentences = sentences_of_the_standard_library()
    if not 1 <= options.k <= len(sentences) - QUERIES:
        parser.error(
            f"of {len(sentences)} sentences, {QUERIES} are queries, and k must be 1 to the rest"
        )

    queries, keys = queries_and_keys(sentences, options.model)
    ours, theirs, k = myelin.CosineIndex(keys), flat_index(keys), options.k
    apart = gaps(
        queries, keys, myelin.cosine_top_k(queries, ours, k)[0], theirs.search(queries, k)[1]
    )
    print(f"{len(keys)} keys of {keys.shape[1]}, {len(queries)} queries, k = {k}")
    print(f"{len(apart)} slots differ from FAISS's, by at most {apart.max(initial=0):.1e}")
    print(f"{share_past_the_filter(queries, ours, k):.3%} of the keys pass the filter")
    for count in (1, 16, QUERIES):
        own = milliseconds(partial(myelin.cosine_top_k, queries[:count], ours, k))
        peer = milliseconds(partial(theirs.search, queries[:count], k))
        print(f"{count:3} queries: myelin's cpu {own:.2f} ms, FAISS {peer:.2f} ms")


if __name__ == "__main__":
    main()
