"""ESLint, the TypeScript compiler and Prettier."""

from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.javascript.logs.stack import SOURCE
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, PATH, diagnostic, diagnostics, lines, sections

_ESLINT_FILE = rf"({PATH}\.\w+)(?=\n *\d+:\d+ +(?:error|warning) )"
_ESLINT_FINDING = rf" *({NUMBER}):\d+ +(error|warning) +(\S.*?)(?:  +([@\w/-]+))? *$"
_TSC = (
    rf" *(?P<file>{PATH}?)[(:](?P<line>{NUMBER})[,:](?P<column>\d+)(?:\):| -) "
    r"error (?P<code>TS\d+): (?P<message>.+)"
)
_FORMATTED = rf"[\w.@][\w.@/\\\[\]()-]*(?:{SOURCE}|\.(?:s?css|less|json|mdx?|ya?ml|html))"


def _read_eslint(text: str) -> Iterator[Failure]:
    warnings_fail = "ESLint found too many warnings" in text
    for file, findings in sections(_ESLINT_FILE, text):
        for match in lines(_ESLINT_FINDING, findings):
            if match[2] == "error" or warnings_fail:
                yield diagnostic(file[1], int(match[1]), match[4], match[3])


def _read_tsc(text: str) -> Iterator[Failure]:
    return diagnostics(text, _TSC)


def _read_prettier(text: str) -> Iterator[Failure]:
    return diagnostics(text, rf"\[warn\] (?P<file>{_FORMATTED})$")


def _read_listed_files(text: str) -> Iterator[Failure]:
    """`prettier --list-different`, and scripts around it, print nothing but paths."""
    for match in lines(rf".*\bprettier\b.*\n*((?:\n{_FORMATTED}$)+)", text):
        yield from diagnostics(match[1], r"(?P<file>.+)")


ESLINT = LogFormat(Category.LINT, ("  error  ", "too many warnings"), _read_eslint)
TSC = LogFormat(Category.LINT, ("error TS",), _read_tsc, also=Category.BUILD)
PRETTIER = LogFormat(
    Category.LINT, ("[warn] ",), _read_prettier, signature="All matched files use Prettier"
)
PRETTIER_LIST = LogFormat(Category.LINT, (), _read_listed_files, last_resort=True)
