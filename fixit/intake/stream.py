"""Reads a log of any size in bounded memory, by keeping the stretches that can matter."""

import codecs
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise
from typing import BinaryIO

from fixit.core.errors import UsageError
from fixit.intake.decoration import without_colour

LARGEST_LOG = 1 << 30  # bytes
BLOCK = 1 << 17
MOST_BLOCKS = 96
MOST_PLAIN_BLOCKS = 32  # those with no cue in or beside them


def decoded(source: BinaryIO) -> Iterator[str]:
    start = source.read(BLOCK)
    # Windows PowerShell redirects output as UTF-16.
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return codecs.iterdecode(_chunks(start, source), "utf-16" if wide else "utf-8-sig", "replace")


def _chunks(chunk: bytes, source: BinaryIO) -> Iterator[bytes]:
    size = 0
    while chunk:
        size += len(chunk)
        if size > LARGEST_LOG:
            raise UsageError(
                f"The log is larger than {LARGEST_LOG >> 20} MB.",
                "Pass only the failing job's log, or its end: `tail -c 500M LOG`.",
            )
        yield chunk
        chunk = source.read(BLOCK)


def blocks(pieces: Iterable[str]) -> Iterator[str]:
    """The same text without colour, cut between lines, or between words in a very long line."""
    rest = ""
    for piece in pieces:
        cut = piece.rfind("\n") + 1 or piece.rfind(" ") + 1 or len(piece)
        yield without_colour(rest + piece[:cut])
        rest = piece[cut:]
    yield without_colour(rest)


def condense(log: Iterable[str], cues: Collection[str]) -> str:
    """Join the blocks. Of too many, the oldest of the commonest kind go, so rare cues survive."""
    kinds: defaultdict[frozenset[str], deque[tuple[int, str]]] = defaultdict(deque)
    for index, (block, nearby) in enumerate(_with_nearby_cues(log, cues)):
        kinds[nearby].append((index, block))
        if not nearby and len(kinds[nearby]) > MOST_PLAIN_BLOCKS:
            kinds[nearby].popleft()
        elif sum(map(len, kinds.values())) > MOST_BLOCKS:
            max(kinds.values(), key=len).popleft()
    return "".join(block for _, block in sorted(chain.from_iterable(kinds.values())))


def _with_nearby_cues(
    log: Iterable[str], cues: Collection[str]
) -> Iterator[tuple[str, frozenset[str]]]:
    scanned = ((block, frozenset(c for c in cues if c in block)) for block in chain(log, [""]))
    earlier = frozenset({"the start of the log"})
    for (block, own), (_, later) in pairwise(scanned):
        yield block, earlier | own | later
        earlier = own
