"""Figures and the HTML report."""

from vaxgraph.report.findings import Findings
from vaxgraph.report.page import render

__all__ = ["Findings", "render"]
