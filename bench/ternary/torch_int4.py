"""Times PyTorch's int4 weight-only product on ternary weights, as myelin_bench_gpu times its rows.

Usage: torch_int4.py MxKxN...
"""

import sys
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from torch_timing import ROTATED_BYTES, microseconds_per_call

GROUP_SIZE = 128
ZERO_CODE = 8
INNER_TILES = 8


def time_product(rows: int, columns: int, batch: int) -> float:
    trits = torch.randint(-1, 2, (rows, columns), device="cuda")
    scales = torch.rand(rows, columns // GROUP_SIZE, device="cuda").bfloat16()
    x = (torch.rand(batch, columns, device="cuda") * 2 - 1).bfloat16()
    codes = (trits + ZERO_CODE).to(torch.uint8)
    packed = torch.ops.aten._convert_weight_to_int4pack(
        codes[:, ::2] << 4 | codes[:, 1::2], INNER_TILES
    )
    scales_and_zeros = torch.stack([scales.T, torch.zeros_like(scales.T)], dim=2).contiguous()
    # From 128 columns on it reads each weight so often that where it comes from does not matter.
    copies = 2 if batch >= 128 else -(-ROTATED_BYTES // (rows * columns // 2))
    weights = [(packed.clone(), scales_and_zeros.clone()) for _ in range(copies)]

    def product(copy: int) -> torch.Tensor:
        words, factors = weights[copy]
        return torch.ops.aten._weight_int4pack_mm(x, words, GROUP_SIZE, factors)

    expected = x.float() @ (trits * scales.float().repeat_interleave(GROUP_SIZE, dim=1)).T
    error = float((product(0).float() - expected).norm() / expected.norm())
    if not error < 1e-2:
        sys.exit(f"the peer's relative error is {error} at {rows}x{columns}x{batch}")
    return microseconds_per_call(product, copies)


def main() -> None:
    sizes = [word.split("x") for word in sys.argv[1:]]
    if not sizes or not all(len(size) == 3 and all(map(str.isdigit, size)) for size in sizes):
        sys.exit(__doc__)
    if not torch.cuda.is_available():
        sys.exit("SKIPPED: PyTorch sees no GPU")
    torch.manual_seed(1)
    for size in sizes:
        time = time_product(*map(int, size))
        print(f"gemm/{'x'.join(size)}/torch_int4 {time:.1f} us", flush=True)


if __name__ == "__main__":
    main()
