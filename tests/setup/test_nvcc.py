"""Which nvcc the scripts choose, and what they do without one."""

import pytest

UNCHECKED = "no kernel was checked"


def chosen(machine):
    result = machine.run("myelin", "verify")
    assert (result.returncode, result.stdout) == (0, "[verify]")
    compiler = machine.setting("CMAKE_CUDA_COMPILER")
    assert (UNCHECKED in result.stderr) == (compiler is None)
    assert machine.setting("MYELIN_CUDA") == ("ON" if compiler else "OFF")
    return compiler


def installs_of_nvcc(machine):
    return [call for call in machine.calls("conda") if "cuda-nvcc" in call]


def test_better_nvcc_is_picked_up_when_it_appears(machine):
    assert chosen(machine) is None
    for folder in ("cuda/bin", "bin"):
        nvcc = machine.add_nvcc(folder)
        assert chosen(machine) == str(nvcc)
    machine.env["CUDACXX"] = str(machine.add_nvcc("my toolkit"))
    assert chosen(machine) == machine.env["CUDACXX"]


def test_old_nvcc_is_passed_over_with_its_error(machine):
    old = machine.add_nvcc("bin", old=True)
    new = machine.add_nvcc("cuda/bin")
    stderr = machine.run("myelin").stderr
    assert f"passing over {old}" in stderr
    assert "'c++20' is not defined" in stderr
    assert chosen(machine) == str(new)


def test_every_check_without_nvcc_says_so_and_how_to_get_it(machine):
    machine.run("myelin")
    for call in (("myelin", "verify"), ("run-tests", "-L", "quick")):
        result = machine.run(*call)
        assert result.returncode == 0
        assert UNCHECKED in result.stderr
        assert "conda create" in result.stderr


@pytest.mark.parametrize("tool", ["micromamba", "mamba", "conda"])
def test_conda_forge_nvcc_is_installed_once(machine, tool):
    machine.run("myelin")
    machine.add_conda(tool)
    result = machine.run("myelin", "info")
    assert result.stdout == "[info]"
    assert result.stderr.startswith("myelin: installing nvcc from conda-forge")
    assert chosen(machine) == f"{machine.env['HOME']}/.cache/myelin/cuda-13/bin/nvcc"
    assert machine.run("myelin", MYELIN_BUILD_DIR="other").returncode == 0
    assert len(installs_of_nvcc(machine)) == 1


def test_half_installed_nvcc_is_not_used_and_run_tests_tries_again(machine):
    machine.add_conda("micromamba")
    assert "could not install nvcc" in machine.run("myelin", MOCK_CONDA_FAILS="1").stderr
    assert chosen(machine) is None
    machine.run("run-tests", "-L", "quick")
    assert chosen(machine) is not None


@pytest.mark.parametrize(
    "env", [{"MYELIN_NO_INSTALL": "1"}, {"MYELIN_CUDA": "OFF"}, {"MYELIN_PRESET": "cpu-only"}]
)
def test_conda_is_left_alone_when_told(machine, env):
    machine.add_conda("micromamba")
    result = machine.run("myelin", **env)
    assert result.returncode == 0
    assert UNCHECKED in result.stderr
    assert installs_of_nvcc(machine) == []


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"MYELIN_CUDA": "ON"}, "cannot go on without nvcc"),
        ({"MYELIN_PRESET": "ci"}, "cannot go on without nvcc"),
        ({"MYELIN_CUDA": "maybe"}, "must be AUTO, ON or OFF"),
        ({"MYELIN_PRESET": "misspelt"}, "cannot read the preset 'misspelt'"),
    ],
)
def test_setting_that_cannot_be_met_stops_the_call(machine, env, message):
    result = machine.run("myelin", **env)
    assert (result.returncode, result.stdout) == (3, "")
    assert message in result.stderr
