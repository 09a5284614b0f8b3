"""Files of vectors, written and read without the program."""

import struct
import zlib
from pathlib import Path

import numpy as np


def gaussian(rows, dim, seed=0):
    return np.random.default_rng(seed).standard_normal((rows, dim)).astype(np.float32)


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def vecs_bytes(rows):
    return b"".join(struct.pack("<i", len(row)) + row.tobytes() for row in rows)


def word2vec_bytes(words, rows, row_end=b""):
    pairs = zip(words, rows, strict=True)
    body = b"".join(f"{word} ".encode() + row.tobytes() + row_end for word, row in pairs)
    return f"{len(rows)} {rows.shape[1]}\n".encode() + body


def read_vecs(path, dtype):
    words = np.fromfile(path, np.int32)
    return words.reshape(-1, words[0] + 1)[:, 1:].view(dtype)


def index_bytes(keys, version=1, shape=None):
    header = b"\x89MYELIX\n" + struct.pack("<QQQ", version, *(shape or keys.shape))
    body = header + keys.astype("<f4").tobytes()
    return body + struct.pack("<I", zlib.crc32(body))


def assert_nearest(indices, scores, keys, queries, answer=None):
    """Scores are within 2e-6, and a key differs from the answer only in a tie that close."""
    keys, queries = keys.astype(np.float64), queries.astype(np.float64)
    cosines = queries @ keys.T / np.outer(*(np.linalg.norm(v, axis=1) for v in (queries, keys)))
    if answer is None:
        answer = -np.sort(-cosines)[:, : indices.shape[1]]
    assert scores.shape == indices.shape == answer.shape
    assert np.abs(scores - answer).max() <= 2e-6
    assert np.abs(np.take_along_axis(cosines, indices, axis=1) - answer).max() <= 2e-6
    assert all(len(set(row)) == len(row) for row in indices)
