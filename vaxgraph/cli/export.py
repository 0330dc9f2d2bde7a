"""The command that writes exports."""

import click

COMMANDS: list[click.Command] = []
