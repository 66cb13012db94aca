"""Java's part in running a command."""

import re
from functools import cached_property
from importlib.resources import files

from fixit.core.checks import CheckId, Failure
from fixit.core.errors import SandboxError
from fixit.core.text import printable
from fixit.core.trees import Tree
from fixit.languages.grammar import Files
from fixit.languages.java.logs.checkers import COMPILER
from fixit.languages.java.running import builds, gradle, maven
from fixit.languages.java.running.cases import Sources
from fixit.languages.java.running.installation import Installation
from fixit.languages.project import Project
from fixit.languages.running.harness import Harness
from fixit.languages.running.loan import Loan
from fixit.languages.running.masking import unmasked
from fixit.languages.running.orders import Orders, Selection
from fixit.languages.running.records import Session, runner_id
from fixit.sandbox.base import Completed, Sandbox
from fixit.sandbox.system import HOME

_SCRIPTS = ("prepare.sh", "mavenrc.sh", "init.gradle", "gradle.properties")
_PREPARE_SECONDS = 120
_MOST_CHOSEN = 300  # more would not fit in a variable, and would save little
# A build tool's own JVM is too short-lived to gain from the optimising compiler or from G1.
_QUICK_START = (
    "-XX:+IgnoreUnrecognizedVMOptions -XX:TieredStopAtLevel=1 -XX:+NeverActAsServerClassMachine"
)
_GRADLE_JVM = f"-Xmx512m -XX:MaxMetaspaceSize=384m {_QUICK_START}"  # the sizes are its defaults
_GRADLE_CACHES = ".gradle/caches"
_GRADLE_FAILED = re.compile(r"(?m)^BUILD FAILED in \d")
_CHECK = re.compile(r"([\w$]+\.)*[A-Z][\w$]*(::|$)")
_UNRESOLVED = re.compile(
    r"in offline mode and the (?:artifact|metadata) (\S+)"
    r"|No cached version (?:of|listing for) (\S+)|(Plugin \[id: .*?\]) was not found"
)


class JavaHarness(Harness):
    def __init__(self, project: Project, installation: Installation | None) -> None:
        """With no installation, an image has the tools and the dependencies."""
        self._project, self._installation = project, installation
        self._filters: dict[CheckId, maven.Filter | None] = {}  # learnt from Maven's reports

    @cached_property
    def loan(self) -> Loan:
        outputs = (self._project.root / folder for folder in self._outputs)
        own = Loan(cached=(*outputs, HOME / _GRADLE_CACHES))
        return own + self._installation.loan if self._installation else own

    def attach(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> dict[str, str]:
        sandbox.put(self._scripts)
        self._prepare(sandbox, orders.cold)
        return {
            "FIXIT_JAVA": str(sandbox.exchange / "java"),
            "FIXIT_ROOT": str(sandbox.root),
            "FIXIT_EXCUSED": "1" if orders.excused else "",
            "FIXIT_QUICK_START": _QUICK_START,
            "GRADLE_USER_HOME": f"{self._home(sandbox)}/.gradle",
            "GRADLE_OPTS": _QUICK_START,
            "MAVEN_USER_HOME": f"{self._home(sandbox)}/.m2",
            **self._choosing(orders.selection),
        }

    def sessions(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, completed: Completed
    ) -> list[Session]:
        sources = Sources(Files(tree))
        reader = maven.Reader(sandbox, sources, strict=orders.selection is not None)
        sessions = list(reader.sessions(completed))
        self._filters = self._filters | reader.filters
        sessions += gradle.sessions(sandbox.collect("java/gradle"), sources)
        output = printable(completed.output).replace(f"{sandbox.root}/", "")
        failed = [*reader.failed_runs, *([output] if _GRADLE_FAILED.search(output) else [])]
        if (completed.exit_status or failed) and (errors := _build_errors(output, tree)):
            sessions.append(Session.of_build(errors))
        return unmasked(sessions, completed, "build", failed)

    def missing_dependency(self, failure: Failure) -> str | None:
        return failure.name.removeprefix("needs ") if failure.error_type == "Unresolved" else None

    @cached_property
    def _scripts(self) -> dict[str, bytes]:
        scripts = {f"java/{name}": (files(__package__) / name).read_bytes() for name in _SCRIPTS}
        if not self._project.tree.files_with(["jvmargs"], ["*gradle.properties"]):
            scripts["java/gradle.properties"] += f"org.gradle.jvmargs={_GRADLE_JVM}\n".encode()
        return scripts

    @cached_property
    def _outputs(self) -> list[str]:
        return builds.outputs(self._project.tree)

    @cached_property
    def _artifacts(self) -> list[str]:
        return list(builds.artifacts(self._project.tree))

    def _home(self, sandbox: Sandbox) -> str:
        return str(sandbox.exchange.parent / HOME.relative_to("/"))

    def _prepare(self, sandbox: Sandbox, cold: bool) -> None:
        built = [*self._outputs, f"{self._home(sandbox)}/{_GRADLE_CACHES}"] if cold else []
        argv = ["sh", str(sandbox.exchange / "java/prepare.sh"), *self._artifacts]
        done = sandbox.run(argv, timeout=_PREPARE_SECONDS, env={"FIXIT_UNBUILD": "\n".join(built)})
        if done.exit_status:
            raise SandboxError(
                f"The sandbox could not be set up for Java ({done.output.strip()[-300:]}).",
                "Mend that, or try the other kind of sandbox.",
            )

    def _choosing(self, selection: Selection | None) -> dict[str, str]:
        ids = dict.fromkeys(map(runner_id, selection.ids if selection else ()))
        own = [check for check in ids if check in self._filters or _CHECK.match(check)]
        if not selection or "" in selection.prefixes or len(own) > _MOST_CHOSEN:
            return {"FIXIT_MAVEN_ARGUMENTS": " ".join(maven.arguments(None))}
        # A resumed run does not know which of Maven's plugins runs a test, until all have run.
        filters = [found for check in own if (found := self._filters.get(check))]
        arguments = maven.arguments(filters if len(filters) == len(own) else None)
        return {
            "FIXIT_MAVEN_ARGUMENTS": " ".join(arguments),
            "FIXIT_GRADLE_TESTS": "\n".join(dict.fromkeys(gradle.patterns(own))),
        }


def _build_errors(output: str, tree: Tree) -> list[Failure]:
    if found := _UNRESOLVED.search(output):
        name = f"needs {found[found.lastindex or 0]}"
        return [Failure(name, error_type="Unresolved", message=found[0], hides="")]
    return [error for error in COMPILER.read(output) if error.file in tree.entries]
