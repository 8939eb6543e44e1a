"""dbt: the Python engine with dbt-duckdb, and dbt 2, the Rust engine. They read one project."""

import os
import shutil

import yaml

from bench.contenders.contender import Step
from bench.contenders.peer import SCHEMA, Peer
from bench.timing import Command, Sample
from bench.workload import Model
from tools.toolchain import PREFIX


class Dbt(Peer):
    name = "dbt"
    caches = ("target", "state", "logs")
    options: tuple[str, ...] = ("--log-level-file", "none")

    def write_project(self) -> None:
        project = {
            "name": "bench",
            "profile": "bench",
            "flags": {"send_anonymous_usage_stats": False},
            "models": {"bench": {"+materialized": "table"}},
            "on-run-start": self.repeatable_macros(),
        }
        threads = os.cpu_count()
        output = {"type": "duckdb", "path": self.store, "schema": SCHEMA, "threads": threads}
        profiles = {"bench": {"target": "local", "outputs": {"local": output}}}
        self.write_file("dbt_project.yml", yaml.safe_dump(project))
        self.write_file("profiles.yml", yaml.safe_dump(profiles))
        self.write_models()

    def write_model(self, model: Model) -> None:
        config = "{{ config(materialized='view') }}\n" if model.is_view else ""
        sql = self.workload.translate(model, lambda name: f"{{{{ ref('{name}') }}}}")
        self.write_file(f"models/{model.name}.sql", f"{config}{sql}\n")

    def variables(self) -> dict[str, str]:
        return {**super().variables(), "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}

    def command(self, step: Step) -> Command:
        match step:
            case Step.CHECK:
                arguments = ["compile"]
            case Step.FIRST:
                arguments = ["run"]
            case Step.UNCHANGED | Step.EDITED:
                arguments = ["run", "-s", "state:modified+", "--state", "state"]
            case _:
                readers = self.workload.readers_of_later_files()
                arguments = ["run", "-s", *(f"{name}+" for name in readers)]
        return [self.programs / "dbt", *arguments, "-q", "--no-version-check", *self.options]

    def run(self, step: Step) -> Sample:
        sample = super().run(step)
        (self.folder / "state").mkdir(exist_ok=True)
        shutil.copy(self.folder / "target" / "manifest.json", self.folder / "state")
        return sample


class Dbt2(Dbt):
    name = "dbt2"
    is_python = False
    options = ("--log-level-file", "off", "--static-analysis", "off")

    def write_project(self) -> None:
        super().write_project()
        # With this ADBC manifest it uses the library that Headrace links, and downloads no driver.
        self.write_file(
            "drivers/duckdb.toml",
            "manifest_version = 1\n[Driver]\nentrypoint = 'duckdb_adbc_init'\n"
            f"shared = '{PREFIX / 'lib' / 'libduckdb.so'}'\n",
        )

    def variables(self) -> dict[str, str]:
        return {**super().variables(), "ADBC_DRIVER_PATH": str(self.folder / "drivers")}
