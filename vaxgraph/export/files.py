"""Opening a slice for export, and writing it to the file that was asked for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.rendering import csv_pieces
from vaxgraph.core.result import Result
from vaxgraph.core.slice import SliceOptions
from vaxgraph.export import TABLES
from vaxgraph.export.network import Network
from vaxgraph.export.tables import Tables
from vaxgraph.export.target import NETWORKS, checked
from vaxgraph.pipeline.files import replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.privacy import Pseudonyms
from vaxgraph.queries.classes import is_monthly

_NAMES_PEOPLE = "It names people beside their views. For a copy to pass on, add --pseudonyms."
_IDS_LEAD_TO_PEOPLE = "Each id leads to its author. Share it only as the platform's terms allow."
_PSEUDONYMOUS = (
    "Users have pseudonyms. A network's shape or a user's activity can still identify them."
)
_EXCEL_ROUNDS = "Excel rounds the long ids in a CSV file. An .xlsx export keeps them."


@dataclass(frozen=True)
class Export:
    folder: StudyFolder
    options: SliceOptions
    pseudonyms: bool

    def table(self, name: str, by: str) -> Result:
        require_choice("table", name, TABLES)
        monthly = is_monthly(by)
        if name == "ids" and self.pseudonyms:
            raise InputError(
                "A tweet's id leads to its author, so ids cannot have pseudonyms. Leave out "
                "--pseudonyms, or export the table tweets."
            )
        if monthly and name not in ("users", "ties"):
            raise InputError("--by month applies to the tables users and ties. Leave it out.")
        with self._opened() as tables:
            return tables.result(name, monthly)

    def network(self) -> Network:
        with self._opened() as tables:
            return Network.of(tables)

    def write(
        self, file: str | os.PathLike[str], table: str | None, by: str, overwrite: bool
    ) -> Result:
        path, suffix = checked(self.folder, file, overwrite), Path(file).suffix.lower()
        name = table or ("ids" if suffix == ".ids" else "tweets")
        if suffix in NETWORKS:
            if table or is_monthly(by):
                raise InputError(
                    f"A {suffix} file holds the whole network. Leave out --table and --by."
                )
            counts, notes = self._write_network(path, suffix)
        elif suffix == ".ids" and name != "ids":
            raise InputError("An .ids file holds tweet ids with labels. Leave out --table.")
        else:
            counts, notes = _write_table(path, suffix, name, self.table(name, by))
        warning = _IDS_LEAD_TO_PEOPLE if name == "ids" else _NAMES_PEOPLE
        shown = os.fsencode(file).decode(errors="replace")
        summary = pl.DataFrame([{"file": shown, "format": suffix[1:], **counts}])
        return Result(summary, (*notes, _PSEUDONYMOUS if self.pseudonyms else warning))

    def _write_network(self, path: Path, suffix: str) -> tuple[dict[str, object], tuple[str, ...]]:
        # They lay the network out, with libraries that take a while to import.
        from vaxgraph.export.gexf import write_gexf
        from vaxgraph.export.graphml import write_graphml

        with self._opened() as tables:
            network = Network.of(tables)
            with _writing(path) as file:
                if suffix == ".gexf":
                    write_gexf(file, network, tables)
                else:
                    write_graphml(file, network)
        return {"users": network.users.height, "ties": network.ties.height}, network.notes

    @contextmanager
    def _opened(self) -> Iterator[Tables]:
        with Pipeline(self.folder).context() as (context, state):
            part = context.slice(self.options)
            names = Pseudonyms.of(self.folder, state) if self.pseudonyms else None
            yield Tables(context, part, names, state.plan.notes)


def _write_table(
    path: Path, suffix: str, name: str, result: Result
) -> tuple[dict[str, object], tuple[str, ...]]:
    table = result.table
    with _writing(path) as file:
        if suffix == ".parquet":
            table.write_parquet(file, compression_level=1)
        elif suffix == ".xlsx":
            from vaxgraph.export.workbook import write_workbook

            write_workbook(file, table)
        else:
            file.writelines(piece.encode() for piece in csv_pieces(table, excel=suffix == ".csv"))
    ids = pl.col("^(id|user_id|source|target)$").str.contains(r"^\d{16,}$").any()
    rounded = suffix == ".csv" and any(table.select(ids).row(0))
    return {"table": name, "rows": table.height}, (*result.notes, *[_EXCEL_ROUNDS] * rounded)


@contextmanager
def _writing(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path) as scratch, scratch.open("wb") as file:
        yield file
