"""The commands under `topics` for summaries and factors."""

import click

COMMANDS: list[click.Command] = []
