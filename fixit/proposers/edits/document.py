"""A file as the model sees it: lines of text, with no secrets, line endings or encoding."""

import re
from collections import Counter

from fixit.core.redaction import Redactor, swaps
from fixit.proposers.edits.edit import ADD, KEEP, EditError, Hunk
from fixit.symbols.source import decode

_BOM = "\ufeff"
_UNDECODED = re.compile("[\udc80-\udcff]")


class Document:
    """Every line that no hunk touches is saved with the bytes that it had."""

    def __init__(self, path: str, data: bytes, redact: Redactor) -> None:
        if b"\0" in data:
            raise EditError(f"{path} is not a text file.")
        self.path = path
        self._source = decode(path, data)
        self._is_ascii = data.isascii()
        self._redact = redact
        self._swaps = swaps(redact.secrets_in(self._source.text), self._source.text)
        self._bom = _BOM if self._source.text.startswith(_BOM) else ""
        *parts, rest = re.split(r"(\r\n|\r|\n)", redact(self._source.text).removeprefix(_BOM))
        self._usual_ending = Counter(parts[1::2] or ["\n"]).most_common(1)[0][0]
        self._final_newline = not rest
        parts += [rest, self._usual_ending] if rest else []
        self._texts, self._endings = parts[::2], parts[1::2]
        self.lines = [self.shown(text) for text in self._texts]

    def shown(self, line: str) -> str:
        """A line as `lines` would hold it."""
        for secret, placeholder in self._swaps:
            line = line.replace(secret, placeholder)
        return _UNDECODED.sub("\ufffd", line)

    def apply(self, hunk: Hunk, start: int) -> None:
        """Apply a hunk whose old lines were found at `start`."""
        rows: list[tuple[str, str]] = []
        at = start
        for mark, text in hunk.steps:
            if mark == KEEP:
                rows.append((self._texts[at], self._endings[at]))
            elif mark == ADD:
                rows.append((text, self._endings[at - 1] if at else self._usual_ending))
            at += mark != ADD
        self._texts[start:at] = (text for text, _ in rows)
        self._endings[start:at] = (ending for _, ending in rows)
        self.lines[start:at] = (self.shown(text) for text, _ in rows)
        if hunk.final_newline is not None and start + len(rows) == len(self.lines):
            self._final_newline = hunk.final_newline

    def save(self) -> bytes:
        text = "".join(map(str.__add__, self._texts, self._endings))
        if self._texts and not self._final_newline:
            text = text.removesuffix(self._endings[-1])
        text = self._bom + self._redact.restore(text, self._source.text)
        self._refuse_replacement_marks(text)
        # Old lines in ASCII suit any encoding, so the edit is free to declare one.
        encoding = self._source.encoding
        if self._is_ascii:
            encoding = decode(self.path, text.encode("ascii", "replace")).encoding
        try:
            return text.encode(encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            cause = f"{self.path} is in {encoding}, which has no {error.object[error.start]!a}."
            raise EditError(f"{cause}\nWrite it as an escape.") from None

    def _refuse_replacement_marks(self, text: str) -> None:
        """The mark that the model sees for an undecodable byte must not be written in its place."""
        original = self._source.text
        if text.count("\ufffd") > original.count("\ufffd") and _UNDECODED.search(original):
            cause = f"The edit rewrites a line of {self.path} whose bytes are not valid text."
            raise EditError(f"{cause}\nLeave the lines that show \ufffd as they are.")
