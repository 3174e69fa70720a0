"""The options that choose and limit the GPT judge, for every command that can ask it."""

from collections.abc import Callable
from typing import TypeVar

import click

from retrievegpt.engine.result import GPT_DEPTH
from retrievegpt.tui.cli.console import FILE, yes_option

Command = TypeVar("Command", bound=Callable[..., None])


def gpt_options(command: Command) -> Command:
    """Adds `judge`, `gpt_depth`, `dry_run` and `yes`; the rest are `load_settings`' flags."""
    options = (
        click.option(
            "--judge",
            type=click.Choice(["local", "gpt"]),
            default="local",
            help="gpt sends the candidates to an OpenAI-compatible model.",
        ),
        click.option("--prompt", type=click.Choice(["thread", "paper"]), help="How GPT is asked."),
        click.option("--model", help="The model that GPT requests name."),
        click.option("--base-url", metavar="URL", help="An OpenAI-compatible server."),
        click.option("--temperature", type=float, help="GPT's sampling temperature."),
        click.option("--template", type=FILE, help="Your own prompt template."),
        click.option("--concurrency", type=int, help="GPT requests at a time."),
        click.option("--max-tokens-total", type=int, help="Stop before using more tokens."),
        click.option("--max-cost", type=float, help="Stop before spending more dollars."),
        click.option(
            "--gpt-depth",
            type=click.IntRange(1),
            default=GPT_DEPTH,
            show_default=True,
            help="Messages that GPT scores for a query.",
        ),
        click.option("--dry-run", is_flag=True, help="Print GPT's estimate and send nothing."),
        yes_option,
    )
    for option in reversed(options):
        command = option(command)
    return command
