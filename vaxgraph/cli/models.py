"""Commands that train, compare and choose stance models."""

import click

COMMANDS: list[click.Command] = []
