"""The command that writes the report."""

import click

from vaxgraph.cli.content import DATED
from vaxgraph.cli.options import PSEUDONYMS, SPLIT, THRESHOLD, command, flag, option

COMMANDS = [
    command(
        "report",
        "Write report.html from what the study holds.\n\n"
        "It names the influencers; --pseudonyms writes a copy to pass on. The split and the series "
        "are kept for later reports.",
        SPLIT,
        THRESHOLD,
        PSEUDONYMS,
        option("--out", metavar="FILE", help="Write this page, and leave report.html as it is."),
        option(
            "--figures",
            metavar="FOLDER",
            help="Also write each figure here, with its data as CSV. Needs Chrome or Chromium.",
        ),
        option("--image", type=click.Choice(["svg", "png"]), default="svg", help="Of --figures."),
        flag("--fresh", "Keep nothing that was chosen for the last report."),
        option(
            "--series", metavar="FILE", help="Dated numbers, such as cases, to set emotion against."
        ),
        *DATED,
    )
]
