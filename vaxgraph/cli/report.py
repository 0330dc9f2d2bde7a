"""The command that writes the report."""

from vaxgraph.cli.options import SPLIT, THRESHOLD, command

COMMANDS = [command("report", "Write report.html from what the study holds.", SPLIT, THRESHOLD)]
