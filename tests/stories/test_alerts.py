"""`refresh --alert` and `notify:`."""

import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.stories.checked import HELD, QUARANTINED, check_orders, declare_orders, land


@pytest.fixture
def webhook():
    """Keeps what is posted to it, and answers with `status`, or not at all if that is None."""
    leaving = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.posts.append(body | {"path": self.path, "key": self.headers["X-Key"]})
            if server.status is None:
                leaving.wait()
                return
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 204
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        leaving.set()
        server.shutdown()


@pytest.fixture
def watched(project, webhook):
    declare_orders(project)
    check_orders(project, on_violation="hold")
    url = f"http://127.0.0.1:{webhook.server_port}/${{HOOK_PATH}}"
    project.configure(notify={"url": url, "headers": {"X-Key": "${HOOK_KEY}"}})
    project.env |= {"HOOK_PATH": "s3cret-path", "HOOK_KEY": "s3cret-key", "no_proxy": "127.0.0.1"}
    land(project, 1, (1, 1))
    project.refresh()
    return project


@pytest.mark.parametrize(
    ("response", "exits"), [("fail", 1), ("hold", HELD), ("quarantine", QUARANTINED)]
)
def test_the_note_has_counts_escaped_rows_a_query_and_the_next_step(project, response, exits):
    note = project.root / "out" / "alert.md"
    check_orders(project, "select 1 as amount, '' as remark", on_violation=response)
    project.refresh("--alert", note)
    assert not note.exists()

    sql = (
        "select -1 - range as amount, '<b>a|b</b>' || chr(10) || '# [x](y)' as remark from range(7)"
    )
    check_orders(project, sql, on_violation=response)
    project.refresh("--alert", note, exits=exits)
    text = note.read_text()
    assert "### Check min(amount): 7 rows" in text
    assert r"-7 | \<b\>a\|b\</b\>" in text
    assert "\n# [x]" not in text
    assert "Next step: " in text
    [command] = [line for line in text.splitlines() if line.startswith("headrace query")]
    assert len(project.json(*shlex.split(command)[1:])["rows"]) == 7

    check_orders(project, "select 1 as amount", on_violation=response)
    project.refresh("--alert", note)
    assert not note.exists()


def test_a_note_names_an_error_and_another_file_is_never_removed(project):
    note = project.write("notes.md", "Mine.")
    project.refresh("--alert", note)
    assert note.read_text() == "Mine."
    project.models(a="select error('out of <stock>') as x")
    project.refresh("--alert", note, exits=1)
    assert "## a: failed" in note.read_text()
    assert r"out of \<stock\>" in note.read_text()


def test_each_change_of_state_is_posted_once(watched, webhook):
    for rows, exits in [
        ([(2, -2)], HELD),
        ([(2, -2), (3, -3)], HELD),
        ([(2, "x")], 1),
        ([(2, 2)], 0),
    ]:
        land(watched, 2, *rows)
        for _ in range(2):
            watched.refresh(exits=exits)
    states = [(post["status"], post["outcome"]) for post in webhook.posts]
    assert states == [("complete", "held"), ("failed", None), ("complete", "ok")]
    first = webhook.posts[0]
    assert (first["path"], first["key"]) == ("/s3cret-path", "s3cret-key")
    assert "min(amount): 1 row" in first["text"]
    stored = (file for file in (watched.root / ".headrace").rglob("*") if file.is_file())
    assert not any(b"s3cret" in file.read_bytes() for file in stored)


def test_a_webhook_that_fails_is_a_notice_and_is_tried_again(watched, webhook):
    land(watched, 2, (2, -2))
    key = watched.env.pop("HOOK_KEY")
    assert "HOOK_KEY" in watched.run("refresh", exits=HELD).stderr
    watched.env["HOOK_KEY"] = key
    for webhook.status in (500, None):
        notice = watched.run("refresh", exits=HELD).stderr
        assert "webhook" in notice
        assert "s3cret" not in notice
    webhook.status = 200
    for _ in range(2):
        assert watched.run("refresh", exits=HELD).stderr == ""
    assert len(webhook.posts) == 3
