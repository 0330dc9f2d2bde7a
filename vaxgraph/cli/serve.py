"""The command that serves the API."""

import click

COMMANDS: list[click.Command] = []
