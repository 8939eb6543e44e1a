"""Patches: their states, their authors, their conflicts, and the working files beside them."""

import pytest

from tests.stories.project import view

LINES = "select\n  1 as a,\n  2 as b,\n  3 as c,\n  4 as d,\n  5 as e\n"


@pytest.fixture
def shop(shop):
    shop.env["HEADRACE_USER"] = "first"
    shop.models(wide=LINES)
    shop.write("seeds/rates.csv", "rate\n1\n")
    shop.refresh()
    return shop


def propose(project, name, **models):
    project.models(**models)
    project.run("patch", "save", name, "--revert")
    return project.json("patch", "propose", name)


def text_of(project, model):
    return (project.root / f"models/{model}.sql").read_text()


def test_a_patch_goes_through_its_states(shop):
    shop.models(wide=LINES.replace("1 as", "10 as"), extra="select 1 as one")
    shop.remove("models/names.sql")
    patch = shop.json("patch", "save", "Tax", "-m", "Why", "--revert")
    assert (patch["patch"], patch["state"], patch["author"]) == ("tax", "draft", "first")
    assert [(change["path"], change["change"]) for change in patch["changes"]] == [
        ("models/extra.sql", "added"),
        ("models/names.sql", "removed"),
        ("models/wide.sql", "changed"),
    ]
    assert not shop.json("status")["files_differ"]
    assert "-  1 as a,\n+  10 as a,\n" in shop.run("patch", "show", "tax").stdout
    assert shop.refusal("patch", "publish", "tax")["code"] == "PATCH_STATE"

    shop.run("patch", "propose", "tax")
    shop.run("patch", "apply", "tax")
    assert shop.refusal("patch", "save", "tax")["code"] == "PATCH_STATE"
    shop.run("patch", "shelve", "tax")
    assert shop.refusal("preview", "tax")["code"] == "PATCH_STATE"
    assert shop.json("patch", "restore", "tax")["state"] == "draft"
    shop.models(extra="select 2 as two")
    patch = shop.json("patch", "save", "tax", "models/extra.sql")
    assert (patch["revision"], len(patch["changes"])) == (2, 3)

    shop.run("patch", "propose", "tax")
    assert shop.json("patch", "publish", "tax")["release"] == "1.1"
    assert shop.json("patch", "show", "tax")["release"] == "1.1"
    for command in (["preview"], ["patch", "shelve"], ["patch", "publish"]):
        assert shop.refusal(*command, "tax")["code"] == "PATCH_STATE"
    assert shop.refresh()["release"] == "1.1"
    assert shop.rows("select a, two from wide, extra") == [(10, 2)]


def test_only_the_author_changes_a_patch_previews_a_draft_or_sees_it_shelved(shop):
    shop.models(extra="select 1 as one")
    shop.run("patch", "save", "mine")

    def refusal_to_another(*arguments):
        shop.env["HEADRACE_USER"] = "second"
        code = shop.json(*arguments, exits=None).get("error", {}).get("code")
        shop.env["HEADRACE_USER"] = "first"
        return code

    assert refusal_to_another("preview", "mine") == "PATCH_STATE"
    assert refusal_to_another("patch", "propose", "mine") == "PATCH_STATE"
    assert refusal_to_another("patch", "save", "mine") == "ALREADY_EXISTS"
    shop.run("patch", "propose", "mine")
    assert refusal_to_another("preview", "mine") is None
    shop.run("patch", "shelve", "mine")
    assert refusal_to_another("patch", "show", "mine") == "UNKNOWN_PATCH"
    assert [patch["state"] for patch in shop.json("patch", "list")["patches"]] == ["shelved"]
    shop.env["HEADRACE_USER"] = "second"
    assert shop.json("patch", "list")["patches"] == []


def test_an_invalid_patch_is_not_published(shop):
    propose(shop, "bad", wide="select nope")
    assert shop.refusal("patch", "publish", "bad")["file"] == "models/wide.sql"
    assert shop.json("patch", "show", "bad")["state"] == "proposed"
    assert shop.json("status")["newest_release"] == "1.0"


@pytest.mark.parametrize(
    ("how", "a"), [(["--keep", "patch"], 7), (["--keep", "release"], 6), (["--from", "mine"], 8)]
)
def test_publishing_one_patch_moves_the_others(shop, how, a):
    propose(shop, "one", wide=LINES.replace("1 as", "6 as"))
    propose(shop, "apart", wide=LINES.replace("3 as", "30 as"))
    propose(shop, "clash", wide=LINES.replace("1 as", "7 as").replace("5 as", "50 as"))
    assert "clash" in shop.json("patch", "publish", "one")["notices"][-1]
    assert shop.json("patch", "show", "apart")["base"] == "1.1"
    shop.run("patch", "publish", "apart")

    error = shop.refusal("patch", "publish", "clash")
    assert (error["code"], error["file"], error["line"]) == ("PATCH_CONFLICT", "models/wide.sql", 2)
    [conflict] = shop.json("patch", "show", "clash")["conflicts"]
    shop.write("mine", conflict["marked"])
    resolve = ("patch", "resolve", "clash", "models/wide.sql")
    assert shop.refusal(*resolve, "--from", "mine")["code"] == "PATCH_CONFLICT"
    shop.write("mine", "\ufeffselect 8 as a, 30 as c, 50 as e\r\n")
    assert shop.json(*resolve, *how)["conflicts"] == []
    shop.run("patch", "publish", "clash")
    shop.refresh()
    assert shop.rows("select a, c, e from wide") == [(a, 30, 50)]


def test_a_file_that_one_side_removed_and_the_other_changed_is_a_conflict(shop):
    propose(shop, "edit", wide="select 0 as a")
    shop.remove("models/wide.sql")
    shop.refresh()
    [conflict] = shop.json("patch", "show", "edit")["conflicts"]
    assert conflict["reason"] == "patch edit changed this file, and release 1.1 removed it"
    patch = shop.json("patch", "resolve", "edit", "models/wide.sql", "--keep", "patch")
    assert patch["changes"] == [{"path": "models/wide.sql", "change": "added"}]


def test_a_refresh_from_older_files_runs_the_release_with_its_own_seeds_and_vars(shop):
    shop.write("seeds/rates.csv", "rate\n2\n")
    shop.configure(vars={"floor": 20})
    propose(shop, "rates", label=view("select rate from rates"))
    shop.run("patch", "publish", "rates")

    assert "headrace pull" in shop.run("refresh").stderr
    assert shop.rows("from label, total") == [(2, 25)]
    assert shop.json("plan")["of"] == "release 1.1"
    assert shop.json("status").having(stale=True) == set()
    assert shop.refusal("publish")["code"] == "PATCH_CONFLICT"

    shop.run("pull")
    report = shop.refresh()
    assert (report["release"], report["unchanged"]) == ("1.1", True)


def test_older_files_with_changes_of_their_own_must_be_pulled(shop):
    propose(shop, "one", wide=LINES.replace("1 as", "6 as"))
    shop.run("patch", "publish", "one")
    saved = "\ufeff" + LINES.replace("5 as", "50 as").replace("\n", "\r\n")
    path = shop.write("models/wide.sql", saved)
    assert shop.refusal("refresh")["code"] == "PATCH_CONFLICT"

    shop.run("pull")
    assert path.read_bytes() == saved.replace("1 as", "6 as").encode()
    assert shop.refresh()["release"] == "1.2"
    # Once the files have had the patch, they are free to undo it.
    shop.models(wide=LINES)
    assert shop.refresh()["release"] == "1.3"


def test_a_pull_that_conflicts_writes_nothing(shop):
    propose(shop, "one", wide=LINES.replace("1 as", "6 as"), extra="select 1 as one")
    shop.run("patch", "publish", "one")
    shop.models(wide=LINES.replace("1 as", "7 as"))
    assert shop.refusal("pull")["file"] == "models/wide.sql"
    assert not (shop.root / "models/extra.sql").exists()
    shop.run("pull", "--keep", "files")
    assert "7 as" in text_of(shop, "wide")
    assert text_of(shop, "extra") == "select 1 as one"


def test_files_that_have_the_patch_go_on_from_it(shop):
    shop.models(wide=LINES.replace("1 as", "6 as"))
    shop.run("patch", "save", "one")
    shop.run("patch", "propose", "one")
    shop.run("patch", "publish", "one")
    shop.models(wide=LINES.replace("1 as", "7 as"))
    assert shop.refresh()["release"] == "1.2"


def test_gc_keeps_what_the_newest_release_says_to_keep(shop):
    shop.configure(retention={"newest": 1, "daily_days": 0, "manual_days": 0})
    shop.refresh("--var", "floor=0")
    shop.configure(retention={"newest": 5})
    propose(shop, "longer")
    shop.run("patch", "publish", "longer")
    assert shop.json("gc")["expired"] == []


def test_only_force_undoes_a_patch(shop):
    propose(shop, "one", label=view("select 1 as one"))
    shop.run("patch", "publish", "one")
    assert shop.value("from label") == 1
    assert shop.json("publish", "--force")["release"] == "1.2"
    assert shop.refusal("query", "from label")["code"] == "UNKNOWN_TABLE"
