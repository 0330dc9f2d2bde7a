"""The commands for topics."""

import click

from vaxgraph.cli import summaries
from vaxgraph.cli.options import (
    ENCODING,
    SERIES,
    SLICE,
    choice,
    command,
    count,
    flag,
    option,
    seed,
)
from vaxgraph.core.vocabulary import (
    INTRUSION_TASKS,
    INTRUSION_VIEWS,
    TOPIC_COMPARISONS,
    TOPIC_VIEWS,
)
from vaxgraph.topics.recipe import METHODS, WEIGHTINGS, Recipe

_SEED = seed("The same seed gives the same result.")

COMMANDS = [
    click.Group(
        "topics",
        [
            command(
                "fit",
                "Fit a topic model, and list its topics.\n\n"
                "It is fitted on the slice's relevant tweets, and becomes the current model. "
                "Earlier models are kept, and no other result changes.",
                choice("--method", METHODS),
                count("--topics", None, "How many. [default: the most coherent number]", least=2),
                count("--fewest", Recipe.fewest, "The fewest topics to try.", least=2),
                count("--most", Recipe.most, "The most topics to try.", least=2),
                flag("--all-tweets", "Fit on every collected tweet, to find topics to adopt."),
                flag("--by-brand", "Fit each brand apart."),
                choice("--weighting", WEIGHTINGS, "Of words, for lda and gsdmm."),
                option(
                    "--encoder",
                    metavar="MODEL",
                    default=Recipe.encoder,
                    help="A hub name or a folder, for embedding.",
                ),
                count("--sample", Recipe.sample, "The most texts to fit on in a language."),
                _SEED,
                option("--name", metavar="NAME", help="The model's. [default: METHOD-N]"),
                *SLICE,
            ),
            command(
                "list",
                "List the topics, with their size and words.",
                *SLICE,
            ),
            command(
                "show",
                "Show typical tweets, words, shares by time or stance, or the map.\n\n"
                "TOPIC is a number or a name. Without it, every topic is shown.",
                click.Argument(["topic"], required=False),
                choice("--view", TOPIC_VIEWS),
                count("--top", None, "Tweets or words for each topic."),
                *SERIES,
                *(each for each in SLICE if each.name != "topic"),
            ),
            command(
                "rename",
                "Give a topic a name.\n\nAn empty NAME gives back the one made from its words.",
                click.Argument(["topic"]),
                click.Argument(["name"]),
            ),
            command(
                "compare",
                "Score the stored models on the same texts.",
                choice("--view", TOPIC_COMPARISONS),
                *SLICE,
            ),
            command(
                "adopt",
                "Mark the vaccine topics, to add tweets that keywords missed.\n\n"
                "It needs a model fitted with --all-tweets. Without a TOPIC, it suggests some.",
                click.Argument(["sources"], nargs=-1, metavar="[TOPIC]..."),
                flag("--undo", "Go back to keywords alone."),
            ),
            command("models", "List the stored topic models."),
            command(
                "use",
                "Make a stored model the current one.",
                click.Argument(["model"]),
            ),
            command(
                "remove",
                "Remove a stored model.",
                click.Argument(["model"]),
                flag("--force", "Also if your names, factors or sheets go with it."),
            ),
            command(
                "sheet",
                "Write a word or topic intrusion sheet for people to fill in.\n\n"
                "FILE is .xlsx or .csv, by default TASK-intrusion.xlsx. The key stays in the "
                "study.",
                click.Argument(["file"], required=False),
                choice("--task", INTRUSION_TASKS),
                count("--size", 50, "The most questions."),
                _SEED,
                *SLICE,
            ),
            command(
                "score",
                "Score filled intrusion sheets.",
                click.Argument(["sources"], nargs=-1, required=True, metavar="FILE..."),
                choice("--view", INTRUSION_VIEWS),
                ENCODING,
            ),
            *summaries.COMMANDS,
        ],
        help="Find what the tweets talk about, and the tweets that keywords missed.",
    )
]
