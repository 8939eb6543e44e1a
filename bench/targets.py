"""Sets Headrace's times against those of the peers and the floor."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bench.contenders.contender import Contender, Step
from bench.contenders.floor import Floor
from bench.contenders.headrace import Headrace
from bench.contenders.peer import Peer
from bench.race import Results
from bench.report import Verdict, at_least, at_most, memory_within
from bench.timing import Sample, median_seconds, peak_bytes

# No target against a peer asks for a first build in less than this multiple of the floor's time.
NEAREST_TO_FLOOR = 1.1


@dataclass(frozen=True)
class Target:
    speedup: float | None = None  # Over the fastest peer.
    speedup_over_native: float | None = None  # Where it differs for a peer not written in Python.
    times_floor: float | None = None
    speedup_over_own_first_build: float | None = None
    within_peers_memory: bool = False
    max_bytes: int | None = None


def _samples_of(kind: type[Contender], field: Mapping[Contender, list[Sample]]) -> list[Sample]:
    return next((samples for each, samples in field.items() if isinstance(each, kind)), [])


def _against_peers(
    step: Step, target: Target, field: Mapping[Contender, list[Sample]]
) -> Iterator[Verdict]:
    """Gives one verdict for the fastest Python peer, and one for the fastest other."""
    seconds = {each: median_seconds(field[each]) for each in field if isinstance(each, Peer)}
    floor = _samples_of(Floor, field)
    for is_python in (True, False):
        peers = [peer for peer in seconds if peer.is_python == is_python]
        wanted = target.speedup if is_python else target.speedup_over_native or target.speedup
        if not peers or not wanted:
            continue
        peer = min(peers, key=seconds.__getitem__)
        note = ""
        if floor and (most := seconds[peer] / (NEAREST_TO_FLOOR * median_seconds(floor))) < wanted:
            note = f" ({NEAREST_TO_FLOOR}× the floor, in place of {wanted:g}×)"
            wanted = most
        speedup = seconds[peer] / median_seconds(_samples_of(Headrace, field))
        yield at_least(f"{step.value}: speed over {peer.name}", speedup, wanted, note)


def judge(results: Results, targets: Mapping[Step, Target]) -> Iterator[Verdict]:
    """Skips each target that needs a contender which did not run."""
    for step, target in targets.items():
        field = results.samples[step]
        if not (ours := _samples_of(Headrace, field)):
            continue
        yield from _against_peers(step, target, field)
        if target.times_floor and (floor := _samples_of(Floor, field)):
            ratio = median_seconds(ours) / median_seconds(floor)
            yield at_most(f"{step.value}: time over the floor's", ratio, target.times_floor)
        if target.speedup_over_own_first_build:
            first = _samples_of(Headrace, results.samples[Step.FIRST])
            ratio = median_seconds(first) / median_seconds(ours)
            measure = f"{step.value}: speed over its own first build"
            yield at_least(measure, ratio, target.speedup_over_own_first_build)
        memory = f"{step.value}: peak memory"
        peers = [peak_bytes(field[each]) for each in field if isinstance(each, Peer)]
        if target.within_peers_memory and peers:
            yield memory_within(memory, peak_bytes(ours), min(peers), " (the leanest peer)")
        if target.max_bytes:
            yield memory_within(memory, peak_bytes(ours), target.max_bytes)
