"""Which of a file's columns are which of ours."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from graphfnd.errors import InputError
from graphfnd.ingest.limits import MAX_COLUMNS
from graphfnd.ingest.request import Options

LINE = "#line"
ROWS_PER_FRAME = 100_000
ROWS_ABOVE_HEADER = 50


def plain_name(name: object) -> str:
    """`News ID`, `news-id` and `newsId` are all `newsid`."""
    return re.sub(r"[\W_]+", "", str(name or "")).casefold()


@dataclass(frozen=True, eq=False)
class Shape:
    """A kind of table."""

    columns: Sequence[str]
    needs: Sequence[Sequence[str]]  # one column of each group
    aliases: Mapping[str, str] = field(default_factory=dict)  # other usual names → ours
    borrowing: Sequence[str] = ()  # a column that is mapped to one of these keeps its own meaning too

    def places(self, header: Sequence[object], options: Options) -> dict[str, list[int]]:
        """Where each of our columns is. A number in a mapping is a position, unless a column is called so."""
        names, mapped = [plain_name(cell) for cell in header], {}
        for ours, theirs in options.columns.items():
            if ours in self.columns and theirs:
                found = [place for place, name in enumerate(names) if name == plain_name(theirs)]
                mapped[ours] = found or (
                    [int(theirs) - 1] if theirs.isdecimal() and 0 < int(theirs) <= len(names) else []
                )
        taken = {place for ours, places in mapped.items() if ours not in self.borrowing for place in places}
        usual: dict[str, list[int]] = {}
        for theirs, ours in (*((name, name) for name in self.columns), *self.aliases.items()):
            if ours not in options.columns and not usual.get(ours):
                usual[ours] = [
                    place for place, name in enumerate(names) if name == plain_name(theirs) and place not in taken
                ]
        return {ours: places for ours, places in (usual | mapped).items() if places}

    def lacking(self, header: Sequence[object], options: Options) -> str | None:
        found = self.places(header, options)
        return next((group[0] for group in self.needs if not set(group) & set(found)), None)


@dataclass(frozen=True)
class Wanted:
    """The kinds that a table may be, the likeliest last, and how to tell them apart by a header."""

    shapes: Sequence[Shape]
    choose: Callable[[Sequence[object], Options, Path], Shape] | None = None


@dataclass
class Header:
    """A file's format finds the header row, and then asks here where the columns are."""

    path: Path
    wanted: Wanted
    options: Options
    shape: Shape = field(init=False)
    theirs: dict[str, str] = field(default_factory=dict)  # the file's name for each of our columns that it has
    ignored: list[str] = field(default_factory=list)
    sheet: str = ""  # of a workbook

    @property
    def shapes(self) -> Sequence[Shape]:
        return self.wanted.shapes

    def fit(self, cells: Sequence[object]) -> int:
        """How many of the cells are names that some shape knows, if the row could be its header."""
        fitting = (shape.places(cells, self.options) for shape in self.shapes if not shape.lacking(cells, self.options))
        return max(
            (sum(self._is_named(ours, cells[at[0]]) for ours, at in places.items()) for places in fitting), default=0
        )

    def settle(self, cells: Sequence[object]) -> dict[str, int]:
        """Take this row as the header. Returns the position of each of our columns."""
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"{self.path} has over {MAX_COLUMNS:,} columns. Remove those not needed.")
        if not self.fit(cells):
            raise self.missing(cells)
        choose = self.wanted.choose
        self.shape = choose(cells, self.options, self.path) if choose else self.shapes[-1]
        if self.shape.lacking(cells, self.options):
            raise self.missing(cells)
        return self.locate(cells)

    def locate(self, cells: Sequence[object]) -> dict[str, int]:
        places = self.shape.places(cells, self.options)
        for ours in (ours for ours in places if len(places[ours]) > 1):
            raise InputError(f"{self.path} has two columns called {ours}. Rename or remove one.")
        self.theirs |= {ours: str(cells[at[0]]) for ours, at in places.items()}
        others = (str(cell) for place, cell in enumerate(cells) if plain_name(cell) and [place] not in places.values())
        self.ignored = list(dict.fromkeys([*self.ignored, *others]))
        return {ours: at[0] for ours, at in places.items()}

    def missing(self, seen: Sequence[object], may_lack_header: bool = True) -> InputError:
        """`seen` is the row most like a header."""
        shape = max(reversed(self.shapes), key=lambda shape: len(shape.places(seen, self.options)))
        lacking = shape.lacking(seen, self.options) or shape.needs[0][0]
        if not (listed := ", ".join(str(cell)[:30] for cell in seen[:12] if cell)):
            return InputError(
                f"{self.path} is empty. It needs a header with {', '.join(group[0] for group in shape.needs)}."
            )
        advice = f"--column {lacking}={'NAME' if self.options.header else 'NUMBER'}"
        by_position = f"--no-header and count columns from 1, as in --column {lacking}=2"
        return InputError(
            f"{self.path} has no column called {self.options.columns.get(lacking, lacking)} (it begins {listed!r}). "
            + (
                f"If those are names, add {advice}. If they are data, add {by_position}."
                if may_lack_header and self.options.header
                else f"Add {advice}."
            )
        )

    def _is_named(self, ours: str, cell: object) -> bool:
        return plain_name(self.options.columns.get(ours, cell)) == plain_name(cell)


def numbered(width: int) -> list[str]:
    """The header of a file that has none."""
    return [str(number) for number in range(1, width + 1)]
