"""Which name a wrong one stands for: the one that it was renamed to, or else a near miss."""

import builtins
import re
from collections.abc import Callable, Collection, Mapping

from fixit.core.trees import Change
from fixit.languages.mending import Edit, Mend, Site, near_misses
from fixit.languages.python.conventions import is_test
from fixit.languages.python.mending.source import Located, Source, mentioning, parsed

Respell = Callable[[str], Mapping[str, Collection[Edit]]]

_SHORT = 4  # letters; most words this short are one slip from some built-in name


def respelling(source: Source, nodes: Collection[Located], old: str) -> Respell:
    return lambda new: {source.path: [source.respelt(node, old, new) for node in nodes]}


def renamed(site: Site, old: str, names: Collection[str], respell: Respell) -> list[Mend]:
    mends = []
    for new in (new for new in site.renames(old) if new in names):
        # A new name that is all but the old one, and that little uses, may itself be the slip.
        is_meant = not near_misses(old, [new]) or site.count(new) > site.count(old)
        is_sure = is_meant and any(_rebinds(change, old, new) for change in site.authored)
        reason = f"`{old}` was renamed to `{new}`, and a use was missed."
        mends.append(Mend(reason, respell(new), is_sure))
    return surest(mends)


def surest(mends: list[Mend]) -> list[Mend]:
    return [mend for mend in mends if mend.is_sure] or mends


def _rebinds(change: Change, old: str, new: str) -> bool:
    """Whether definitions took the new name and are otherwise the same, so it means the same."""
    if not (change.path.endswith(".py") and old.encode() in change.contents[0]):
        return False
    was, now = (parsed(change.path, side).definitions for side in change.contents)
    lost, gained = (
        {re.sub(rf"\b{old}\b", new, code) for code in definitions}
        for definitions in (was[old] - now[old], now[new] - was[new])
    )
    return bool(lost) and lost <= gained


def misspelt(site: Site, wrong: str, names: Collection[str], respell: Respell) -> list[Mend]:
    mends = []
    for right in near_misses(wrong, names):
        edits = respell(right)
        # A test may ask for what is yet to be written, and a common name is seldom the slip.
        in_tests = any(map(is_test, edits))
        is_rare = site.count(wrong) <= max(1, site.count(right) - 1) and not _is_bound(site, wrong)
        by_chance = len(right) <= _SHORT and hasattr(builtins, right)
        is_sure = is_rare and not (in_tests or by_chance) and site.is_slip(wrong, right)
        mends.append(Mend(f"`{wrong}` is a misspelling of `{right}`.", edits, is_sure))
    return mends


def _is_bound(site: Site, name: str) -> bool:
    """Then it may have come along with code that was copied from there."""
    return any(source.bindings[name] for source in mentioning(site.tree, name))
