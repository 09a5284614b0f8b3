"""The docs' speed tables. A function yields a header and rows, and its name marks its place."""

from collections.abc import Callable, Iterator
from itertools import product

from figures import Figures, number

Rows = Iterator[list[str]]
TABLES: dict[str, Callable[[Figures], Rows]] = {}

# From the H100's data sheet.
BYTES_PER_US = 3350e3
INT8_OPS_PER_US = 1979e6


def table(rows: Callable[[Figures], Rows]) -> Callable[[Figures], Rows]:
    TABLES[rows.__name__] = rows
    return rows


def header(text: str) -> list[str]:
    return text.split("|")


def spaced(size: str) -> str:
    return size.replace("x", " x ")


@table
def ternary_gemv(f: Figures) -> Rows:
    yield header("M x K|myelin|GB/s|cuBLAS bf16|speed-up|cuBLAS fp32|int8 x|`Chain`")
    for size in ("14336x4096", "4096x4096", "6912x2560", "4096x14336", "2560x6912", "28672x8192"):
        row = f"gemv/{size}"
        ours = [f.time(f"{row}/myelin"), f.rate(f"{row}/myelin")]
        others = f.times(row, "cublas_fp32", "myelin_int8", "myelin_chain")
        yield [spaced(size), *ours, *f.versus(row, "cublas_bf16"), *others]


def with_nearer_limit(f: Figures, name: str, m: int, k: int, n: int) -> str:
    x_bytes, products = (1, 1) if "int8" in name else (4, 3)
    moved = f.row(name)["gb_per_s"] * 1e3 * f.us(name) + k * n * x_bytes + 4 * m * n
    least, limit = max(
        (moved / BYTES_PER_US, "m"), (2 * products * m * k * n / INT8_OPS_PER_US, "t")
    )
    return f"{f.time(name)} ({least / f.us(name):.0%} {limit})"


@table
def ternary_gemm(f: Figures) -> Rows:
    yield header(
        "M x K x N|myelin|int8 x|int8 x, one scale"
        "|cuBLAS fp32|cuBLAS bf16|cuBLASLt int8|PyTorch int4"
    )
    batches = sorted([3, *(2**i for i in range(12))])
    for m, n in [*product([14336], batches), *product([4096], [16, 128, 2048])]:
        gemm = f"gemm/{m}x4096x{n}"
        row = f"gemv/{m}x4096" if n == 1 else gemm
        ends = ("myelin", "myelin_int8", "myelin_int8_one_scale")
        ours = [with_nearer_limit(f, f"{row}/{end}", m, 4096, n) for end in ends]
        peers = f.times(row, "cublas_fp32", "cublas_bf16", "cublaslt_int8")
        yield [f"{m} x 4096 x {n}", *ours, *peers, f.time(f"{gemm}/torch_int4")]


@table
def ternary_packing(f: Figures) -> Rows:
    yield header("14336 x 4096 elements|time|GB/s")
    ops = ("pack_binary", "unpack_binary", "pack_ternary", "unpack_ternary", "ternary_quantize")
    for op, label in [*((op, f"`{op}`") for op in ops), ("device_copy", "copy, a byte each")]:
        row = f"packing/14336x4096/{op}"
        yield [label, f.time(row), f.rate(row)]


@table
def top_k(f: Figures) -> Rows:
    yield header(
        "dim|queries|k|myelin|PyTorch fp32|speed-up|PyTorch bf16|speed-up"
        "|myelin, clustered|myelin, shared mean"
    )
    for dim, queries, k in product((128, 768), (1, 64, 1024), (10, 100)):
        size = f"d{dim}/q{queries}/k{k}"
        row = f"top_k/gaussian/{size}"
        peers = [*f.versus(row, "torch_fp32"), *f.versus(row, "torch_bf16")]
        others = f.times("top_k", f"clustered/{size}/myelin", f"shared_mean/{size}/myelin")
        yield [str(dim), str(queries), str(k), f.time(f"{row}/myelin"), *peers, *others]


@table
def top_k_extremes(f: Figures) -> Rows:
    yield header("|dim 128|dim 768")
    for label, row in {
        "building the index, with its allocation": "gaussian/d{}/build_index",
        "all keys equal, 64 queries, k = 100": "all_equal/d{}/q64/k100/myelin",
        "PyTorch fp32 on those": "all_equal/d{}/q64/k100/torch_fp32",
    }.items():
        yield [label, *f.times("top_k", row.format(128), row.format(768))]


@table
def routing(f: Figures) -> Rows:
    yield header("op|shape|myelin|PyTorch|speed-up")
    fused = ("4096x1024/k8", "4096x1024/k2", "65536x8/k2", "16384x64/k8", "16384x256/k8")
    for op, prefix, sizes in (
        ("fused_routing", "routing", (*fused, "64x131072/k50")),
        ("softmax", "softmax", ("4096x1024", "512x32000", "64x131072", "1x131072")),
        ("membrane_dvdt", "dvdt", ("16777216",)),
    ):
        for size in sizes:
            row, shape = f"{prefix}/{size}", spaced(size).replace("/k", ", k = ")
            yield [f"`{op}`", shape, f.time(f"{row}/myelin"), *f.versus(row, "torch*")]


@table
def spiking(f: Figures) -> Rows:
    yield header("work|myelin|peer|its time|speed-up")
    recurrent, matvec = (
        "`lif_step_recurrent`, {} neurons, 1000 ticks",
        "a cuBLAS fp32 matvec a tick",
    )
    for work, size, peer, label in (
        ("`poisson_encode`, 2^24 rates", "poisson/16777216", "torch", "`torch.rand < p`"),
        (
            "`lif_step`, 2^20 neurons, 256 ticks",
            "lif/1048576x256",
            "triton",
            "a fused Triton kernel",
        ),
        ("the same", "lif/1048576x256", "read", "`torch.sum`, which only reads the currents"),
        (recurrent.format(4096), "recurrent/4096x1000", "cublas", matvec),
        (recurrent.format(16384), "recurrent/16384x1000", "cublas", matvec),
        ("`stdp`, 4096 x 4096", "stdp/4096x4096", "torch_compile", "`torch.compile`"),
    ):
        row = f"spiking/{size}"
        yield [work, f.time(f"{row}/myelin"), label, *f.versus(row, peer)]


@table
def network(f: Figures) -> Rows:
    yield header("neurons|myelin|PyTorch|speed-up|with the neurons under `torch.compile`|speed-up")
    for rule, label in (("sinabs", "Sinabs' rule"), ("single_spike", "single spikes")):
        row = f"spiking/nmnist/256x300/{rule}"
        peers = [*f.versus(row, "torch"), *f.versus(row, "torch_compile")]
        yield [label, f.time(f"{row}/myelin"), *peers]


@table
def sat_flips(f: Figures) -> Rows:
    yield header("million flips a second|all walkers|on `cpu`|one walker on the GPU")
    for formula, label in {
        "uuf250-01": "`uuf250-01`, 250 variables, 4,096 walkers",
        "2000": "random 3-SAT, 2,000 variables, 512 walkers",
        "100000": "random 3-SAT, 100,000 variables, 8 walkers",
    }.items():
        ends = ("all_walkers/myelin", "all_walkers/cpu", "one_walker/myelin")
        yield [label, *(number(1e6 / f.us(f"sat/million_flips/{formula}/{end}")) for end in ends)]


@table
def sat_model(f: Figures) -> Rows:
    yield header(
        "milliseconds to a model, median of 21 seeds|all walkers|one `cpu` walker|speed-up"
    )
    rows = ("sat/model/f2000/all_walkers/myelin", "sat/model/f2000/one_walker/cpu")
    yield ["`f2000`", *(number(f.us(row) / 1e3) for row in rows), f.speed_up(*rows)]


@table
def primitives(f: Figures) -> Rows:
    yield header("|100M|resident count|CUB|speed-up|1M|CUB")
    for work, label in {
        "sum": "`reduce_sum`",
        "argmin": "`argmin_by_key`, keys and values",
        "scan": "`exclusive_scan`",
        "scan_f32": "`exclusive_scan`, f32",
        "compact": "`compact`, half kept",
        "runs": "`run_length_encode`, runs of 8",
        "histogram": "`histogram`, 256 bins",
        "histogram_even": "`histogram_even`, 256 bins",
        "histogram_even_f32": "`histogram_even`, f32",
        "sort": "`sort`",
        "sort_pairs": "`sort_pairs`",
    }.items():
        large, small = f"primitives/{work}/100000000", f"primitives/{work}/1000000"
        ours = f.times(large, "myelin", "resident")
        yield [label, *ours, *f.versus(large, "cub"), *f.times(small, "myelin", "cub")]
    yield ["a recorded chain", *[""] * 4, *f.times("primitives/pipeline/1000000", "myelin", "cub")]


@table
def matmul(f: Figures) -> Rows:
    yield header(
        "`matmul`, m x 4096 x 4096|b as [k, n]|cuBLAS|speed-up|b as [n, k]|cuBLAS|speed-up"
    )
    for m in (1, 8, 64, 512, 4096):
        cells = [f"m = {m}"]
        for row in (f"matmul/{m}x4096x4096/{layout}" for layout in ("kn", "nk")):
            cells += [f.time(f"{row}/myelin"), *f.versus(row, "cublas")]
        yield cells


@table
def attention(f: Figures) -> Rows:
    yield header(
        "`attention`, 32 heads over 8, head_size 128|myelin|PyTorch's fastest SDPA|speed-up"
    )
    for row, label in {
        "decode/16x1of4096/32over8x128": "decoding 16 sequences of 4096; the peer has f16 queries",
        "prefill/1x2048of2048/32over8x128": "a prefill of 2048 tokens, in f32",
    }.items():
        yield [label, f.time(f"{row}/myelin"), *f.versus(row, "sdpa_*")]


@table
def layers(f: Figures) -> Rows:
    yield header("|myelin|GB/s|PyTorch|`torch.compile`")
    copy = "memcpy/16777216/cuda"
    for row, label in {
        "rms_norm/4096x4096": "`rms_norm`, 4096 x 4096",
        "rms_norm/32768x576": "`rms_norm`, 32768 x 576",
        "softmax/4096x4096": "`softmax`, 4096 x 4096",
        "rope/4096x32x128/halves": "`rope`, 4096 x 32 x 128",
        **{f"{op}/16777216": f"`{op}`, 2^24" for op in ("silu", "add", "mul")},
    }.items():
        ours = f"{row}/myelin"
        yield [label, f.time(ours), f.rate(ours), *f.times(row, "torch", "torch_compile")]
    yield ["CUDA's copy of 2^24 floats", f.time(copy), f.rate(copy), "", ""]


@table
def webgpu_ops(f: Figures) -> Rows:
    yield header("|webgpu|cuda|its speed")
    for row, label in {
        "sum": "`reduce_sum`, 100M u32",
        "scan": "`exclusive_scan`",
        "scan_resident": "the same with a count on the device",
        "compact": "`compact`, half kept",
        "sort_pairs": "`sort_pairs`",
        "rms_norm": "`rms_norm`, 16384 x 4096",
        "gemv": "`ternary_gemv`, 14336 x 4096, weights from memory",
    }.items():
        share = f.us(f"{row}/cuda") / f.us(f"{row}/webgpu")
        yield [label, *f.times(row, "webgpu", "cuda"), f"{share:.0%}"]


@table
def webgpu_dispatch(f: Figures) -> Rows:
    yield header("|alone, and waited for|one of 256 on one buffer|one of 256 on their own buffers")
    for part, label in {
        "check_and_bind": "checking and binding",
        "encode_and_submit": "encoding and submitting",
        "wait": "waiting",
        "all": "**all**",
        "on_the_device": "of the wait, on the device",
    }.items():
        yield [label, *(f.time(f"dispatch/{batch}/{part}") for batch in ("1", "256", "256_apart"))]


@table
def python_calls(f: Figures) -> Rows:
    ops = ("silu", "routing_top_k", "sort", "attention")
    yield ["", *(f"`{op}`" for op in ops)]
    for caller, label in {
        "cpp/cpu": "C++, on `cpu`",
        "numpy/cpu": "NumPy",
        "torch/cpu": "PyTorch",
        "cpp/cuda": "C++, on `cuda`",
        "torch/cuda": "PyTorch",
        "cupy/cuda": "CuPy",
    }.items():
        cells = [f.time(f"call/{caller}/{op}/given") for op in ops]
        if not caller.startswith("cpp"):
            made = (f.time(f"call/{caller}/{op}/new") for op in ops)
            cells = [f"{given} ({new})" for given, new in zip(cells, made, strict=True)]
        yield [label, *cells]
