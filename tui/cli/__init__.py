"""The command line. Each command's module is imported only when it is run."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from retrievegpt.tui.faults import FAULTS, describe_fault
from retrievegpt.tui.plain import one_line

COMMANDS = {
    "import": "importing:import_",
    "search": "searching:search",
    "sessions": "searching:sessions",
    "run": "running:run",
    "runs": "runs:runs",
    "eval": "evaluating:eval_",
    "compare": "comparing:compare",
    "what-if": "comparing:what_if",
    "experiment": "experiment:experiment",
    "judgments": "exporting:judgments",
    "report": "exporting:report",
    "collections": "collections:collections",
    "rename": "collections:rename",
    "export": "collections:export",
    "delete": "collections:delete",
    "weigh": "training:weigh",
    "train": "training:train",
    "refit": "training:refit",
    "doctor": "doctor:doctor",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), name)
        return command


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("-c", "--collection", metavar="NAME", help="The collection to open.")
@click.option("--session", type=int, metavar="ID", help="Reopen a stored session.")
@click.version_option(package_name="retrievegpt")
@click.pass_context
def cli(context: click.Context, collection: str | None, session: int | None) -> None:
    """Search Bengali-English conversations. With no command, opens the app."""
    if context.invoked_subcommand is None:
        from retrievegpt.tui.app import run_app

        run_app(collection, session)
    elif collection is not None:
        context.default_map = {context.invoked_subcommand: {"name": collection}}


def main(arguments: Sequence[str] | None = None) -> None:
    # The engine's matrices are small, and idle BLAS threads would spin on the encoder's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make millions of short-lived records and no cycles, so collect less often.
    gc.set_threshold(50_000)
    try:
        status = cli.main(arguments, "retrievegpt", standalone_mode=False)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Stopped. Finished work is kept, and the same command carries on from it.", 130)
    except FAULTS as error:
        _fail(describe_fault(error))
    if status:
        sys.exit(status)


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"retrievegpt: {one_line(message)}", err=True)
    sys.exit(status)
