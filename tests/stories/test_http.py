"""What RFC 9110 and RFC 9112 ask of a client."""

import gzip

import pytest

from tests.stories.remote import declare, fails, source
from tests.stories.servers import WebServer

OLD = "Thu, 01 Jan 2026 00:00:00 GMT"
OLDER = "Wed, 31 Dec 2025 00:00:00 GMT"


@pytest.fixture(autouse=True)
def polled(project, web):
    declare(project, url=web.url, refresh="poll", retries=1)


def unless_conditional(request, body, **headers):
    if "If-None-Match" in request.headers or "If-Modified-Since" in request.headers:
        return request.reply(status=304, **headers)
    return request.reply(body, **headers)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({"ETag": 'W/"a"'}, {"ETag": 'W/"a"'}),
        ({"Last_Modified": "Fri, 01 Jan 2100 00:00:00 GMT"}, {}),
        ({"Last_Modified": OLD}, {"Last_Modified": OLDER}),
        ({"ETag": '"a"'}, {"ETag": '"b"'}),
    ],
    ids=["weak", "future", "put back", "another tag"],
)
def test_a_validator_that_proves_nothing_hides_no_change(project, web, first, then):
    for n, headers in enumerate((first, then)):
        web.answer = lambda request, n=n, headers=headers: unless_conditional(
            request, f"n\n{n}\n", **headers
        )
        project.refresh()
        assert project.value("from raw.t") == n


def test_a_validator_stays_with_its_address(project, web):
    paths = ["/"]

    def answer(request):
        if request.path != paths[-1]:
            return request.reply(status=302, Location=paths[-1])
        return unless_conditional(request, f"path\n{request.path}\n", Last_Modified=OLD)

    web.answer = answer
    for path in ("/", "/a", "/b", "/"):
        paths.append(path)
        project.refresh()
        assert project.value("from raw.t") == path
    assert source(project.refresh())["fetched_bytes"] == 0


@pytest.mark.parametrize("status", [503, 302])
def test_a_date_to_retry_after_is_by_the_servers_clock(project, web, status):
    def answer(request):
        request.date_time_string = lambda: OLD
        later = "Thursday, 01-Jan-26 00:30:00 GMT"
        request.reply(status=status, Retry_After=later, Location="/later")

    web.answer = answer
    fails(project, "SOURCE_UNREACHABLE", str(status), "try again in 30 min")
    assert len(web.requests) == 1


def test_content_codings_are_named_after_a_redirect_and_all_are_checked(project, web):
    body = gzip.compress(b"n\n1\n")
    with WebServer() as mirror:
        web.serve("", 302, Location=mirror.url)
        mirror.serve(body, Content_Encoding="br, gzip")
        fails(project, "SOURCE_MALFORMED", "Content-Encoding")
        mirror.serve(gzip.compress(body), Content_Encoding="x-gzip, GZIP")
        project.refresh()
        assert mirror.requests[-1].headers["Accept-Encoding"] == "gzip"
    assert project.value("from raw.t") == 1


def test_an_answer_that_may_be_cut_is_not_taken_for_whole(project, web, day):
    web.serve("n\n1", Content_Length="9" * 30)
    fails(project, "SOURCE_UNREACHABLE")
    declare(project, url=web.url + "/{from}.json", refresh="window", start=day(0))
    web.serve("", Content_Length=None)
    fails(project, "SOURCE_UNREACHABLE", "cut off")
    declare(project, url=web.url, refresh="poll")
    web.serve("")
    fails(project, "SOURCE_MISSING", "without even a header")
