"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fixit.core.events import Via

HERE = Path()


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


Repo = Annotated[Path, Option(metavar="DIR", help="The project's folder.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object; progress goes to stderr.")]
RunName = Annotated[
    str | None, Argument(metavar="RUN", help="A run's id, or part of it.", show_default=False)
]
Words = Annotated[
    list[str] | None,
    Argument(
        metavar="-- COMMAND...", help="The test command; detected by default.", show_default=False
    ),
]
Log = Annotated[
    str | None, Option(metavar="FILE", help="The red build's log or JUnit XML; - for stdin.")
]
Apply = Annotated[
    bool | None, Option("--apply", help="Put the patch in the working tree if it ends fixed.")
]
GithubRun = Annotated[
    str | None,
    _option(
        "GitHub", "Fetch a red run's logs; this branch's latest by default.", metavar="[ID|URL]"
    ),
]
Pr = Annotated[bool | None, _option("GitHub", "Open a pull request, or leave a comment.", "--pr")]
Base = Annotated[str | None, _option("GitHub", "The branch that is red.", metavar="BRANCH")]
Delivery = Annotated[
    Via | None, _option("GitHub", "How the fix reaches a branch that is a pull request.")
]

Model = Annotated[
    str | None,
    _option("Model", "anthropic:NAME, openai:NAME, ollama:NAME or none.", metavar="SPEC"),
]
BaseUrl = Annotated[str | None, _option("Model", "A compatible server.", metavar="URL")]
Proposers = Annotated[str | None, _option("Model", "Any of fixers,search,model.", metavar="LIST")]

MaxRounds = Annotated[int | None, _option("Budgets", "10 by default.", metavar="N")]
MaxTokens = Annotated[int | None, _option("Budgets", "500,000 by default.", metavar="N")]
MaxCost = Annotated[float | None, _option("Budgets", "5 by default.", metavar="DOLLARS")]
MaxMinutes = Annotated[float | None, _option("Budgets", "60 by default.", metavar="N")]

Sandbox = Annotated[
    str | None, _option("Sandbox", "auto, docker, bubblewrap or none.", metavar="KIND")
]
Image = Annotated[str | None, _option("Sandbox", "Use a Docker image's toolchain.", metavar="NAME")]
PassEnv = Annotated[list[str] | None, _option("Sandbox", "Pass a variable in.", metavar="NAME")]
Mounts = Annotated[
    list[str] | None, _option("Sandbox", "Show a path, read-only.", "--mount", metavar="PATH")
]
Ports = Annotated[
    list[int] | None, _option("Sandbox", "Let the tests reach a local port.", "--port", metavar="N")
]
Remember = Annotated[
    bool, _option("Sandbox", "Keep these grants for later runs in this repository.", "--remember")
]
Network = Annotated[bool | None, _option("Sandbox", "Let the tests use the network.", "--network")]
