"""How the scripts get wgpu-native, and what they say without it."""

import pytest

ADVICE = "conda create --prefix DIR --channel conda-forge wgpu-native"


def installs(machine):
    return [call for call in machine.calls("conda") if "wgpu-native" in call]


def test_without_conda_they_say_how_to_get_it(machine):
    result = machine.run("myelin", "info")
    assert (result.returncode, result.stdout) == (0, "[info]")
    assert ADVICE in result.stderr


def test_it_is_installed_once_from_conda_forge(machine):
    machine.run("myelin")
    machine.add_conda("micromamba")
    assert ADVICE not in machine.run("myelin").stderr
    assert machine.setting("MYELIN_WGPU_ROOT") == f"{machine.env['HOME']}/.cache/myelin/wgpu-27"
    machine.run("run-tests", "-L", "quick")
    (install,) = installs(machine)
    assert "--override-channels --channel conda-forge" in install


def test_a_failed_install_is_not_used(machine):
    machine.add_conda("conda")
    assert "could not install wgpu-native" in machine.run("myelin", MOCK_CONDA_FAILS="1").stderr
    assert machine.setting("MYELIN_WGPU_ROOT") == ""


@pytest.mark.parametrize(
    "env",
    [
        {"MYELIN_NO_INSTALL": "1"},
        {"MYELIN_WEBGPU": "OFF"},
        {"MYELIN_PRESET": "cpu-only"},
        {"MYELIN_WGPU_ROOT": "my wgpu"},
    ],
)
def test_conda_is_left_alone_when_told(machine, env):
    machine.add_conda("micromamba")
    assert machine.run("myelin", **env).returncode == 0
    assert installs(machine) == []
