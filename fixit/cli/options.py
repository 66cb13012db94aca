"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fixit.core.errors import FixitError
from fixit.core.events import Via
from fixit.runs.archive import Archive
from fixit.workspace.location import locate

HERE = Path()


def _option(help: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, show_default=False)


def _run_ids() -> list[str]:
    try:
        return [run.id for run in Archive(locate(HERE).state).runs()]
    except FixitError:
        return []


Repo = Annotated[Path, Option(metavar="DIR", help="The project's folder.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object; progress goes to stderr.")]
RunName = Annotated[
    str | None,
    Argument(
        metavar="RUN",
        help="A run's id, or part of it.",
        show_default=False,
        autocompletion=_run_ids,
    ),
]
Words = Annotated[
    list[str] | None,
    Argument(
        metavar="-- COMMAND", help="The test command; detected by default.", show_default=False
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
    _option("Fetch a red run's logs; this branch's latest by default.", metavar="[ID|URL]"),
]
Hint = Annotated[str | None, _option("Steer the model, also after unfixed.", metavar="TEXT")]
Pr = Annotated[bool | None, _option("Open a pull request, or leave a comment.", "--pr")]
Base = Annotated[str | None, _option("The branch that is red.", metavar="BRANCH")]
Delivery = Annotated[Via | None, _option("How the fix reaches a branch that is a pull request.")]

Model = Annotated[
    str | None,
    _option(
        "anthropic:NAME, openai:NAME, ollama:NAME or none. Or several, cheapest first: A,B.",
        metavar="SPEC",
    ),
]
BaseUrl = Annotated[str | None, _option("The address of a compatible model server.", metavar="URL")]
Proposers = Annotated[str | None, _option("Any of fixers,search,model.", metavar="LIST")]

MaxRounds = Annotated[int | None, _option("10 by default.", metavar="N")]
MaxTokens = Annotated[int | None, _option("500,000 by default.", metavar="N")]
MaxCost = Annotated[float | None, _option("5 by default.", metavar="DOLLARS")]
MaxMinutes = Annotated[float | None, _option("60 by default.", metavar="N")]

Sandbox = Annotated[
    str | None,
    Option(
        help="auto, docker, bubblewrap or none.",
        metavar="KIND",
        autocompletion=lambda: ["auto", "docker", "bubblewrap", "none"],
    ),
]
Image = Annotated[str | None, _option("Use a Docker image's toolchain.", metavar="NAME")]
PassEnv = Annotated[list[str] | None, _option("Pass a variable in.", metavar="NAME")]
Mounts = Annotated[list[str] | None, _option("Show a path, read-only.", "--mount", metavar="PATH")]
Ports = Annotated[
    list[int] | None, _option("Let the tests reach a local port.", "--port", metavar="N")
]
Remember = Annotated[
    bool, _option("Keep these grants for later runs in this repository.", "--remember")
]
Network = Annotated[bool | None, _option("Let the tests use the network.", "--network")]
