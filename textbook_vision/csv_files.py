"""Reading a column of measurements from a CSV file."""

import csv
import math
import os
from pathlib import Path

import numpy as np

from textbook_vision.arrays import Floats
from textbook_vision.names import listing

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}


def read_column(path: str | os.PathLike[str], column: str) -> Floats:
    """The numbers [T] under the heading `column` of a UTF-8 file, in the file's order.

    Commas, semicolons or tabs part the cells. An empty cell or NA is a missing observation, NaN.

    >>> from textbook_vision.examples.weather import SEATTLE
    >>> read_column(SEATTLE, "precipitation")[:3]
    array([ 0. , 10.9,  0.8])
    """
    wanted = column.strip().casefold()
    for delimiter in ";\t,":  # the right one is that which sets the heading apart
        lines = _lines(path, delimiter)
        top = next((i for i, (_, row) in enumerate(lines) if wanted in row), None)
        if top is not None:
            break
    else:
        first = next((row for _, row in lines if any(row)), [])
        raise ValueError(
            f"{path} has no column {column!r}; it begins with {listing(first) or 'nothing'}"
        )
    headings, body = lines[top][1], lines[top + 1 :]
    if headings.count(wanted) > 1:
        raise ValueError(f"{path} has several columns called {column!r}; rename all but one")
    while body and not any(body[-1][1]):
        body.pop()
    if len(headings) > 1:  # in a file of one column, an empty line is an empty cell
        body = [(number, row) for number, row in body if any(row)]
    return np.array([_number(row, headings, wanted, f"{path}, line {n}") for n, row in body])


def _lines(path: str | os.PathLike[str], delimiter: str) -> list[tuple[int, list[str]]]:
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            return [(reader.line_num, [cell.strip().casefold() for cell in row]) for row in reader]
    except (UnicodeDecodeError, csv.Error) as error:
        raise ValueError(f"cannot read {path} ({error}); save it as CSV in UTF-8") from None


def _number(row: list[str], headings: list[str], wanted: str, place: str) -> float:
    if any(row[len(headings) :]):
        raise ValueError(f"{place} has more cells than headings; write decimals with a point")
    index = headings.index(wanted)
    if 0 < len(row) <= index or {"total", "totals", "sum", "mean", "average"} & set(row):
        raise ValueError(f"{place} does not look like an observation; complete it or delete it")
    cell = row[index] if row else ""
    try:
        return math.nan if cell in MISSING else float(cell)
    except ValueError:
        raise ValueError(
            f"{place}: {wanted} is {cell!r}; write a number such as 12.5, or leave the cell empty"
        ) from None
