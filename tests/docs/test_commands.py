"""The docs' commands run, and print what the docs show."""

import re
import shlex

import pytest
from blocks import ROOT, blocks
from inputs import make_inputs

# These build the project, need a card or take minutes. Only their flags and files are checked.
NOT_RUN = re.compile(
    r"run-tests|cmake |ctest |cpack|pip |git |compute-sanitizer|python3 |^(build|fuzz|tests)/"
    r"|^myelin (gate|bench|mutate|prove( --\S+.*)?$|verify( --backend webgpu)?$)"
)
# What differs between machines.
VARYING = [
    (r"(device  +).*", r"\1DEVICE"),
    (r"(backend \w+) \(.*\)", r"\1"),
    (r"(using the simulator).*", r"\1"),
    (r"(?s)\nfallback .*", ""),
]


def steady(output):
    for pattern, replacement in VARYING:
        output = re.sub(pattern, replacement, output)
    return output.strip()


def as_run(line):
    return re.sub(r"^\./myelin", "myelin", re.sub(r" +# .*", "", line))


def commands_of(block):
    return [as_run(line) for line in block.text.replace("\\\n", "").splitlines()]


def exit_code(command):
    return 10 if "myelin sat " in command else 0


def each(*languages):
    return pytest.mark.parametrize("block", list(blocks(*languages)), ids=lambda block: block.name)


@each("console")
def test_a_transcript_is_what_its_commands_print(block, shell):
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE):
        command = as_run(line)
        if "--backend" not in command and ("verify" in command or "info" in command):
            # These show a machine with nvcc and no GPU.
            shell.require_nvcc()
            shell.environment["CUDA_VISIBLE_DEVICES"] = ""
        make_inputs(shell.folder, command)
        assert steady(shell(command, exit_code(command))) == steady(shown), command


@each("sh")
def test_commands_run_or_have_their_flags_and_files(block, shell):
    for command in commands_of(block):
        if NOT_RUN.search(command):
            check_words(shlex.split(command.strip("()")), shell)
            continue
        if re.match("nvcc|myelin check", command):
            shell.require_nvcc()
        if command.startswith("mpirun") and not (shell.build / "lib/myelin/mpi.so").exists():
            pytest.skip("built without MPI")
        make_inputs(shell.folder, command)
        brief = " --cases 5" if command.startswith("myelin check gemv.cu") else ""
        shell(command + brief, exit_code(command))


def flags_of(command, shell):
    return set(re.findall(r"--[\w-]+", shell(f"myelin {command} --help")))


def check_words(words, shell):
    if words[0] == "myelin":
        flags = {word for word in words if word.startswith("--")}
        assert flags <= flags_of(words[1], shell)
    folders = {folder.name for folder in ROOT.iterdir() if folder.is_dir()} - {"build"}
    for word in words:
        if word.startswith("build/default/"):
            shell.require_nvcc()
            assert (shell.build / word.removeprefix("build/default/")).exists(), word
        elif word.startswith("./") or ("/" in word and word.split("/")[0] in folders):
            assert (ROOT / word.partition(":")[0]).exists(), word


def test_the_synopsis_names_real_flags(shell):
    (synopsis,) = (block.text for block in blocks("") if block.name == "cli_1")
    for usage in synopsis.split("myelin ")[1:]:
        command = re.match(r"[a-z]+( [a-z]+\b)?", usage)[0]
        flags = set(re.findall(r"--[\w-]+", usage))
        assert flags <= flags_of(command, shell), command
