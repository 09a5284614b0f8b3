"""The code blocks of the README and the docs.

As a program, it writes each C++ block to FOLDER/PAGE_N.inc, less its includes.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    """Its name is PAGE_N, where N counts that page's blocks of its language from 1."""

    language: str
    name: str
    text: str


def blocks(*languages):
    for page in PAGES:
        seen = Counter()
        for language, text in FENCED.findall(page.read_text("utf-8")):
            seen[language] += 1
            if language in languages or not languages:
                yield Block(language, f"{page.stem.lower()}_{seen[language]}", text)


def write_snippets(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for block in blocks("cpp"):
        file, text = folder / f"{block.name}.inc", re.sub(r"#include .*", "", block.text)
        # An untouched file is not compiled again.
        if not file.exists() or file.read_text("utf-8") != text:
            file.write_text(text, "utf-8")


if __name__ == "__main__":
    write_snippets(Path(sys.argv[1]))
