"""Commands on the user's own stance labels."""

import click

from vaxgraph.cli.options import ENCODING, SLICE, choice, command, count, flag, option, seed
from vaxgraph.core.vocabulary import LABEL_VIEWS, SAMPLE_KINDS

_GUIDE = option("--guide", metavar="FILE", help="Your own labelling guide, as a text file.")

COMMANDS = [
    click.Group(
        "labels",
        [
            command(
                "sample",
                "Draw tweets to label, and write them to a sheet.\n\n"
                "FILE is .xlsx or .csv, by default sample-N.xlsx. A random sample corrects "
                "shares. An informative one holds the model's hardest cases, for training.",
                click.Argument(["file"], required=False),
                count("--size", 300, "How many tweets."),
                choice("--kind", SAMPLE_KINDS),
                seed("Another seed gives other tweets."),
                _GUIDE,
                *SLICE,
            ),
            command(
                "sheet",
                "Write an earlier sample's empty sheet again.",
                click.Argument(["sample"], type=int),
                click.Argument(["file"]),
                _GUIDE,
            ),
            command(
                "import",
                "Store the labels that people gave.\n\n"
                "A file holds one rater, a column for each, or a column named rater. A corrected "
                "file replaces that rater's labels.",
                click.Argument(["sources"], nargs=-1, required=True, metavar="FILE..."),
                option("--rater", metavar="NAME", help="Who gave them. [default: the file's name]"),
                option(
                    "--column",
                    "columns",
                    multiple=True,
                    metavar="NAME",
                    help="A column of labels. Repeat it for each rater.",
                ),
                ENCODING,
            ),
            command(
                "agreement",
                "Show how far raters agree, and how often the model is right.",
                count("--sample", None, "Only the tweets of this sample."),
            ),
            command(
                "ask",
                "Have a language model label a sample.\n\n"
                "ADDRESS is that of an OpenAI-compatible server, such as http://HOST:PORT/v1. Any "
                "key comes from VAXGRAPH_API_KEY. Without --send, it says what would be sent.",
                click.Argument(["address"]),
                option("--model", required=True, metavar="NAME", help="The model to ask."),
                count("--sample", None, "Which sample. [default: the latest]"),
                _GUIDE,
                count("--parallel", 4, "Requests at a time."),
                flag("--send", "Send the texts."),
            ),
            command(
                "list",
                "List the labels by rater, by sample or one by one.",
                choice("--view", LABEL_VIEWS),
            ),
            command(
                "remove",
                "Remove all labels of one rater or asked model.",
                click.Argument(["rater"]),
            ),
        ],
        help="Label a sample, to correct shares, measure the model or train one.",
    )
]
