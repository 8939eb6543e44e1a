"""What the command line chose."""

from collections.abc import Sequence
from dataclasses import dataclass

from bench.contenders.contender import Contender
from bench.contenders.dbt import Dbt, Dbt2
from bench.contenders.floor import Floor
from bench.contenders.headrace import Headrace
from bench.contenders.peer import Peer
from bench.contenders.sqlmesh import SqlMesh
from bench.workload import Workload

CONTENDERS: Sequence[type[Contender]] = (Headrace, Floor, Dbt, Dbt2, SqlMesh)


@dataclass(frozen=True)
class Settings:
    only: Sequence[str]
    repeats: int
    slow_repeats: int  # For the peers, in the cases that take them minutes.

    def entrants(
        self, workload: Workload, kinds: Sequence[type[Contender]], *, is_slow: bool
    ) -> dict[Contender, int]:
        """Writes a project for each of `kinds` that was asked for; gives how often each runs."""
        return {
            kind(workload): self.slow_repeats
            if is_slow and issubclass(kind, Peer)
            else self.repeats
            for kind in kinds
            if kind.name in self.only
        }
