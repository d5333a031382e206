"""The part of a sheet that one screen shows. A browser is slow with a whole sheet, so it gets some rows at a time."""

from dataclasses import dataclass

from nmareport.errors import Question
from nmareport.reading.overview import Grid, GridColumn

_MOST_CELLS = 4_000
_MOST_ROWS, _FEWEST_ROWS = 100, 10
_ROWS_AROUND_A_MARK = 2
_COLUMNS_BESIDE_A_QUESTION = 6


@dataclass(frozen=True)
class Excerpt:
    grid: Grid
    numbers: list[int]  # of the rows that are shown
    marks: frozenset[tuple[int | None, int | None]] = frozenset()  # rows and columns; None is the whole of the other
    earlier: int | None = None  # the first rows of the screens before and after this one
    later: int | None = None

    @property
    def column_numbers(self) -> list[int]:
        """Beside a question there is little room, so a wide sheet shows its marked columns and some that have roles."""
        width = max([*(len(self.grid.rows[row]) for row in self.numbers), *self.columns, 0])
        marked = {column for _, column in self.marks if column}
        if not marked or width <= _COLUMNS_BESIDE_A_QUESTION:
            return list(range(1, width + 1))
        used = [number for number, column in self.columns.items() if column.role and number not in marked]
        return sorted({*marked, *(used or [1])[: max(_COLUMNS_BESIDE_A_QUESTION - len(marked), 1)]})

    @property
    def columns(self) -> dict[int, GridColumn]:
        return {column.number: column for column in self.grid.columns}

    def is_marked(self, row: int, column: int) -> bool:
        return not self.marks.isdisjoint({(row, column), (row, None), (None, column)})


def rows_from(grid: Grid, first: int) -> Excerpt:
    """Show the header, and the rows from the one numbered `first`."""
    body, size = [row for row in grid.rows if row not in grid.header_rows], _rows_on_a_screen(grid)
    start = next((index for index, row in enumerate(body) if row >= first), 0)
    earlier = body[max(start - size, 0)] if start else None
    later = body[start + size] if start + size < len(body) else None
    return Excerpt(grid, _with_header(grid, body[start : start + size]), earlier=earlier, later=later)


def around(grid: Grid, question: Question) -> Excerpt:
    """Show the header, and the marked rows among their neighbours. If only columns are marked, show the first rows."""
    marks = frozenset((cell.row, cell.column) for cell in question.cells if cell.sheet == grid.sheet)
    marked = {row for row, _ in marks if row and row not in grid.header_rows}
    reach = range(-_ROWS_AROUND_A_MARK, _ROWS_AROUND_A_MARK + 1)
    near = {row + step for row in marked for step in reach} or grid.rows.keys()
    shown = [row for row in grid.rows if row in near][: _rows_on_a_screen(grid)]
    return Excerpt(grid, _with_header(grid, shown), marks)


def column_letters(number: int) -> str:
    """Name a column as a spreadsheet does: A to Z, and then AA."""
    higher, last = divmod(number - 1, 26)
    return (column_letters(higher) if higher else "") + chr(ord("A") + last)


def _rows_on_a_screen(grid: Grid) -> int:
    width = max(map(len, grid.rows.values()), default=0)
    return max(_FEWEST_ROWS, min(_MOST_ROWS, _MOST_CELLS // max(width, 1)))


def _with_header(grid: Grid, rows: list[int]) -> list[int]:
    return sorted({*rows, *grid.header_rows} & grid.rows.keys())
