"""The commands. Each imports what it needs when it runs, so that the others start fast."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from fixit.cli import action, output, repairing, setting_up, stored
from fixit.core.errors import UsageError


@contextmanager
def _as_usage_error(remedy: str) -> Iterator[None]:
    """A bad command or option is reported as other bad input is, in JSON too."""
    try:
        yield
    except typer.TyperException as error:
        raise UsageError(error.format_message(), remedy) from None


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args:  # Typer shows the help by raising an error
            return super().parse_args(ctx, args)
        with _as_usage_error("Options go after the command. See `fixit --help`."):
            return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        with _as_usage_error("`fixit run` repairs, and `fixit --help` lists the other commands."):
            return super().resolve_command(ctx, args)


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Without the Python type that Typer puts after an argument, or its braces around one."""
        return re.sub(
            r" <(str|list\[str\])>|\{(?=[A-Z]+\})|(?<=[A-Z])\}", "", super().get_help(ctx)
        )

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_a_command = any(parameter.name == "words" for parameter in self.params)
        aside = " A test command and its options go after `--`." if takes_a_command else ""
        with _as_usage_error(f"See `fixit {self.name} --help`.{aside}"):
            return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Commands,
    help="Repairs failing tests. Ends with a proven patch, or an honest diagnosis.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # loading rich for the help takes longer than all the rest of the start
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        output.say(f"fixit {version('fixit-ci')}")
        raise typer.Exit


@app.callback()
def _(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (
    *(repairing.run, repairing.resume, repairing.diagnose, repairing.parse),
    *(stored.runs, stored.show, stored.apply, stored.publish, stored.clean),
    *(setting_up.doctor, setting_up.init),
):
    app.command(cls=_Command)(command)
app.command(hidden=True)(action.action)
