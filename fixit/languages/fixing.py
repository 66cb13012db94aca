"""How a tool that checks files is told to mend them."""

import re
from dataclasses import dataclass

_ARGUMENTS = r"(?:\\\r?\n|\$\(\w+\)|[^\n;&|)`])*"  # to the end of one simple command
_INSTALLING = re.compile(r"\b(install|add|npm i) [^;&|]*$")


@dataclass(frozen=True)
class Fixer:
    """Patterns are regular expressions, for a line of shell in whatever file it stands."""

    name: str
    program: str  # how the tool is called, up to where its options start
    drop: str = ""  # the options that keep it from writing, or that allow unsafe fixes
    add: str = ""  # the options that make it write
    generates: str = ""  # for a generator, the paths that only it may write
    drops_imports: bool = False  # in a language where importing a module runs it
    unsafe: str = ""  # how an option or a setting allows fixes that change what code does
    destroys: str = ""  # what a person must see, if it turns up in the tool's work

    def is_in(self, script: str) -> bool:
        return bool(self._calls.search(script))

    def fixing(self, script: str) -> str:
        """The script, with each call of the tool in its safe fix mode."""

        def rewrite(call: re.Match[str]) -> str:
            if _INSTALLING.search(script, script.rfind("\n", 0, call.start()) + 1, call.start()):
                return call[0]
            unwanted = rf"(?:\s|\\\r?\n)+(?:{self.drop})(?![\w=-])"
            arguments = re.sub(unwanted, "", call[2]) if self.drop else call[2]
            return f"{call[1]} {self.add}".rstrip() + arguments

        return self._calls.sub(rewrite, script)

    @property
    def _calls(self) -> re.Pattern[str]:
        # A name in quotes and before a colon is a key, as in a list of dependencies.
        call = rf"(?<![\w.-])((?:{self.program})|\$[({{](?:{self.program})[)}}])"
        return re.compile(rf"{call}(?=[\s'\"]|$)(?!\"\s*:)({_ARGUMENTS})", re.IGNORECASE)


HOOKS = Fixer("pre-commit", "pre[-_]commit run", drops_imports=True)
# A check that a generator's output is committed has run that generator already.
CLEAN_TREE = Fixer(
    "the generator",
    r"git (?:--no-pager )?(?:diff|diff-index|status)(?=.* --(?:exit-code|quiet|porcelain))",
    generates=".",
)
GENERATOR = Fixer(
    "the generator",
    r"[\w./:-]*?(?:(?<![a-z])gen(?![a-z])|codegen|generat|bundle)[\w.:-]*(?=[^\n;&|]* --check\b)",
    drop="--check",
    generates=".",
)
