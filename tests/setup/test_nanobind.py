"""How ./run-tests gets nanobind."""

PYTHON = """
    case $2 in
      venv) mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
      pip) echo "pip ${*:3}" >>"$MOCK/calls"; [[ -z $MOCK_PIP_FAILS ]] ;;
      nanobind) echo "/its cmake" ;;
    esac"""


def test_it_is_installed_once_and_for_the_tests_alone(machine):
    machine.add_tool("python3", PYTHON)
    machine.run("myelin")
    machine.run("run-tests", "-L", "quick", MYELIN_NO_INSTALL="1")
    assert machine.calls("pip") == []
    for _ in range(2):
        machine.run("run-tests", "-L", "quick")
    assert len(machine.calls("pip")) == 1
    assert machine.setting("nanobind_DIR") == "/its cmake"


def test_a_failed_install_stops_no_test_and_is_tried_again(machine):
    machine.add_tool("python3", PYTHON)
    result = machine.run("run-tests", "-L", "quick", MOCK_PIP_FAILS="1")
    assert (result.returncode, machine.setting("nanobind_DIR")) == (0, None)
    assert "could not install nanobind" in result.stderr
    machine.run("run-tests", "-L", "quick")
    assert machine.setting("nanobind_DIR") == "/its cmake"
