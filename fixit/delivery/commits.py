"""fixit's commits: written in the project's manner, and told apart from people's."""

import re
from collections.abc import Sequence

from fixit.core.text import counted
from fixit.delivery.offer import Offer
from fixit.workspace.origin import Origin

_CONVENTIONAL = r"\A(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\(.+\))?!?: "


def subject(origin: Origin, offer: Offer) -> str:
    history, others = origin.messages(offer.tip, "--no-merges"), len(offer.repaired) - 1
    what = offer.topic + (f" and {counted(others, 'other check')}" if others else "")
    if _is_usual(_CONVENTIONAL, history):
        return f"fix: make {what} pass"
    return f"make {what} pass" if _is_usual(r"\A[a-z]", history) else f"Make {what} pass"


def commit(origin: Origin, offer: Offer) -> str:
    """No text of the model's goes in: a commit message can close issues and skip CI."""
    trailers = [_trailer(offer.tree)]
    if _is_usual(r"(?m)^Signed-off-by: ", origin.messages(offer.tip, "--no-merges")):
        trailers.append(f"Signed-off-by: {origin.author()}")
    body = "Written by fixit, which ran the tests with and without this change."
    message = "\n".join([subject(origin, offer), "", body, "", *trailers, ""])
    return origin.commit(offer.tree, offer.tip, message)


def is_untouched(origin: Origin, commit: str) -> bool:
    """Whether fixit made this commit. One that a person amended or rebased has another tree."""
    origin.fetch(commit)
    return _trailer(origin.tree(commit).id) in origin.messages(commit)[0].splitlines()


def _trailer(tree: str) -> str:
    return f"Proved-tree: {tree}"


def _is_usual(pattern: str, messages: Sequence[str]) -> bool:
    return 2 * sum(bool(re.search(pattern, message)) for message in messages) > len(messages)
