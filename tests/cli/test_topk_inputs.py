"""The files that `myelin topk` reads, and those that it refuses."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import save
from vector_files import gaussian, index_bytes, vecs_bytes, word2vec_bytes, write

ROWS = np.float32([[0.5, -1.25, 3], [2.5, 0.25, -0.5], [1.5, 8.5, 0.125]])
PLAIN = "0.5,-1.25,3.0\n2.5,0.25,-0.5\n1.5,8.5,0.125\n"
BLANKS = PLAIN.replace(",", " ")
ABC, NUMBERED = ["a", "b", "c"], ["0", "1", "2"]


def labelled(words, separator=",", text=PLAIN):
    lines = text.replace(",", separator).splitlines()
    return "".join(f"{word}{separator}{line}\n" for word, line in zip(words, lines, strict=True))


def followed_by(words):
    return "".join(f"{line},{word}\n" for line, word in zip(PLAIN.split(), words, strict=True))


def saved_text(**options):
    text = io.StringIO()
    np.savetxt(text, ROWS, **options)
    return text.getvalue()


def assert_read_as(cpu, name, rows, *options):
    """Gives the report of a search of the file for its own rows, and the notes."""
    words = ("topk", name, save("queries.npy", rows), "-k", 1, *options)
    notes = cpu(*words, "--save-index", "read.index").stderr
    assert Path("read.index").read_bytes() == index_bytes(np.atleast_2d(rows))
    return cpu.json(*words), notes


def refusal(cpu, name, *options):
    message = cpu.refusal("topk", name, "--save-index", "read.index", *options)
    assert [path.name for path in Path().iterdir()] == [name]
    return message.splitlines()[-1]


TEXTS = {
    "csv": (PLAIN, None, "3 rows of 3 numbers, separated by commas\n"),
    "no final newline": (PLAIN.strip(), None, ""),
    "crlf and a mark": ("\ufeff" + PLAIN.replace("\n", "\r\n"), None, ""),
    "cr": (PLAIN.replace("\n", "\r"), None, ""),
    "padding": (PLAIN.replace(",", " , +").replace("+-", "-") + " \n,,\n", None, ""),
    "trailing separators": (PLAIN.replace("\n", ",\n"), None, ""),
    "a gap": (PLAIN.replace("\n", "\n\n", 1), None, "as on line 2, do not count as rows"),
    "quoted": ('"' + PLAIN.strip().replace(",", '","').replace("\n", '"\n"') + '"', None, ""),
    "header": ("x,y,z\n" + PLAIN, None, "line 1 is a header"),
    "header with a number": ("x,2020,z\n" + PLAIN, None, "line 1 is a header"),
    "title": ("sep=,\nMy vectors\n\nx,y,z\n" + PLAIN, None, "the lines to 4 are a header"),
    "semicolons": (PLAIN.replace(",", ";").replace(".", ","), None, "are decimal marks"),
    "tsv": (labelled(["route 66", '"', "c"], "\t"), ["route 66", '"', "c"], "by tabs"),
    "labels": (labelled(['"a, ""b"""', '"x\ny"', "7"]), ['a, "b"', "x\ny", "7"], "no-labels"),
    "labels last": ("0.5,-1.25,3,a\n2.5,0.25,-0.5,b\n1.5,8.5,0.125,c\n", ABC, "column 4 holds"),
    "pandas": (",0,1,2\n" + labelled(NUMBERED), NUMBERED, "column 1 holds labels"),
    "pandas, other names": (",5,3,9\n" + labelled(NUMBERED), NUMBERED, "line 1 is a header"),
    "pandas, float index": (",x,y,z\n" + labelled([".5", ".6", ".7"]), [".5", ".6", ".7"], ""),
    "an empty column": (labelled([""] * 3), None, "column 1 is empty"),
    "pandas, no index": ("0,1,2\n" + PLAIN, None, "header (or pass --keys-as no-header)"),
    "pandas, no header": (labelled(NUMBERED), NUMBERED, "labels (or pass --keys-as no-labels)"),
    "pandas with words": (",w,0,1,2\n" + labelled(["0,a", "1,b", "2,c"]), ABC, "columns 3 to 5"),
    "ids": ("ID,x,y,z\n" + labelled(["70", "3", "9"]), ["70", "3", "9"], "column 1 holds"),
    "pandas with ids": (",id,0,1,2\n" + labelled(["0,7", "1,3", "2,9"]), list("739"), "3 to 5"),
    "pandas, saved thrice": (
        ",Unnamed: 0.1,Unnamed: 0,0,1,2\n" + labelled(["0,0,0", "1,1,1", "2,2,2"]),
        NUMBERED,
        "columns 4 to 6",
    ),
    "ids last": ("0,1,2,label,doc_id\n" + followed_by(["7,0", "3,1", "9,2"]), list("739"), ""),
    "an id amid": ("x,id,z\n" + PLAIN, None, "column 2, 'id', is part of the vector"),
    "pandas, blanks": (" 0 1 2\n" + labelled(NUMBERED, " "), NUMBERED, "line 1 is a header"),
    "pandas, blanks, no index": ("0 1 2\n" + BLANKS, None, "line 1 is a header"),
    "an empty last label": ("0,1,2,text\n" + followed_by(["a", "", ""]), ["a", "", ""], ""),
    "no last labels": ("x,y,z,text\n" + followed_by([""] * 3), None, "column 4 is empty"),
    "a year in a last label": (
        followed_by(['"a, 1990\nb, 1991\nc"', "b", "c"]),
        ["a, 1990\nb, 1991\nc", "b", "c"],
        "",
    ),
    "a year in a first label": (labelled(["a", '"b, 1\nx"', "c"]), ["a", "b, 1\nx", "c"], ""),
    "lone quotes": (labelled(['"', "b", '5"'], "\t"), ['"', "b", '5"'], ""),
    "separators above the header": ("Title,,\n,,\nx,y,z\n" + PLAIN, None, "the lines to 3"),
    "r": ('"x","y","z"\n' + labelled(['"7"', '"8"', '"5"']), ["7", "8", "5"], "column 1 holds"),
    "utf-16": (labelled(["é", "\u0a0a", "😀"], "\t").encode("utf-16"), ["é", "\u0a0a", "😀"], ""),
    "utf-16be": (("\ufeff" + PLAIN.replace("\n", "\r\n")).encode("utf-16-be"), None, ""),
    "savetxt": (saved_text(), None, "separated by blanks\n"),
    "savetxt with comments": (saved_text(header="3 rows\n1 2 3", footer="end"), None, ""),
    "glove": (labelled(["#", ",", '"'], " "), ["#", ",", '"'], "column 1 holds labels"),
    "glove with numbers": (labelled(["1,000", "a;b", "c"], " "), ["1,000", "a;b", "c"], ""),
    "glove with blanks": (
        labelled([". . .", "b", "at x"], " "),
        [". . .", "b", "at x"],
        "blanks in",
    ),
    "word2vec": ("3 3\n" + labelled(["1", "nan", "2.5"], " "), ["1", "nan", "2.5"], "ROWS DIM"),
    "word2vec with tabs": ("3 3\n" + labelled(ABC, "\t"), ABC, "ROWS DIM"),
    "sizes and no words": ("3 3\n" + BLANKS.replace("\n", " \n"), None, "ROWS DIM"),
    "latin-1": (labelled(["é", "b", "c"], " ").encode("latin-1"), ["\\xe9", "b", "c"], ""),
}


@pytest.mark.parametrize(("content", "words", "note"), TEXTS.values(), ids=TEXTS)
def test_text(cpu, content, words, note):
    report, notes = assert_read_as(cpu, write("keys", content), ROWS)
    assert report["outputs"].get("key_words") == (words and [[word] for word in words])
    assert note in notes


@pytest.mark.parametrize(
    ("text", "usual", "hint", "hinted"),
    [
        ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]], "header", [[3, 4, 5]]),
        ("0,1\n0.5,1.5\n", [[0.5, 1.5]], "no-header", [[0, 1], [0.5, 1.5]]),
        ("0,1,2,3\n9,4,7,1\n", [[9, 4, 7, 1]], "no-header", [[0, 1, 2, 3], [9, 4, 7, 1]]),
        ("0,1,2,3\n4,5,6,7\n", [[0, 1, 2, 3], [4, 5, 6, 7]], "header", [[4, 5, 6, 7]]),
        ("c,1990,1995\nw,.5,.5\n", [[1990, 1995], [0.5, 0.5]], "header", [[0.5, 0.5]]),
        (
            "c,7,8,9,10\n" + "w,.5,.5,.5,1\n" * 3,
            [[0.5, 0.5, 0.5, 1]] * 3,
            "no-header",
            [[7, 8, 9, 10]] + [[0.5, 0.5, 0.5, 1]] * 3,
        ),
        ("2 2\n3 4\n5 6\n", [[2, 2], [3, 4], [5, 6]], "header", [[3, 4], [5, 6]]),
        ("7 0.5\n3 1.5\n", [[7, 0.5], [3, 1.5]], "labels", [[0.5], [1.5]]),
        ("1,4\n2,4\n3,4\n", [[1, 4], [2, 4], [3, 4]], "labels", [[4], [4], [4]]),
        ("1,.5\n2,.5\n3,.5\n", [[0.5]] * 3, "no-labels", [[1, 0.5], [2, 0.5], [3, 0.5]]),
    ],
)
def test_a_guess_is_told_and_can_be_settled(cpu, text, usual, hint, hinted):
    _, notes = assert_read_as(cpu, write("keys", text), np.float32(usual))
    assert f"(or pass --keys-as {hint})" in notes
    assert_read_as(cpu, "keys", np.float32(hinted), "--keys-as", hint)


def test_numbers_round_to_float32(cpu):
    keys = write("keys", "1e-50 -1e-999 1e-45 16777217 3.4028235e38 .5E1\n")
    assert_read_as(cpu, keys, np.float32([[0, -0.0, 1e-45, 16777216, 3.4028235e38, 5]]))


BAD_TEXTS = [
    ("1,2,3\n4,5\n6,7,8\n", "line 2: it has 2 fields, but line 1 has 3"),
    ("4.5,5\n1,2,3\n6,7,8\n", "line 1: it has 2 fields, but line 2 has 3"),
    ("a 1 2\nb 1 2 3\nc 4 5\n", "line 2: it has 4 fields, but line 1 has 3"),
    ("a 1 2\nb 1 x 3\nc 4 5\n", "line 2: it has 4 fields, but line 1 has 3"),
    ("a 1 2\nb x 2\nc 4 5\n", "line 2: field 2, 'x', is not a number"),
    ("1,abc,3\n4,5,6\n", "line 1: field 2, 'abc', is not a number"),
    ("1,2,abc\n", "line 1: field 3, 'abc', is not a number"),
    ("1,2\n#N/A,5\n", "line 2: field 1, '#N/A', is not a number (or pass --keys-as labels)"),
    ("1,2,3\n4,,6\n", "line 2: field 2 is empty"),
    ("1,2,3\n4,5,\n7,8,9\n", "line 2: field 3 is empty"),
    (',w,v\n0,a,"[1, 2]"\n1,b,"[3, 4]"\n', "line 2: field 3, '[1, 2]', is not a number"),
    (("0,1,2,3\n" + followed_by(["1.5"] * 3)) * 2, "line 5: it repeats the header"),
    ("1.5,,\n" + PLAIN, "line 1: field 2 is empty"),
    (PLAIN + ",,\n# note\n" + PLAIN, "line 4: all its fields are empty"),
    (",,\n" + PLAIN, "line 1: all its fields are empty"),
    ("0,1,2\n,,\n" + PLAIN, "line 2: all its fields are empty"),
    (BLANKS + "  \n" + BLANKS, "line 4: all its fields are empty"),
    ("#N/A,#N/A,#N/A\n" + PLAIN, "line 1: field 1, '#N/A', is not a number"),
    ("x,y,z\nNA,NA,NA\n" + PLAIN, "line 2: field 1, 'NA', is not a number"),
    ("w,x,y,z\nq,,,\n" + labelled(ABC), "line 2: field 2 is empty"),
    ("[1, 2, 3]\n[4, 5, 6]\n", "line 1: field 1, '[1', is not a number"),
    ("\u22121,2\n\u22123,4\n", "line 1: field 1, '\u22121', is not a number"),
    ("1,2%\n3,4%\n", "line 1: field 2, '2%', is not a number"),
    ("1,2\n3,1e39\n", "line 2: field 2, '1e39', does not fit float32"),
    ("1,5;2,5\n1.000;2,5\n", "line 2: field 1, '1.000', has another decimal mark"),
    ("x,y\n0,5,1,5\n", "line 2: it has 4 fields, but the header on line 1 has 2"),
    ('a,1\nb,2\n"c,x\n', "line 3: a quote opens here, and does not close"),
    ("1,2\n3,\x1b[2J\n", "line 2: field 2, '\\x1b[2J', is not a number"),
    ("4000000000 2\na 1 2\n", "promises 4000000000 rows, but it has 1; is the file cut short?"),
    ("1 300\na 1 2\n", "line 1: as a header, it promises 300 numbers in a row"),
    ("x,y,z\n", "it has no rows of numbers"),
    ("\n \n", "it has no rows of numbers"),
    ("1,2".encode("utf-16")[:-1], "ends in half a character"),
    (b"\x1f\x8b\x08", "gzip"),
    ("1,2\n" * 5000 + "3,x\n", "line 5001: field 2, 'x', is not a number"),
    ("1," * 1100000, "line 1: it passes the limit of 2^20 numbers"),
]


@pytest.mark.parametrize(("content", "message"), BAD_TEXTS, ids=range(len(BAD_TEXTS)))
def test_bad_text(cpu, content, message):
    assert message in refusal(cpu, write("keys", content))


@pytest.mark.parametrize("name", ["k.npy", "k.CSV", "k.fvecs"])
def test_an_index_under_another_formats_name(cpu, name):
    assert "writes an index, not ." in cpu.refusal("topk", write("k", PLAIN), "--save-index", name)
    assert not Path(name).exists()


def test_a_line_without_end(cpu):
    with Path("keys").open("wb") as file:
        file.truncate(2**32)
    assert "line 1: it passes the limit of 64 MiB" in refusal(cpu, "keys")


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "<f2", "i1", ">u2"])
@pytest.mark.parametrize("order", "CF")
def test_npy(cpu, dtype, order):
    rows = np.arange(35, dtype=np.float32).reshape(7, 5) % 11
    keys = save("keys.npy", rows.astype(dtype, order=order))
    report, _ = assert_read_as(cpu, keys, rows, "--chunk-keys", 2)
    assert report["outputs"]["indices"] == [[row] for row in range(7)]


def test_one_vector_in_npy(cpu):
    assert_read_as(cpu, save("keys.npy", ROWS[0]), ROWS[0])


@pytest.mark.parametrize(("name", "dtype"), [("k.fvecs", np.float32), ("k.BVECS", np.uint8)])
def test_vecs(cpu, name, dtype):
    rows = np.float32([[255, 0, 1], [0, 128, 3], [1, 1, 9]])
    write(name, vecs_bytes(rows.astype(dtype)))
    report, _ = assert_read_as(cpu, name, rows, "--chunk-keys", 2)
    assert report["outputs"]["indices"] == [[0], [1], [2]]


@pytest.mark.parametrize("row_end", [b"", b"\n"])
def test_binary_word2vec(cpu, row_end):
    rows = gaussian(5, 3)
    # Floats may hold the bytes that end a word and a row.
    rows[1:3] = np.frombuffer(b"\n \n? \n ?\n\n\n?    \n\n ?  \n?", np.float32).reshape(2, 3)
    words = ["</s>", "caf\u00e9", "7", "New_York", "#"]
    keys = write("keys.bin", word2vec_bytes(words, rows, row_end))
    report, notes = assert_read_as(cpu, keys, rows, "--chunk-keys", 2)
    assert report["keys"] == {"format": "word2vec", "rows": 5, "dim": 3, "words": True}
    assert "5 rows of 3 numbers, in word2vec's binary format" in notes
    lines = cpu("topk", keys, keys, "-k", 1).stdout.splitlines()
    assert [line.split("\t")[1:] for line in lines] == [[word, word] for word in words]


def test_binary_word2vec_whose_floats_are_printable(cpu):
    rows = np.float32([[0.7, 0.7]])
    assert_read_as(cpu, write("keys.bin", word2vec_bytes(["a"], rows)), rows)


def test_a_pipe(cpu):
    words = ["topk", "/dev/stdin", save("q.npy", ROWS[1]), "-k1", "--keys-as", "fvecs"]
    printed = subprocess.check_output([cpu.path, *words, "--backend=cpu"], input=vecs_bytes(ROWS))
    assert printed.startswith(b"0 1 ")


def test_a_file_of_several_pieces(cpu):
    rows = gaussian(2100, 500)
    cpu("topk", save("keys.npy", np.asfortranarray(rows)), "--save-index", "read.index")
    assert Path("read.index").read_bytes() == index_bytes(rows)
    assert cpu("topk", "read.index", save("q.npy", rows[-1]), "-k", 1).stdout.startswith("0 2099 ")


BAD_FILES = [
    ("k.fvecs", vecs_bytes(ROWS)[:-1], "row 2 at byte 32: it needs 16 bytes"),
    ("k.fvecs", vecs_bytes([ROWS[0], ROWS[1, :2]]), "row 1 at byte 16: its dimension is 2, but"),
    ("k.bvecs", b"\xff\xff\xff\x7f", "dimension of row 0 at byte 0: 2147483647 is not from 1"),
    ("k.fvecs", bytes(4), "0 is not from 1 to 2^20"),
    ("k.npy", b"\x93NU", "magic at byte 0: it needs 6 bytes"),
    ("k.bin", vecs_bytes(ROWS), "(or pass --keys-as fvecs)"),
    ("k", word2vec_bytes(ABC, ROWS)[:-1], "row 2 of word2vec's binary format at byte 32: it needs"),
    ("k", word2vec_bytes(ABC, ROWS)[:32], "row 2 of word2vec's binary format at byte 32: it needs"),
    ("k", word2vec_bytes(ABC, ROWS) + b"d ", "at byte 46: its header promises 3 rows, but more"),
    ("k", index_bytes(ROWS)[:20], "header at byte 0: the file ends at byte 20"),
    ("k", index_bytes(ROWS)[:-1], "keys at byte 32: the header promises [3, 3] floats"),
    ("k", index_bytes(ROWS) + b"x", "keys at byte 32: the header promises [3, 3] floats"),
    ("k", index_bytes(ROWS, shape=(2**30, 2**54)), "is the file cut short?"),
    ("k", index_bytes(ROWS, shape=(2**31, 1)), "count at byte 16: 2147483648 keys"),
    ("k", index_bytes(ROWS, shape=(3, 0)), "dim at byte 24: 0 is not"),
    ("k", index_bytes(ROWS, version=2), "version at byte 8: it is 2"),
    ("k", index_bytes(ROWS).replace(b"\xa0\xbf", b"\xa0\x3f"), "checksum at byte 68"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD_FILES, ids=range(len(BAD_FILES)))
def test_bad_files(cpu, name, content, message):
    assert message in refusal(cpu, write(name, content))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 2, 2)), "the shape is [2, 2, 2]"),
        (np.zeros((2, 0)), "have 0 dimensions"),
        (np.zeros(2**20 + 1, np.int8), "must have 1 to 2^20"),
        (np.array([[1, 2], [3, 1e39]]), "element [1, 1] at byte 152: 1e+39 does not fit"),
    ],
)
def test_bad_arrays(cpu, array, message):
    assert message in refusal(cpu, save("k.npy", array))


def test_too_many_keys(cpu):
    np.lib.format.open_memmap("k.npy", "w+", np.int8, (2**31, 1))
    assert "2147483648 keys; the limit is 2^31 - 1" in refusal(cpu, "k.npy")


def test_unequal_dimensions(cpu):
    message = cpu.refusal("topk", save("k.npy", ROWS), write("q.csv", "x,y\n1,2\n"), "-k", 1)
    assert "q.csv: the queries have 2 dimensions (line 2), but the keys in k.npy have 3" in message
    message = cpu.refusal("topk", "k.npy", write("q.txt", "7 1 2 3\nx 4 5 6\n"), "-k", 1)
    assert "q.txt: line 2: field 1, 'x', is not a number (or pass --queries-as labels)" in message
