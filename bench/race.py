"""Takes contenders through the same steps, in alternation, and collects their times."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bench.contenders.contender import Contender, Step
from bench.contenders.floor import Floor
from bench.rows import assert_same_rows, summary_queries
from bench.timing import Sample


@dataclass(frozen=True)
class Results:
    samples: dict[Step, dict[Contender, list[Sample]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list))
    )
    stored_bytes: dict[Contender, int] = field(default_factory=dict)  # After the first build.


def prepare(contender: Contender, step: Step, edit: int = 1) -> None:
    """Makes the change that `step` is named for."""
    workload = contender.workload
    match step:
        case Step.FIRST | Step.CHECK:
            contender.reset()
            workload.restore_files()
            if workload.edit_leaf:
                contender.write_model(workload.edit_leaf(0))
        case Step.EDITED if workload.edit_leaf:
            contender.write_model(workload.edit_leaf(edit))
        case Step.ADDED:
            workload.add_later_files()
        case Step.REPLACED:
            workload.replace_second_file()
        case Step.REMOVED:
            workload.remove_first_file()


def timed(contender: Contender, step: Step) -> Sample:
    sample = contender.run(step)
    where = contender.workload.folder.name
    print(f"{where}, {step.value}: {contender.name} {sample.seconds:.3f} s", file=sys.stderr)
    return sample


def race(repeats: Mapping[Contender, int], steps: Sequence[Step], *, compare: bool) -> Results:
    """Each round starts from nothing. With `compare`, the first checks the rows after each step.

    The floor counts for first builds only. After any other step it runs to have rows to compare.
    """
    results = Results()
    queries = summary_queries(next(iter(repeats)).workload) if compare else []
    for round_number in range(max(repeats.values())):
        comparing = compare and round_number == 0
        running = [contender for contender, count in repeats.items() if round_number < count]
        for step in steps:
            for contender in running:
                prepare(contender, step)
            for contender in running:
                if step is Step.FIRST or not isinstance(contender, Floor):
                    results.samples[step][contender].append(timed(contender, step))
                elif comparing:
                    contender.run(step)
                if step is Step.FIRST:
                    results.stored_bytes[contender] = contender.stored_bytes()
            if comparing:
                assert_same_rows(running, queries)
    return results
