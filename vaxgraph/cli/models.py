"""Commands that train, compare and choose stance models."""

import click

from vaxgraph.cli.options import choice, command, count, flag, option, pairs, seed
from vaxgraph.core.vocabulary import COMPARED_MODELS, EPOCHS, FOLDS, MODEL_VIEWS, RATE

_SCHEDULE = [
    count("--folds", FOLDS, "The folds of the cross-validation.", least=2),
    seed("Another seed gives other folds."),
    count("--epochs", EPOCHS, "A transformer's passes over the labels."),
    option("--rate", type=float, default=RATE, help="A transformer's peak learning rate."),
]

_train = command(
    "train",
    "Fit a model to your labels, and show its accuracy.\n\n"
    "It corrects the default model, or with --base fine-tunes a transformer. The study keeps its "
    "present model until you run `models use`.",
    option("--name", metavar="NAME", help="What to store it as. [default: model-N]"),
    option("--base", metavar="MODEL", help="A transformer's hub name or folder."),
    option(
        "--leave-out",
        type=int,
        multiple=True,
        metavar="SAMPLE",
        help="Keep this sample's labels for correcting shares. Repeat it for more.",
    ),
    *_SCHEDULE,
)
_use = command(
    "use",
    "Choose the model that labels the study.\n\n"
    "MODEL is `default`, the slower `thorough`, a stored model's name, a model's folder, or a "
    "transformer on the hub as OWNER/NAME or OWNER/NAME@REVISION. The study keeps a copy.",
    click.Argument(["model"]),
    option("--name", metavar="NAME", help="What to store the copy as."),
    option("--lang", multiple=True, metavar="CODE", help="Each language of a transformer."),
    option(
        "--label",
        "labels",
        multiple=True,
        metavar="LABEL=STANCE",
        callback=pairs("LABEL_0=anti"),
        help="What each of a transformer's labels means.",
    ),
)
_compare = command(
    "compare",
    "Cross-validate classifiers on your labels.\n\n"
    "Results are kept, so another --view trains nothing again.",
    option(
        "--model",
        "models",
        multiple=True,
        type=click.Choice(COMPARED_MODELS),
        help="Repeat it for more. [default: all, or svm with --variants]",
    ),
    option(
        "--transformer",
        "transformers",
        multiple=True,
        metavar="MODEL",
        help="A hub name or folder to fine-tune in each fold. Repeat it for more.",
    ),
    option("--vectors", metavar="FILE", help="word2vec, GloVe or fastText vectors."),
    flag("--variants", "Try up to 36 ways to preprocess the texts."),
    option("--lang", metavar="CODE", help="Only this language. [default: each in turn]"),
    choice("--view", MODEL_VIEWS),
    *_SCHEDULE,
)
_list = command("list", "List the study's models.")
_remove = command("remove", "Delete a stored model.", click.Argument(["name"]))

COMMANDS = [
    click.Group(
        "models",
        [_train, _use, _compare, _list, _remove],
        help="Train, compare and choose stance models.",
    )
]
