"""Writes the docs' speed tables and the chart from the manifest."""

import argparse
import re
import sys
from pathlib import Path

from chart import chart
from figures import MANIFEST, ROOT, Figures
from tables import TABLES

MARKED_TABLE = re.compile(r"<!-- table (\w+) -->\n\n(?:\|.*\n)+")
NUMBER = re.compile(r"[\d.,]+[x%]?( \(.*\))?|")


def markdown(name: str, figures: Figures) -> str:
    head, *rows = TABLES[name](figures)
    columns = zip(*rows, strict=True)
    rule = "|".join("---:" if all(map(NUMBER.fullmatch, cells)) else "---" for cells in columns)
    first, *rest = (f"| {' | '.join(row)} |\n" for row in [head, *rows])
    return f"<!-- table {name} -->\n\n{first}|{rule}|\n{''.join(rest)}"


def pages(root: Path, figures: Figures) -> dict[Path, str]:
    texts = {
        page: page.read_text("utf-8") for page in [root / "README.md", *root.glob("docs/*.md")]
    }
    marked = [name for text in texts.values() for name in MARKED_TABLE.findall(text)]
    for name in {*marked, *TABLES}:
        if name not in TABLES or marked.count(name) != 1:
            sys.exit(f"the table {name} must stand once in the docs, and have a function")
    return {root / "docs/speed.svg": chart(figures)} | {
        page: MARKED_TABLE.sub(lambda mark: markdown(mark[1], figures), text)
        for page, text in texts.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if one differs")
    options = parser.parse_args()
    stale = {
        page: text
        for page, text in pages(ROOT, Figures(MANIFEST)).items()
        if not page.exists() or page.read_text("utf-8") != text
    }
    if options.check and stale:
        sys.exit(f"not as {MANIFEST.name} has it: {', '.join(page.name for page in stale)}")
    for page, text in stale.items():
        page.write_text(text, "utf-8")
        print(f"wrote {page.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
