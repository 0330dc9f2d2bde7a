"""Writing each figure as a picture, with its data. The user's own Chrome draws them."""

import asyncio
import base64
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from choreographer import Browser, Tab
from choreographer.browsers import Chromium
from choreographer.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

from vaxgraph.core.errors import InputError
from vaxgraph.pipeline.files import replacing
from vaxgraph.report.page import plotly_script
from vaxgraph.report.parts import Section, pictures, sheets
from vaxgraph.report.wording import count

PNG_SCALE = 3
_SECONDS = 300
_INSTEAD = "The buttons under each figure of the report need no such program."


class _Offline(Chromium):
    def get_cli(self) -> Sequence[str]:
        quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        return [*super().get_cli(), *quiet]


def require_browser() -> None:
    program = Chromium.find_browser(skip_local=False)
    if not (program and Path(program).is_file()):
        raise InputError(
            "Writing figures needs Chrome, Chromium or Edge, and none was found. Install one, or "
            f"set BROWSER_PATH to its program. {_INSTEAD}"
        )


def write_figures(
    sections: Sequence[Section], into: Path, image: str, pseudonyms: bool
) -> list[str]:
    """Write NAME.svg or NAME.png beside NAME.csv, and say how many."""
    # In a thread of its own, since a notebook's already runs an event loop.
    with ThreadPoolExecutor(1) as thread:
        drawing = asyncio.wait_for(_draw(pictures(sections), image), _SECONDS)
        try:
            drawn = thread.submit(asyncio.run, drawing).result()
        except (BrowserClosedError, BrowserFailedError, ChromeNotFoundError, TimeoutError):
            raise InputError(
                "The browser that draws the figures did not start or did not answer. Set "
                f"BROWSER_PATH to the program of a working Chrome or Chromium. {_INSTEAD}"
            ) from None
    tables = {f"{name}.csv": text.encode() for name, text in sheets(sections).items()}
    for name, content in (drawn | tables).items():
        with replacing(into / name) as scratch:
            scratch.write_bytes(content)
    notes = [f"Wrote {len(drawn)} {image.upper()} figures and {len(tables)} CSV tables to {into}"]
    others = sorted({path.name for path in into.iterdir()} - drawn.keys() - tables.keys())
    if pseudonyms and others:
        notes.append(
            f"{into} also holds {count(len(others), 'earlier file')}, such as {others[0]}, which "
            "may name people. Write to an empty folder before you pass it on."
        )
    return notes


async def _draw(charts: dict[str, dict[str, Any]], image: str) -> dict[str, bytes]:
    drawn = {}
    async with Browser(browser_cls=_Offline) as browser:
        tab = await browser.create_tab("")
        await _run(tab, f"{plotly_script()};null")
        for name, chart in charts.items():
            layout = chart["layout"] | chart["frame"]
            how = {"format": image, "scale": PNG_SCALE if image == "png" else 1}
            how |= {"width": layout["width"], "height": layout["height"]}
            arguments = json.dumps([{"data": chart["data"], "layout": layout}, how])
            content = (await _run(tab, f"Plotly.toImage(...{arguments})")).partition(",")[2]
            decode = base64.b64decode if image == "png" else unquote_to_bytes
            drawn[f"{name}.{image}"] = decode(content)
    return drawn


async def _run(tab: Tab, script: str) -> str:
    asked = {"expression": script, "awaitPromise": True, "returnByValue": True}
    answer = (await tab.send_command("Runtime.evaluate", asked)).get("result")
    if answer is None or "exceptionDetails" in answer:
        raise BrowserFailedError(answer)
    return str(answer["result"]["value"])
