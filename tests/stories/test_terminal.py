"""What only a terminal gets: the prompt, the progress bar, colour and questions."""

import re
import signal

import pytest

from tests.stories.project import ENDLESS
from tests.stories.terminal import Terminal


def test_the_prompt_survives_errors_and_stays_on_its_run(shop):
    shop.refresh()
    with Terminal(shop, "query") as terminal:
        for line, answer in (
            (".tables", "raw.orders"),
            ("from totl;", "UNKNOWN_TABLE"),
            ("select amount + 1000\nfrom total;", "1040"),
        ):
            terminal.expect("headrace> ")
            terminal.type(line + "\n")
            terminal.expect(answer)
            shop.refresh("--var", "floor=20")
        terminal.expect("headrace> ")
        terminal.type(".quit\n")
        assert terminal.exit_code() == 0


def test_ctrl_c_stops_a_query_and_not_the_prompt(project):
    with Terminal(project, "query") as terminal:
        terminal.expect("headrace> ")
        terminal.type(f"select 6 * 7; {ENDLESS};\n")
        terminal.expect("42")
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("headrace> ")
        terminal.type("select 7 * 8;\n")
        assert "56" in terminal.expect("(1 row)")


def test_long_work_shows_a_progress_bar_with_the_time_left(project):
    project.models(quick="select 1", slow=ENDLESS)
    with Terminal(project, "refresh", "--threads", "2") as terminal:
        assert re.search(r"\[[#.]+\] \d/2, .*left", terminal.expect("slow"))
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("cancelled")
        assert terminal.exit_code() == 1


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color_is_honoured(shop, no_color, coloured):
    shop.env["NO_COLOR"] = no_color
    with Terminal(shop, "refresh") as terminal:
        assert bool(re.search(r"\x1b\[\d+m", terminal.expect("release"))) == coloured


def test_a_pipe_gets_no_escape_codes(project):
    project.models(a="select sleep_ms(400) is null as x")
    result = project.run("refresh")
    assert "\x1b" not in result.stdout + result.stderr


@pytest.mark.parametrize(("reply", "exit_code", "rows"), [("y", 0, 1), ("", 1, 3)])
def test_a_mass_deletion_is_asked_about(project, reply, exit_code, rows):
    project.configure(sources={"raw": {"t": "data/*.csv"}})
    files = [project.write(f"data/{i}.csv", f"n\n{i}\n") for i in range(3)]
    project.refresh()
    for file in files[1:]:
        file.unlink()
    with Terminal(project, "refresh") as terminal:
        terminal.expect("[y/N]")
        terminal.type(reply + "\n")
        assert terminal.exit_code() == exit_code
    assert project.value("select count(*) from raw.t") == rows
