"""`demote`, `promote`, `disable`, `enable` and `archive`."""

from tests.stories.project import ENDLESS, view, with_header


def code_of(project, *arguments):
    return project.refusal(*arguments)["code"]


def test_a_demoted_project_is_read_only_by_id_and_promoting_starts_nothing(shop):
    run = shop.refresh()["run"]
    shop.models(endless=ENDLESS)
    process, moving = shop.start_refresh()
    assert shop.json("demote")["cancelled"] == [moving]
    report = shop.finish(process, exits=1)
    assert report["status"] == "cancelled"
    assert "demoted" in report["error"]["message"]
    for command in (
        ["query", "from total"],
        ["parts", "total"],
        ["diff", run, "live"],
        ["refresh"],
        ["preview"],
    ):
        assert code_of(shop, *command) == "WITHDRAWN"
    assert shop.value("from total", "--run", run) == 40
    assert shop.json("status")["demoted"]
    shop.run("promote")
    assert shop.value("from total") == 40
    assert len(shop.runs()) == 2


def test_no_run_brings_a_demoted_table_back_and_it_runs_only_for_its_readers(shop):
    shop.models(shown=view("from large"), asked=with_header("from shown", kind="query"))
    run = shop.refresh()["run"]
    answer = shop.json("demote", "large", "nothing", "NAMES", exits=1)
    assert [table["status"] for table in answer["tables"]] == ["demoted", "refused", "demoted"]
    shop.append("data/orders.csv", "4,2,60\n")
    shop.append("data/customers.csv", "3,Cy\n")
    report = shop.refresh()
    assert report.computed == {"orders", "large", "total"}
    assert report.model("names")["reason"] == "it is demoted"
    for command in (
        ["query", "from large"],
        ["query", "from shown"],
        ["call", "asked"],
        ["parts", "large"],
    ):
        assert code_of(shop, *command) == "WITHDRAWN"
    assert {"large", "shown", "asked"}.isdisjoint(name for (name,) in shop.rows("show tables"))
    assert (shop.value("from total"), len(shop.rows("from large", "--run", run))) == (100, 2)
    shop.run("promote", "names", "large")
    assert (len(shop.rows("from shown")), len(shop.rows("from names"))) == (3, 2)
    assert shop.refresh().computed == {"names"}


def test_a_project_with_its_runs_off_stays_readable(shop):
    shop.refresh()
    shop.run("disable")
    assert code_of(shop, "refresh") == "WITHDRAWN"
    assert "switched off" in shop.run("status").stdout
    assert shop.value("from total") == 40
    shop.run("enable")
    shop.refresh()


def test_archiving_frees_the_name_and_deletes_no_version(shop):
    shop.models(latest=with_header("from orders", kind="merge", key="id"))
    run = shop.refresh()["run"]
    shop.run("pin", run, "latest")
    shop.run("demote", "latest")
    shop.remove("models/latest.sql")
    assert code_of(shop, "rename", "names", "latest") == "DUPLICATE_NAME"
    assert code_of(shop, "archive", "latest") == "CONFIRMATION_REQUIRED"
    files = shop.stored_files()
    answer = shop.json("archive", "total", "latest", "--confirm", "DELETE", exits=1)
    assert [table["status"] for table in answer["tables"]] == ["refused", "archived"]
    assert answer["error"]["code"] == "NOT_DEMOTED"
    assert code_of(shop, "query", "from latest") == "UNKNOWN_TABLE"
    assert code_of(shop, "promote", "latest") == "UNKNOWN_MODEL"

    shop.models(latest=with_header("select 9 as id", kind="merge", key="id"))
    shop.refresh()
    shop.run("gc")
    assert shop.rows("from latest") == [(9,)]
    assert len(shop.rows("from latest", "--run", run)) == 3
    assert files <= shop.stored_files()


def test_archiving_is_refused_while_a_run_writes(shop):
    shop.refresh()
    shop.run("demote", "large")
    shop.models(total=f"{ENDLESS}, large")
    shop.start_refresh()
    assert code_of(shop, "archive", "large", "--confirm", "DELETE") == "BUSY"
