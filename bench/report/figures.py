"""The recorded times by row name, and how the docs write a number."""

import json
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MANIFEST = ROOT / "bench/report/h100.json"


class Figures:
    """A name that ends in * stands for the fastest row that begins so."""

    def __init__(self, manifest: Path) -> None:
        recorded = json.loads(manifest.read_text("utf-8"))
        self.device: str = recorded["device"]["name"]
        self.rows = {row["name"]: row for row in recorded["cases"]}

    def row(self, name: str) -> dict[str, Any]:
        if name.endswith("*"):
            found = [row for key, row in self.rows.items() if key.startswith(name[:-1])]
        else:
            found = [self.rows[name]] if name in self.rows else []
        if not found:
            raise SystemExit(f"the manifest has no row {name}; record.py measures it")
        fastest: dict[str, Any] = min(found, key=lambda row: row["median_us"])
        return fastest

    def us(self, name: str) -> float:
        return float(self.row(name)["median_us"])

    def time(self, name: str) -> str:
        return number(self.us(name))

    def times(self, prefix: str, *ends: str) -> list[str]:
        return [self.time(f"{prefix}/{end}") for end in ends]

    def rate(self, name: str) -> str:
        return number(self.row(name)["gb_per_s"])

    def speed_up(self, ours: str, peer: str) -> str:
        return factor(self.us(peer) / self.us(ours))

    def versus(self, prefix: str, peer: str, ours: str = "myelin") -> list[str]:
        """The peer's time, and our speed-up."""
        theirs = f"{prefix}/{peer}"
        return [self.time(theirs), self.speed_up(f"{prefix}/{ours}", theirs)]


class Wishes(Figures):
    """Has every row, and notes which are asked for."""

    def __init__(self) -> None:
        self.device = ""
        self.names: set[str] = set()

    def row(self, name: str) -> dict[str, Any]:
        self.names.add(name)
        return {"median_us": 1.0, "gb_per_s": 1.0}


def number(value: float) -> str:
    decimals = 2 if value < 9.995 else 1 if value < 99.95 else 0
    return f"{value:,.{decimals}f}"


def factor(value: float) -> str:
    return f"{value:.{2 if value < 1.995 else 1}f}x"
