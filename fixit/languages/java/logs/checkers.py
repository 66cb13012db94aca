"""javac, kotlinc and Checkstyle, and what Maven and Gradle cannot resolve."""

from collections.abc import Iterable, Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, Trace, diagnostics, installer, lines, runtime

_FILE = r"(?P<file>/?(?:[A-Za-z]:)?[^\s:][^:\n]{0,400}\.(?:java|kts?))"
_LINE = rf"(?P<line>{NUMBER})"
_MAVEN = rf"\[ERROR\] {_FILE}:\[{_LINE}(?:,(?P<column>\d+))?\] "
_CHECK = r"\(\w+\) (?P<code>\w+): "
_ERRORS = (
    rf"(?: *\[javac\]|\[ERROR\])? *{_FILE}:{_LINE}: error: (?P<message>.+)"
    r"(?P<more>(?:\n +(?!\S+\.java:).*){0,4})",
    rf"{_MAVEN}(?!\(\w+\) \w+: )(?:error: )?(?P<message>.+)"
    r"(?P<more>(?:\n(?:\[ERROR\])? {2,}\S.*){0,4})",
    rf"(?:e:|\[ERROR\]) (?:file://)?(?=\S+\.kt){_FILE}(?::|: \(){_LINE}(?::|, )(?P<column>\d+)"
    r"(?:\):?)? (?P<message>.+)",
)
_CHECKSTYLE = (
    rf"(?:\[ant:checkstyle\] )?\[ERROR\] {_FILE}:{_LINE}(?::(?P<column>\d+))?: "
    r"(?P<message>.+) \[(?P<code>\w+)\]$",
    rf"{_MAVEN}{_CHECK}(?P<message>.+)",
)
_PLUGIN = (
    r"(?:\[ERROR\] Failed to execute goal |Execution failed for task ')(?P<task>[^\s']*"
    r"(?i:checkstyle|spotless|pmd|spotbugs|findbugs|format|lint|detekt)[^\s']*).*(?:\n> .*)?"
)
_REFUSAL = (
    r"\[(?:ERROR|FATAL)\] .*(?:Could not resolve dependencies|could not be resolved"
    r"|Non-resolvable (?:parent|import) POM|Could not (?:find|transfer) artifact)"
    r"| *> Could not (?:resolve all|find \S+:\S+:)|Plugin \[id: .* was not found"
)
_VERSION = r'(?:(?:openjdk|java) version "|Java version: )(\d[\w.]*)'


def _read_errors(text: str) -> Iterator[Failure]:
    return diagnostics(text, *_ERRORS, hides="")


def _read_findings(text: str) -> Iterable[Failure]:
    # Maven prints each finding in both layouts.
    return list(diagnostics(text, _CHECKSTYLE[0])) or diagnostics(text, _CHECKSTYLE[1])


def _read_plugins(text: str) -> Iterator[Failure]:
    """Many plugins write their findings to a report, and print only that there are some."""
    return (Trace(None, match[0]).failure(match["task"], None) for match in lines(_PLUGIN, text))


COMPILER = LogFormat(
    Category.BUILD, (".java:", ".kt:"), _read_errors, signature=r"(?:\[INFO\] )?BUILD SUCCESS"
)
CHECKSTYLE = LogFormat(Category.LINT, (".java:",), _read_findings)
PLUGINS = LogFormat(Category.LINT, (), _read_plugins, last_resort=True)
RESOLVERS = installer(_REFUSAL, runtime("java", _VERSION))
