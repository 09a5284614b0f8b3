"""What the scripts build, and how they hand over to the program and to CTest."""

from concurrent.futures import ThreadPoolExecutor


def test_first_call_builds_the_program_alone_and_keeps_off_stdout(machine):
    result = machine.run("myelin", "info", "two words", "")
    assert (result.returncode, result.stdout) == (0, "[info][two words][]")
    assert machine.setting("MYELIN_BUILD_TESTS") == "OFF"
    assert machine.calls("apt-get") == []


def test_second_call_is_silent_and_passes_on_the_exit_code(machine):
    machine.run("myelin")
    result = machine.run("myelin", "info", MOCK_EXIT="20")
    assert (result.returncode, result.stdout, result.stderr) == (20, "[info]", "")
    assert machine.calls("") == ["configure", "compile"]


def test_gate_gets_a_build_with_tests(machine):
    machine.run("myelin", "info")
    assert machine.run("myelin", "--backend", "sim", "gate").stdout == "[--backend][sim][gate]"
    assert machine.setting("MYELIN_BUILD_TESTS") == "ON"
    machine.run("myelin", "gate")
    assert machine.calls("configure") == ["configure"] * 2


def test_changed_source_is_rebuilt(machine):
    machine.run("myelin")
    machine.write_program("echo changed")
    assert machine.run("myelin").stdout == "changed\n"


def test_failed_build_does_not_run_the_old_program(machine):
    machine.run("myelin")
    machine.write_program("if then")
    result = machine.run("myelin", "info")
    assert (result.returncode, result.stdout) == (3, "")
    assert "the build failed" in result.stderr


def test_failed_configure_is_tried_again(machine):
    project = machine.checkout / "CMakeLists.txt"
    text = project.read_text()
    project.write_text(text + 'message(FATAL_ERROR "broken")')
    result = machine.run("myelin")
    assert result.returncode == 3
    assert "could not configure" in result.stderr
    project.write_text(text)
    assert machine.run("myelin", "info").stdout == "[info]"


def test_stdin_and_relative_paths_reach_the_program_through_a_link(machine):
    machine.drop("installed", "libfmt-dev")  # The mock apt reads all the input that it can.
    (machine.folder / "link").symlink_to("my checkout/myelin")
    (machine.folder / "x.txt").write_text("file ")
    result = machine.run("../link", "cat", "x.txt", "-", stdin="piped")
    assert result.stdout == "[cat][x.txt][-]file piped"


def test_build_folder_can_be_chosen(machine):
    assert machine.run("myelin", MYELIN_BUILD_DIR="my build").returncode == 0
    assert (machine.folder / "my build/bin/myelin").exists()
    assert not (machine.checkout / "build").exists()


def test_build_folder_that_cannot_be_made_is_named(machine):
    result = machine.run("myelin", MYELIN_BUILD_DIR="calls/build")
    assert result.returncode == 3
    assert f"cannot write to {machine.folder}/calls/build" in result.stderr


def test_moved_checkout_is_configured_again(machine):
    machine.run("myelin")
    machine.checkout = machine.checkout.rename(machine.folder / "moved")
    assert machine.run("myelin", "info").stdout == "[info]"


def test_calls_at_the_same_time_build_once(machine):
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda n: machine.run("myelin", n).stdout, "1234"))
    assert outputs == ["[1]", "[2]", "[3]", "[4]"]
    assert machine.calls("") == ["configure", "compile"]


def test_running_program_holds_no_lock(machine):
    machine.write_program('flock --nonblock "$(dirname "$0")/.." sh -c "echo free"')
    assert machine.run("myelin").stdout == "free\n"


def test_both_scripts_share_one_build(machine):
    machine.run("myelin")
    assert machine.run("run-tests", "-L", "quick").returncode == 0
    assert machine.run("myelin", "info").stderr == ""
    assert machine.calls("compile") == ["compile"]


def test_run_tests_gives_the_summary_and_why_tests_were_skipped(machine):
    result = machine.run("run-tests", "-L", "quick")
    assert "0 tests failed out of 2" in result.stdout
    assert result.stdout.rstrip().endswith("Why tests were skipped:\n\tskips: no card")
    assert "myelin:" not in result.stdout
    assert "Why tests" not in machine.run("run-tests", "-R", "passes").stdout


def test_run_tests_fails_with_a_test_and_without_any(machine):
    assert machine.run("run-tests").returncode != 0
    assert machine.run("run-tests", "-L", "misspelt").returncode != 0
