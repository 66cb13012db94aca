"""What a change adds and removes, as lines. A line that only moved is neither."""

from collections import Counter

from fixit.core.trees import Change


def text(content: bytes | None) -> str:
    return (content or b"").decode(errors="replace")


def added_and_removed(change: Change) -> tuple[Counter[str], Counter[str]]:
    before, after = (
        Counter(filter(None, map(str.strip, text(content).splitlines())))
        for content in (change.before, change.after)
    )
    return after - before, before - after
