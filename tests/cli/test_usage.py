"""What all commands share, and `info`."""

import shutil
import subprocess

import pytest
from samples import OPS, activations, save, trits, write_goz1

COMMANDS = [
    "info",
    "verify pack_binary --cases 1",
    "run pack_binary values=[1]",
    "ternary pack w.goz1 -o w.safetensors",
    "ternary matmul w.goz1 x.npy",
    "ternary list w.goz1",
    "topk x.npy x.npy -k 1",
]


@pytest.fixture(params=COMMANDS)
def command(request):
    write_goz1("w.goz1", trits(2, 5))
    save("x.npy", activations(5))
    return request.param.split()


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")


def test_every_command_takes_the_common_options(program, cpu, command):
    assert cpu.json(*command).get("backend", "cpu") == "cpu"
    help_text = program(*command, "--help").stdout
    assert "--backend" in help_text
    assert "--json" in help_text


def test_common_options_may_come_first(program, cpu, command):
    usual = cpu(*command, "--json").stdout
    assert program("--json", "--backend", "cpu", *command).stdout == usual
    assert program("--backend=cpu", command[0], "--json", *command[1:]).stdout == usual


def test_backend_names(program, command):
    message = program.on("tpu").refusal(*command)
    assert "no backend 'tpu'; choose auto, cpu, cuda, sim or webgpu" in message


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Usage:"),
        ("ternary", "matmul"),
        ("infos", "no command 'infos'; the commands are info, verify, run, check, mutate"),
        ("ternary mul", "no command 'mul'; the commands are pack, matmul, list"),
        ("--seed 1 verify", "the command must come before '--seed'"),
        ("--backend", "--backend"),
        ("info --fast", "--fast"),
        ("info verify", "verify"),
        ("ternary matmul w.gguf", "X is required"),
        ("ternary matmul w.gguf x.npy --mode fast", "chain_skip_zeros"),
    ],
)
def test_bad_usage(program, words, message):
    assert message in program.refusal(*words.split())


@pytest.mark.parametrize(
    "words",
    [
        "bench -o -",
        "gate --junit -",
        "gate --summary -",
        "mutate --html -",
        "mutate --resume -",
        "run pack_binary values=[1] -o -",
        "sim --coverage - true",
        "ternary matmul w x --output=-",
        "ternary pack w -o -",
        "topk k q -k 1 -o -",
        "topk k q -k 1 --scores -",
        "topk k --save-index -",
        "verify --junit -",
    ],
)
def test_no_output_is_named_by_a_dash(program, tmp_path, words):
    assert "'-' does not mean standard output" in program.refusal(*words.split())
    assert not list(tmp_path.iterdir())


def test_help_and_version(program, cpu):
    assert "Exit codes" in program("--help").stdout
    assert program("--version").stdout == cpu.json("info")["version"] + "\n"


def test_info(cpu):
    report = cpu.json("info")
    assert list(report) == ["version", "backend", "device", "fallback", "facts", "ops", "adapters"]
    assert list(report["device"]) == ["name", "memory_bytes", "processors"]
    assert report["fallback"] is None
    assert set(OPS) <= {op["name"] for op in report["ops"]}


@pytest.mark.usefixtures("no_gpu")
def test_info_gives_the_reason_for_a_fallback(program):
    report = program.json("info")
    assert report["backend"] == "cpu"
    assert not report["facts"]["device_present"]
    reason, detail = report["fallback"]["reason"], report["fallback"]["detail"]
    for result in (program("info"), program.on("auto")("info")):
        assert f"{reason}: {detail}" in result.stdout
        assert result.stderr == ""
    assert reason in program.on("cuda").refusal("info", code=3)


@pytest.mark.usefixtures("no_gpu")
def test_a_fallback_is_noted_and_a_named_backend_has_none(program):
    words = ("run", "pack_binary", "values=[1]")
    result = program(*words)
    assert result.stdout == "words = [1]\n"
    assert "computing on the CPU" in result.stderr
    assert "cuda backend is unavailable" in program.on("cuda").refusal(*words, code=3)


@pytest.mark.usefixtures("no_gpu")
def test_verify_falls_back_on_the_simulator_if_the_build_has_one(program):
    backend = "sim" if program.json("info")["facts"]["built_with_cuda"] else "cpu"
    table = program("verify", "pack_binary", "--cases", 1).stdout
    assert f"backend {backend} (" in table
    assert ("ran on a simulator" in table) == (backend == "sim")


def test_info_lists_kernels_if_the_build_has_them(program):
    report = program.json("info", "--kernels")
    assert bool(report["kernels"]) == report["facts"]["built_with_cuda"]
    table = program("info", "--kernels").stdout
    assert all(f"{kernel['family']} {kernel['name']}" in table for kernel in report["kernels"])


@pytest.mark.parametrize(("words", "needs"), [(["prove"], "Z3"), (["sim", "true"], "nvcc")])
def test_a_command_without_its_part(program, tmp_path, words, needs):
    for folder in ("bin", "lib"):
        (tmp_path / folder).mkdir()
    copy = shutil.copy(program.path, tmp_path / "bin")
    for library in program.path.parent.parent.glob("lib*/libmyelin.so*"):
        shutil.copy(library, tmp_path / "lib")
    result = subprocess.run(
        [copy, *words], capture_output=True, text=True, env={"LD_LIBRARY_PATH": tmp_path / "lib"}
    )
    assert (result.returncode, result.stdout) == (3, "")
    assert needs in result.stderr


def test_the_program_starts_without_cuda_or_z3(program):
    loaded = subprocess.check_output(["ldd", program.path], text=True)
    names = [line.split()[0] for line in loaded.splitlines()]
    assert any(name.startswith("libmyelin") for name in names)
    assert not [name for name in names if name.startswith(("libcu", "libnv", "libz3"))]


def test_the_library_keeps_its_file_code_private(program):
    library = next(program.path.parent.parent.glob("lib*/libmyelin.so"))
    symbols = subprocess.check_output(["nm", "-DC", library], text=True)
    assert "CosineIndex::load" in symbols
    assert "myelin::formats" not in symbols


def test_a_full_standard_output_is_an_error(program):
    command = ["sh", "-c", '"$0" info --backend cpu >/dev/full', program.path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "cannot write to standard output" in result.stderr
