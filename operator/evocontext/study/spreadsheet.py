"""A CSV file as people and spreadsheets save it: its separator, its header and its way of writing numbers."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from evocontext.api.errors import closest
from evocontext.study.sources import Unreadable

_SEPARATORS = ",;\t|"
_MAX_LINES_ABOVE_HEADER = 20
# As MLflow and Optuna export their columns.
_PREFIX = re.compile("^(params|metrics)[._]")
_EITHER_WAY = re.compile("[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPACES_IN_NUMBER = re.compile(r"(?<=[0-9])[\s'\u2019](?=[0-9]{3}(?![0-9]))")
_NUMBER = {
    decimal: re.compile(
        f"[-+]?(([0-9]+|[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+)([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"
    )
    for decimal, group in (".,", ",.")
}


class Table(NamedTuple):
    separator: str
    rows: list[tuple[int, dict[str, str]]]
    """Each row's line, and its cells in those of the wanted columns that the file has."""


def read_table(text: str, required: str, optional: Collection[str]) -> Table:
    """The header is the first line that names the `required` column. Raises Unreadable."""
    separator, header_line, header = _find_header(text, required, optional)
    places = {name: place for name in (required, *optional) if (place := _place(name, header)) is not None}
    rows = []
    for line, cells in _records(text, separator, strict=True):
        # Files that were joined repeat their header.
        if line <= header_line or list(filter(None, cells)) == list(filter(None, header)):
            continue
        if any(cells[len(header) :]):
            raise Unreadable(
                f"line {line} has {len(cells)} cells, and the header {len(header)}; "
                f"put quotes around values that hold {separator!r}"
            )
        rows.append((line, {name: cells[place] if place < len(cells) else "" for name, place in places.items()}))
    return Table(separator, rows)


def _records(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(trimmed := [cell.strip() for cell in cells]):
                yield line, trimmed
            line = reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(f"line {line} is not CSV ({error}); check its quotes") from None


def _find_header(text: str, required: str, optional: Collection[str]) -> tuple[str, int, list[str]]:
    top = "".join(islice(io.StringIO(text, newline=""), _MAX_LINES_ABOVE_HEADER + 1))
    lines = [(separator, *record) for separator in _SEPARATORS for record in _records(top, separator, strict=False)]
    # A title may be the metric's name alone, so the line that names the most columns wins.
    if candidates := [line for line in lines if _matches(required, line[2])]:
        return max(candidates, key=lambda line: sum(bool(_matches(name, line[2])) for name in optional))
    near = closest(required, (cell for _, _, cells in lines for cell in cells))
    fix = f"rename {near!r}, if that is it" if near else "start with a header that names it and the parameters"
    raise Unreadable(f"no column is named {required}; {fix}")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


def _matches(name: str, header: list[str]) -> list[int]:
    return (
        [place for place, cell in enumerate(header) if cell == name]
        or [place for place, cell in enumerate(header) if _plain(cell) == _plain(name)]
        or [place for place, cell in enumerate(header) if _plain(_PREFIX.sub("", cell.casefold())) == _plain(name)]
    )


def _place(name: str, header: list[str]) -> int | None:
    if len(places := _matches(name, header)) > 1:
        raise Unreadable(f"columns {places[0] + 1} and {places[1] + 1} are both named {name}; remove or rename one")
    return places[0] if places else None


class Numerals:
    """Reads a file's numbers. Whether 1,234 is a thousand and more is told by the way its others are written."""

    def __init__(self, cells: Iterable[str], separator: str) -> None:
        marks = {next(iter(found)) for cell in cells if len(found := self._readings(cell)) == 1}
        self._decimal_mark = marks.pop() if len(marks) == 1 else "." if not marks and separator == "," else None

    def read(self, cell: str) -> float | None:
        """None for what is no number. Raises Unreadable for one that could be either of two."""
        if cell.endswith("%") and self._readings(cell[:-1].strip()):
            raise Unreadable(f"{cell!r} is a percentage; write a plain number, on the trainer's scale")
        if _EITHER_WAY.fullmatch(cell) and self._decimal_mark is None:
            either = f"{cell.replace(',', '.')} or {re.sub('[.,]', '', cell)}"
            raise Unreadable(f"{cell!r} could be {either}; save the file with decimal points, and commas between cells")
        readings = self._readings(cell)
        return readings.get(self._decimal_mark or ".", next(iter(readings.values()), None))

    @staticmethod
    def _readings(cell: str) -> dict[str, float]:
        """Its value under each decimal mark that it could have been written with."""
        text = _SPACES_IN_NUMBER.sub("", cell).replace("\u2212", "-")
        return {
            mark: float(text.replace("," if mark == "." else ".", "").replace(mark, "."))
            for mark, pattern in _NUMBER.items()
            if pattern.fullmatch(text)
        }
