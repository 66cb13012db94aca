"""What log formats share: finding lines, and building failures from them.

Patterns are strings, which `re` compiles on first use. Each matches from the start of a line and
must leave its last line break unread.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

from msgspec.json import Decoder
from msgspec.structs import replace

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.logs.format import LogFormat, VersionReader

Match = re.Match[str]
T = TypeVar("T")

LONGEST_MESSAGE = 4000
MOST_FRAMES = 100
NUMBER = r"\d{1,9}"
PATH = r"(?:[A-Za-z]:)?[^\s:][^:\n]{0,400}"


class Trace(NamedTuple):
    """An error, and the stack that led to it."""

    error_type: str | None = None
    message: str = ""
    frames: Sequence[Frame] = ()  # outermost first

    def failure(
        self, name: str, at: Frame | None, file: str | None = None, hides: str | None = None
    ) -> Failure:
        """The failure of a check that had got as far as `at`, or else of one in `file`."""
        frames, half = tuple(self.frames), MOST_FRAMES // 2
        return Failure(
            name=name,
            file=slashed(file) if file else at.file if at else None,
            line=at.line if at else None,
            error_type=re.split(r"[.$]", self.error_type)[-1] if self.error_type else None,
            message=clipped(self.message),
            frames=frames if len(frames) <= MOST_FRAMES else frames[:half] + frames[-half:],
            hides=hides,
        )


def lines(pattern: str, text: str) -> Iterator[Match]:
    # `re` skips ahead to a literal line break many times faster than it tries `^` everywhere.
    return re.finditer(f"\n(?:{pattern})", f"\n{text}", re.MULTILINE)


def first(pattern: str, text: str) -> Match | None:
    return next(lines(pattern, text), None)


def last(pattern: str, text: str) -> Match | None:
    return max(lines(pattern, text), key=lambda match: match.start(), default=None)


def before(pattern: str, text: str) -> str:
    """The text above the first matching line, or all of it."""
    match = first(pattern, text)
    return text[: match.start()] if match else text


def after(pattern: str, text: str) -> str:
    """The text that follows the last match, or all of it."""
    match = last(pattern, text)
    return match.string[match.end() :] if match else text


def sections(pattern: str, text: str) -> Iterator[tuple[Match, str]]:
    """Each match, with the text from there to the next one."""
    for heading, following in pairwise(chain(lines(pattern, text), [None])):
        if heading:
            yield heading, heading.string[heading.end() : following and following.start()]


def json_lines(rows: Iterable[str | bytes], decoder: "Decoder[T]") -> Iterator[T]:
    """Without those that cannot be read, such as the last line of a process that was killed."""
    for row in rows:
        with suppress(ValueError, RecursionError):
            yield decoder.decode(row)


def clipped(message: str) -> str:
    message = textwrap.dedent(message[: 2 * LONGEST_MESSAGE]).strip()
    return message if len(message) <= LONGEST_MESSAGE else message[: LONGEST_MESSAGE - 1] + "…"


def slashed(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def frame(match: Match) -> Frame:
    """From the groups `file`, `line` and, if the pattern has it, `function`."""
    return Frame(slashed(match["file"]), int(match["line"]), match.groupdict().get("function"))


def same_file(one: str, other: str) -> bool:
    """Whether two printed paths, which may start from different folders, can be one file."""
    short, long = sorted(("/" + slashed(p).lstrip("./") for p in (one, other)), key=len)
    return long.endswith(short)


def pick(frames: Sequence[Frame], *preferences: Callable[[Frame], object]) -> Frame | None:
    """The first frame that meets the earliest preference that any frame meets."""
    return next((each for prefer in preferences for each in frames if prefer(each)), None)


class Namesakes:
    """Tells apart checks of one name: the second becomes `name #2`."""

    def __init__(self, ending: str = " #{}") -> None:
        self._ending = ending
        self._seen: Counter[str] = Counter()

    def unique(self, name: str) -> str:
        self._seen[name] += 1
        return name if self._seen[name] == 1 else name + self._ending.format(self._seen[name])


def numbered(failures: Iterable[Failure]) -> Iterator[Failure]:
    namesakes = Namesakes()
    return (replace(failure, name=namesakes.unique(failure.name)) for failure in failures)


def diagnostic(
    file: str, line: int | None, code: str | None, message: str, hides: str | None = None
) -> Failure:
    """A checker's or compiler's finding, named by its file, code and first words."""
    file, message = slashed(file), clipped(message)
    name = "::".join(filter(None, (file, code, message.partition("\n")[0][:120])))
    return Failure(name, file, line, code, message, hides=hides)


def diagnostics(text: str, *patterns: str, hides: str | None = None) -> Iterator[Failure]:
    """Findings from the groups `file`, and any of `line`, `column`, `code`, `message`, `more`."""
    found: dict[tuple[str, int | None, str | None], Failure] = {}
    for match in chain.from_iterable(lines(pattern, text) for pattern in patterns):
        part = match.groupdict()
        line = int(part["line"]) if part.get("line") else None
        message = (part.get("message") or "is not formatted") + (part.get("more") or "")
        failure = diagnostic(part["file"], line, part.get("code"), message, hides)
        found.setdefault((failure.name, line, part.get("column")), failure)
    return numbered(found.values())


def once_each(failures: Iterable[Failure]) -> list[Failure]:
    """The first failure of each name."""
    found: dict[str, Failure] = {}
    for failure in failures:
        found.setdefault(failure.name, failure)
    return list(found.values())


def installer(refusal: str, read_versions: VersionReader) -> LogFormat:
    """An installer, from the start of the lines in which it says why it gave up."""

    def read(text: str) -> Iterator[Failure]:
        for match in lines(f"(?:{refusal}).*", text):
            yield Failure("install", message=clipped(match[0]))

    return LogFormat(Category.DEPENDENCY, (), read, read_versions=read_versions)


def runtime(language: str, pattern: str) -> VersionReader:
    """Reads the language's version from the pattern's first group."""
    return lambda text: ((language, match[1]) for match in lines(pattern, text))
