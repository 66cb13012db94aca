"""The compiler, vet, golangci-lint, gofmt, and the go command's own complaints."""

from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.go.logs.go_test import as_text
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, diagnostics, installer, lines, runtime

_PLACE = rf"(?:vet: )?(?P<file>(?:[A-Za-z]:)?[^\s:]+\.go):(?P<line>{NUMBER})(?::(?P<column>\d+))?: "
_LINTED = rf"{_PLACE}(?P<message>.+) \((?P<code>[a-z][a-z0-9_]+|[A-Z]+\d+)\)$"
_REFUSAL = (
    r"go: .*(?:unknown revision|invalid version|errors parsing go\.mod|updates to go\.mod needed"
    r"|requires go >=|reading http|Get \"http|no matching versions)"
    r"|.*(?:missing go\.sum entry|checksum mismatch$)"
)


def _read_errors(text: str) -> Iterator[Failure]:
    """Programs log `file.go:12:` too, but only the compiler prints it under a package's name."""
    for package in lines(r"# (\S+).*((?:\n(?:\t|vet: |# \[|\S+\.go:\d).*)+)", as_text(text)):
        error = rf"(?!.*missing go\.sum){_PLACE}(?P<message>.+)(?P<more>(?:\n\t.*)*)"
        yield from diagnostics(package[2], error, hides=package[1])


def _read_findings(text: str) -> Iterator[Failure]:
    return diagnostics(text, _LINTED, r"diff (?:-u )?\S+\.go\.orig (?P<file>\S+\.go)$")


def _read_last_resort(text: str) -> Iterator[Failure]:
    """`gofmt -l` prints nothing but paths, and `go vet` may leave out the package."""
    for match in lines(r".*\bgo(?:fmt|imports|fumpt)\b.*(?:\n.*){0,5}?((?:\n\S+\.go$)+)", text):
        yield from diagnostics(match[1], r"(?P<file>.+)")
    yield from diagnostics(text, rf"(?=\S+:\d+:\d+: ){_PLACE}(?P<message>.+)")


COMPILER = LogFormat(Category.BUILD, (".go:",), _read_errors, also=Category.LINT)
LINTERS = LogFormat(Category.LINT, (".go:", ".go.orig"), _read_findings)
BARE_FINDINGS = LogFormat(Category.LINT, (), _read_last_resort, last_resort=True)
MODULES = installer(_REFUSAL, runtime("go", r"go version go(\d[\w.]*)"))
