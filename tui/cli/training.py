"""The commands that fit a collection's models: `weigh`, `train` and `refit`."""

from pathlib import Path
from typing import get_args

import click

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.trec import read_qrels, read_topics
from retrievegpt.data.records import Qrels, Topics
from retrievegpt.engine import Collection, Library, Training
from retrievegpt.engine.hdct.model import Aggregation, LabelSource
from retrievegpt.engine.refit import FOLDS, forget_refit, refit_chain
from retrievegpt.engine.workbench.judgments import Judgments, judged_topics
from retrievegpt.tui.cli import console
from retrievegpt.tui.cli.console import FILE, say

FINE_TUNED_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

topics_option = click.option("--topics", type=FILE, help="By default, the queries you have judged.")
qrels_option = click.option("--qrels", type=FILE, help="By default, your own judgments.")


@click.command()
@console.collection_option
def weigh(name: str | None) -> None:
    """Give HDCT weights to the messages that lack them."""
    collection = Library().collection(name)
    with console.progress_bars() as progress:
        collection.weigh(progress)
    settings = collection.settings()
    say(f"HDCT: {settings['hdct']}." if settings["hdct"] else settings["hdct_missing"])


@click.command()
@console.collection_option
@click.option(
    "--labels",
    type=click.Choice(get_args(LabelSource)),
    default="content",
    show_default=True,
    help="Titles and opening posts, judged queries, or queries and BM25's best messages.",
)
@topics_option
@qrels_option
@click.option(
    "--aggregation",
    type=click.Choice(get_args(Aggregation)),
    default="sum",
    show_default=True,
    help="How a long message's passages add up; decay counts the i-th as 1/i.",
)
@click.option("--fine-tune", is_flag=True, help="Train the whole encoder. Needs the train extra.")
@click.option("--encoder", metavar="NAME", help="The BERT-family model or folder to fine-tune.")
@click.option("--epochs", type=click.IntRange(1), default=1, help="Passes of fine-tuning.")
def train(
    name: str | None,
    labels: LabelSource,
    topics: Path | None,
    qrels: Path | None,
    aggregation: Aggregation,
    fine_tune: bool,
    encoder: str | None,
    epochs: int,
) -> None:
    """Fit HDCT's word weights. After Ctrl-C, the same command carries on."""
    if encoder and not fine_tune:
        raise InputError("--encoder names the model to fine-tune: add --fine-tune.")
    collection = Library().collection(name)
    judged = ({}, {}) if labels == "content" else _judged(collection, topics, qrels)
    tuned = (encoder or FINE_TUNED_ENCODER) if fine_tune else None
    with console.progress_bars() as progress:
        model = collection.train(Training(labels, *judged, aggregation, tuned, epochs), progress)
    say(f"HDCT model {collection.settings()['hdct_model']}: {model.describe()}.")
    if model.held_out_loss is None:
        say("There were too few labels to hold some out for a loss.")
    else:
        say(f"Held-out loss {model.held_out_loss:.4f}; a constant's is {model.constant_loss:.4f}.")


@click.command()
@console.collection_option
@topics_option
@qrels_option
@click.option("--reset", is_flag=True, help="Go back to the built-in model.")
def refit(name: str | None, topics: Path | None, qrels: Path | None, reset: bool) -> None:
    """Fit the chain model to judgments, and print cross-validated figures."""
    collection = Library().collection(name)
    if reset:
        forget_refit(collection)
        say("The built-in chain model serves.")
        return
    judged = _judged(collection, topics, qrels)
    with console.progress_bars() as progress:
        if collection.needs_weighing:
            collection.weigh(progress)
        found = refit_chain(collection, *judged, progress)
    console.print_table(
        ("MAP", "Calibration error", f"Chain model, on {found.topics:,} topics"),
        (
            (f"{figures.map:.4f}", f"{figures.calibration_error:.3f}", label)
            for figures, label in (
                (found.built_in, "built in"),
                (found.refitted, f"refitted, {FOLDS}-fold cross-validation"),
            )
        ),
    )
    say("The refitted model now serves." if found.kept else "It ranks worse, so it was not kept.")


def _judged(
    collection: Collection, topics: Path | None, qrels: Path | None
) -> tuple[Topics, Qrels]:
    if topics is None:
        if qrels:
            raise InputError("--qrels needs --topics, which hold the queries' text.")
        return judged_topics(collection.store, collection.id)
    read = read_topics(topics)
    own = Judgments(collection.store, collection.id)
    return read, read_qrels(qrels) if qrels else own.of_topics(read)
