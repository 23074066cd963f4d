"""Writing a table back with one more column."""

import csv
import gzip
import io
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import duckdb
from numpy.typing import NDArray

from reticent.errors import InputError, listing
from reticent.files import replacing
from reticent.tables.excel import write_workbook
from reticent.tables.table import Table, literal, path_literal

LEAVE_OUT, LEAVE_BLANK = -2, -1
TABLE_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")


def output_ending(output: str) -> str:
    """The ending that gives the output's format. ``-``, for standard output, is CSV."""
    for ending in TABLE_ENDINGS:
        if output == "-" or output.lower().endswith(ending):
            return ending
    raise InputError(
        f"Cannot tell the format of {output}. End it in one of {', '.join(TABLE_ENDINGS)}."
    )


def write_with_column(
    table: Table, name: str, words: Sequence[str], choices: NDArray[Any], output: str
) -> None:
    """Write each row with the word that `choices` picks, unless `LEAVE_OUT` or `LEAVE_BLANK`."""
    if table.inexact:
        raise InputError(
            f"{table.file}: {listing(table.inexact)} would lose digits in the copy. "
            "Store decimals of over 38 digits as text."
        )
    table.database.register("added", {"choice": choices})
    query = f"""SELECT source.*, [{", ".join(map(literal, words))}][choice + 1] AS word
        FROM source POSITIONAL JOIN added WHERE choice != {LEAVE_OUT}"""
    header, ending = [*table.header, name], output_ending(output)
    try:
        if output == "-":
            with tempfile.TemporaryDirectory(prefix="reticent-") as folder:
                _write_text(table, query, header, ending, Path(folder), sys.stdout.buffer)
            return
        with replacing(output) as draft:
            if ending == ".xlsx":
                table.run("SELECT max(COLUMNS(*)) FROM source")  # meets any flaw in the file first
                write_workbook(table.database, query, header, draft)
            elif ending == ".parquet":
                named = f"FROM ({query}) AS named ({', '.join(map(_identifier, header))})"
                table.run(f"COPY ({named}) TO {path_literal(draft)} (FORMAT parquet)")
            else:
                with gzip.open(draft, "wb", 6) if ".gz" in ending else draft.open("wb") as stream:
                    _write_text(table, query, header, ending, draft.parent, stream)
    except duckdb.IOException as error:
        cause = str(error).rpartition(": ")[2].partition('"')[0]
        raise OSError(f"Cannot write {output}: {cause}") from None


def _write_text(
    table: Table,
    query: str,
    header: Sequence[str],
    ending: str,
    scratch: Path,
    stream: IO[bytes] | gzip.GzipFile,
) -> None:
    # Someone whose spreadsheet saved semicolons needs semicolons to open the result.
    kept = table.separator if table.separator and table.separator in ";|" else ","
    separator = "\t" if ending.startswith(".tsv") else kept
    body = scratch / "body"
    table.run(
        f"""COPY ({query}) TO {path_literal(body)}
        (FORMAT csv, HEADER false, DELIMITER '{separator}')"""
    )
    # DuckDB would rename repeated and empty column names.
    names = io.StringIO()
    csv.writer(names, delimiter=separator).writerow(header)
    line = names.getvalue().removesuffix("\r\n") + "\n"
    stream.write(line.encode("utf-8-sig" if table.has_byte_order_mark else "utf-8"))
    with body.open("rb") as rows:
        shutil.copyfileobj(rows, stream)


def _identifier(name: str) -> str:
    return '"' + (name or "unnamed").replace('"', '""') + '"'
