"""What the scripts install with apt, and what they say where they may not."""

import pytest


def installed_by_apt(machine):
    calls = [call for call in machine.calls("apt-get") if " install " in call]
    return [call.split("--no-install-recommends ")[1] for call in calls]


def test_only_what_is_missing_is_announced_and_installed(machine):
    machine.drop("installed", "libfmt-dev", "libz3-dev", "catch2", "cmake")  # cmake is on PATH.
    result = machine.run("myelin", "info")
    assert result.stdout == "[info]"
    assert result.stderr.startswith("myelin: installing with apt: libfmt-dev libz3-dev\n")
    assert machine.run("run-tests", "-L", "quick").returncode == 0
    assert installed_by_apt(machine) == ["libfmt-dev libz3-dev", "catch2"]


def test_package_is_installed_under_the_name_that_this_release_has(machine):
    machine.drop("installed", "catch2", "libclang-rt-dev")
    machine.drop("available", "libclang-rt-dev")
    machine.add("available", "libcatch2-dev")
    assert machine.run("run-tests", "-L", "quick").returncode == 0
    assert installed_by_apt(machine) == ["libcatch2-dev"]


def test_user_installs_through_sudo(machine):
    machine.drop("installed", "libfmt-dev")
    machine.add_sudo()
    assert machine.run("myelin", MOCK_UID="1000").returncode == 0
    assert machine.calls("sudo") == ["sudo"] * len(machine.calls("apt-get"))
    assert installed_by_apt(machine) == ["libfmt-dev"]


@pytest.mark.parametrize("obstacle", ["no sudo", "password", "no apt", "forbidden"])
def test_command_is_printed_where_installing_is_not_possible(machine, obstacle):
    machine.drop("installed", "libfmt-dev", "libz3-dev")
    if obstacle in ("no sudo", "password"):
        machine.env |= {"MOCK_UID": "1000", "MOCK_SUDO_ASKS": "1"}
    if obstacle == "password":
        machine.add_sudo()
    if obstacle == "no apt":
        (machine.bin / "apt-get").unlink()
    if obstacle == "forbidden":
        machine.env["MYELIN_NO_INSTALL"] = "1"
    result = machine.run("myelin")
    assert (result.returncode, result.stdout) == (3, "")
    assert "sudo apt-get install libfmt-dev libz3-dev\n" in result.stderr
    assert "cannot go on without: libfmt-dev\n" in result.stderr
    assert machine.calls("") == []


def test_failed_apt_is_reported(machine):
    machine.drop("installed", "libfmt-dev")
    result = machine.run("myelin", MOCK_APT_FAILS="1")
    assert result.returncode == 3
    assert "not installed (apt-get failed): libfmt-dev" in result.stderr


def test_optional_package_is_mentioned_once_and_noticed_when_it_comes(machine):
    machine.drop("installed", "libz3-dev")
    machine.env["MYELIN_NO_INSTALL"] = "1"
    first = machine.run("myelin")
    assert first.returncode == 0
    assert "sudo apt-get install libz3-dev" in first.stderr
    assert machine.run("myelin").stderr == ""
    machine.add("installed", "libz3-dev")
    machine.run("myelin")
    assert len(machine.calls("configure")) == 2


def test_system_without_dpkg_leaves_libraries_to_cmake(machine):
    for name in ("apt-get", "apt-cache", "dpkg-query"):
        (machine.bin / name).unlink()
    assert "cannot go on without: g++\n" in machine.run("myelin").stderr
    machine.add_tool("g++")
    result = machine.run("myelin")
    assert result.returncode == 0
    assert "libboost-dev" in result.stderr
