"""The README's chart and table: our speed beside the fastest peer's, losses included."""

import math
from html import escape
from typing import NamedTuple

from figures import Figures, factor
from tables import Rows, header, table


class Bar(NamedTuple):
    page: str
    work: str
    peer: str
    row: str
    peer_row: str


SEARCH = "top_k/gaussian/d768/q{}/k10"
# The first of each page is in the README's table too.
BARS = [
    Bar("ternary", "ternary GEMV, 14336 x 4096", "cuBLAS bf16", "gemv/14336x4096", "cublas_bf16"),
    Bar("ternary", "ternary GEMM, 16 columns", "cuBLAS bf16", "gemm/14336x4096x16", "cublas_bf16"),
    Bar(
        "ternary",
        "ternary GEMM, 2048 columns",
        "cuBLAS bf16",
        "gemm/14336x4096x2048",
        "cublas_bf16",
    ),
    Bar(
        "similarity",
        "exact top-10 of 1M x 768, 1 query",
        "PyTorch bf16",
        SEARCH.format(1),
        "torch_bf16",
    ),
    Bar("similarity", "the same, 1024 queries", "PyTorch bf16", SEARCH.format(1024), "torch_bf16"),
    Bar(
        "routing", "fused routing, 4096 x 1024, k = 8", "PyTorch", "routing/4096x1024/k8", "torch*"
    ),
    Bar(
        "spiking",
        "4096 recurrent neurons, 1000 ticks",
        "cuBLAS fp32",
        "spiking/recurrent/4096x1000",
        "cublas",
    ),
    Bar(
        "spiking",
        "N-MNIST network, batch 256",
        "PyTorch",
        "spiking/nmnist/256x300/sinabs",
        "torch*",
    ),
    Bar("primitives", "sort of 100M keys", "CUB", "primitives/sort/100000000", "cub"),
    Bar("primitives", "histogram of 100M", "CUB", "primitives/histogram/100000000", "cub"),
    Bar("primitives", "scan of 100M", "CUB", "primitives/scan/100000000", "cub"),
    Bar(
        "transformer",
        "decode attention, 16 x 4096",
        "PyTorch SDPA",
        "decode/16x1of4096/32over8x128",
        "sdpa_*",
    ),
    Bar(
        "transformer",
        "f32 matmul, 8 x 4096 x 4096",
        "cuBLAS fp32",
        "matmul/8x4096x4096/nk",
        "cublas",
    ),
    Bar(
        "transformer", "f32 matmul, 4096 cubed", "cuBLAS fp32", "matmul/4096x4096x4096/nk", "cublas"
    ),
]

WIDTH, TOP, LINE = 760, 58, 24
WORK_END, PEER_START, LEVEL, DOUBLING = 250, 262, 500, 58
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16)


@table
def headlines(f: Figures) -> Rows:
    yield header("work|µs|peer|its µs|speed-up")
    for page in dict.fromkeys(bar.page for bar in BARS):
        bar = next(bar for bar in BARS if bar.page == page)
        work = f"[{bar.work}](docs/{page}.md#speed)"
        yield [work, f.time(f"{bar.row}/myelin"), bar.peer, *f.versus(bar.row, bar.peer_row)]


def text(x: float, y: float, words: str, anchor: str = "start", fill: str = "#1f2328") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def place(speed_up: float) -> float:
    return LEVEL + DOUBLING * math.log2(speed_up)


def chart(f: Figures) -> str:
    bottom = TOP + LINE * len(BARS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" '
        f'width="{WIDTH}" font-family="Helvetica, Arial, sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 22, f"myelin's speed beside each peer's, on an {f.device}", "middle"),
    ]
    for tick in TICKS:
        stroke = "#59636e" if tick == 1 else "#e1e4e8"
        parts.append(f'<path d="M{place(tick):.0f} {TOP - 4}V{bottom}" stroke="{stroke}"/>')
        parts.append(text(place(tick), TOP - 10, f"{tick}x", "middle", "#59636e"))
    for index, bar in enumerate(BARS):
        speed_up = f.us(f"{bar.row}/{bar.peer_row}") / f.us(f"{bar.row}/myelin")
        y, end = TOP + LINE * index, place(speed_up)
        colour = "#0969da" if speed_up >= 1 else "#d1781b"
        parts += [
            text(WORK_END, y + 16, bar.work, "end"),
            text(PEER_START, y + 16, bar.peer, fill="#59636e"),
            f'<path d="M{LEVEL} {y + 12}H{end:.1f}" stroke="{colour}" stroke-width="16"/>',
            text(max(end, LEVEL) + 6, y + 16, factor(speed_up)),
        ]
    return "\n".join([*parts, "</svg>\n"])
