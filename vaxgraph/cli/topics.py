"""The commands for topics."""

import click

COMMANDS: list[click.Command] = []
