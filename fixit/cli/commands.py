"""The commands. Each imports what it needs when it runs, so that the others start fast."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from fixit.cli import action, output, repairing, setting_up, stored
from fixit.core.errors import UsageError

app = typer.Typer(
    help="Repairs failing tests. Ends with a proven patch, or an honest diagnosis.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # loading rich for the help takes longer than all the rest of the start
    context_settings={"help_option_names": ["-h", "--help"]},
)


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Without the Python type that Typer puts after an argument, or its braces around one."""
        return re.sub(
            r" <(str|list\[str\])>|\{(?=[A-Z]+\})|(?<=[A-Z])\}", "", super().get_help(ctx)
        )

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A bad option is reported as other bad input is, in JSON too."""
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            raise UsageError(error.format_message(), f"See `fixit {self.name} --help`.") from None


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
