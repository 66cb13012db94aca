"""Tells what a patch broke from what failed by chance while it was being proved."""

from collections.abc import Sequence
from itertools import count
from math import comb

from fixit.core.checks import CheckId, Report
from fixit.core.trees import Tree
from fixit.languages.running.orders import Selection
from fixit.repair import luck, progress
from fixit.repair.bench import Bench
from fixit.repair.luck import Tally
from fixit.repair.other_checks import is_step
from fixit.repair.state import State
from fixit.repair.triage import Triage

_MOST_COMPARED = 10
_USUAL_PAIRS, _MOST_PAIRS = 12, 40
# Six passes against six failures is sure; when the reruns are used up, likely has to do.
_SURE, _LIKELY = 0.002, 0.02
_EARLY_PAIRS = 3  # after the pair that raised the suspicion: a coin toss gets through 1 time in 128
_TOO_SLOW = ("Timeout", "Crash")


def early_damage(
    bench: Bench, triage: Triage, before: State, tree: Tree, nearby: Report
) -> list[CheckId]:
    """What a patch has plainly broken, before any proof. In doubt, the proof decides."""
    passed = before.report.passed
    suspects = [c for c in nearby.failures if c in passed and not triage.is_flaky(c)][:1]
    for attempt in range(_EARLY_PAIRS if suspects else 0):
        chosen = Selection(tuple(suspects))
        old, new = (bench.again(t, chosen, attempt) for t in (before.tree, tree))
        if not (old.passed & new.failed).issuperset(suspects):
            return []
        if new.failures[suspects[0]].error_type in _TOO_SLOW:
            break
    return suspects


def find_damage(
    bench: Bench, triage: Triage, before: State, tree: Tree, proof: Report
) -> tuple[Report, list[CheckId]]:
    """The proof that counts, and the checks that the patch really broke."""
    suspects, passed = progress.regressions(before.report, proof), before.report.passed
    # A test that was flaky may now fail every time.
    tests = [c for c in proof.failures if c in passed or triage.is_flaky(c)]
    too_slow = any(proof.failures[c].error_type in _TOO_SLOW for c in tests if c in passed)
    if not tests or too_slow or any(map(is_step, tests)):
        return proof, suspects
    if broken := _compare(bench, triage, tests[:_MOST_COMPARED], before, State(tree, proof)):
        return proof, list(
            dict.fromkeys([*broken, *(c for c in suspects if not triage.is_flaky(c))])
        )
    if not all(map(triage.is_flaky, suspects)):  # too rare to tell, so a second proof decides
        proof = bench.prove(tree, seed=1)
    suspects = progress.regressions(before.report, proof)
    return proof, [c for c in suspects if not (triage.is_flaky(c) and c in proof.failures)]


def _compare(
    bench: Bench, triage: Triage, checks: Sequence[CheckId], before: State, after: State
) -> list[CheckId]:
    """Run checks without and with the patch, until it is clear which ones it makes fail."""
    old, new, chosen = [before.report], [after.report], Selection(tuple(checks))
    for pairs in count(1):
        runs = [luck.rerun(bench, state.tree, chosen, [pairs]) for state in (before, after)]
        old += luck.finished(runs[0])
        new += luck.finished(runs[1])
        triage.note_flaky(checks, old[1:])  # a test that fails alone may just need the others
        tallies = [(Tally.of(check, old), Tally.of(check, new)) for check in checks]
        # Failing now and then, and only with the patch, takes many runs to show.
        is_fishy = any(now.failures > 1 and not was.failures for was, now in tallies)
        is_last = pairs >= luck.affordable(_MOST_PAIRS if is_fishy else _USUAL_PAIRS, new[-1])
        chances = {c: chance_of_gap(*pair) for c, pair in zip(checks, tallies, strict=True)}
        broken = [c for c, chance in chances.items() if chance < (_LIKELY if is_last else _SURE)]
        if broken or is_last or all(triage.is_flaky(c) and Tally.of(c, new).passes for c in checks):
            break
    return broken


def chance_of_gap(before: Tally, after: Tally) -> float:
    """How often a patch that changes nothing would look this much worse (Fisher's exact test)."""
    runs, failures = before.runs + after.runs, before.failures + after.failures
    worse = range(after.failures, min(failures, after.runs) + 1)
    ways = sum(comb(after.runs, n) * comb(before.runs, failures - n) for n in worse)
    return ways / comb(runs, failures)
