"""The `evocontext` command. Each subcommand imports what it needs, so that `--help` is quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("evocontext"))
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Tune hyperparameters with a genetic algorithm and a language model in turn."""


@app.command()
def run(
    manifest: Annotated[Path, typer.Argument(help="A YAML file with an EvoContextStudy.", exists=True, dir_okay=False)],
    output: Annotated[Format, typer.Option("--output", "-o", help="How to print the results.")] = Format.TABLE,
    state: Annotated[
        Path | None,
        typer.Option(help="Where trials and logs are kept.  [default: .evocontext/NAME beside the manifest]"),
    ] = None,
    history: Annotated[
        list[Path] | None,
        typer.Option(help="Earlier results to begin from: a CSV or JSON Lines file, or a state folder. Repeatable."),
    ] = None,
) -> None:
    """Run a study with local processes. Run it again to go on where it left off.

    Exits with 0 if the study succeeded, 1 if it failed, 2 for a bad manifest and 3 if it is suspended.
    """
    from evocontext.cli.run import run_study

    raise typer.Exit(run_study(manifest, state, history or [], as_json=output == Format.JSON))
