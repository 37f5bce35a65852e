"""Tables of data as plain grids, and tables of layout as ordinary blocks."""

from itertools import zip_longest

from turbohtml import Element, Markdown, Text

from webstack_tier1.html.dom import HEADINGS, cells_of, child_elements, drop, make, plain, rows_of
from webstack_tier1.html.entries import ROW_MARK
from webstack_tier1.html.table_notes import note_unfolded

_MAX_SPAN = 100
_MAX_REPEATED_CHARS = 200
_MAX_SHARED_CHARS = 30
_MAX_CELL_CHARS = 1000
_IN_A_CELL = {"pre": "code", "br": "div"} | dict.fromkeys(HEADINGS, "div")
_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")


def unfold_layout_tables(body: Element) -> None:
    """Afterwards, every `<table>` holds data, and none holds another."""
    if not (tables := body.select("table")):
        return
    for table in [table for table in tables if not _holds_data(table)]:
        if (rows := rows_of(table)) and _count_header_rows(rows):
            for row in rows[1:]:
                row.attrs[ROW_MARK] = ""
        note_unfolded(table)
        parts = [table]
        for part in parts:
            is_cell = part.tag in ("td", "th", "caption")
            parts += [] if is_cell else [child for child in child_elements(part) if child.tag in _PARTS]
            part.tag = "div"
    for inner in body.select("table table, table table :is(thead, tbody, tfoot, tr, caption)"):
        inner.tag = "div"
    for cell in body.select("div > :is(td, th)"):
        cell.tag = "span"
        cell.append(Text(" "))
    for rows in map(rows_of, body.select("table")):
        if _count_header_rows(rows) == 1:
            _drop_repeated_headers(rows)


def _holds_data(table: Element) -> bool:
    rows = [cells_of(row) for row in rows_of(table)]
    if table.attr("role") in ("presentation", "none") or max(map(len, rows), default=0) < 2:
        return False
    if len(rows) * max(map(len, rows)) > _MAX_SPAN * sum(map(len, rows)):
        return False  # So ragged that padding would dwarf it.
    # A cell of a Markdown table is one line, which would cost code its shape.
    if any("\n" in pre.text for pre in table.select("pre")):
        return False
    has_header = any(cell.tag == "th" for cells in rows for cell in cells)
    if table.select_one("table"):
        nesting = sum(1 for cells in rows if any(cell.select_one("table") for cell in cells))
        is_brief = all(len(plain(cell)) <= _MAX_REPEATED_CHARS for cells in rows for cell in cells)
        names_columns = len(rows[0]) > 1 and all(cell.tag == "th" for cell in rows[0])
        fits_a_cell = is_brief and not table.select_one("table table th + th")  # Else it has columns too.
        return has_header and (nesting * 4 < len(rows) or (names_columns and fits_a_cell))
    if has_header:
        return not table.select_one("h1, article, [class*=postbody]")
    if len(rows) == 1 and table.select_one("div, p, ul, ol, br, img"):
        return False
    is_brief = all(len(cell.text) < _MAX_CELL_CHARS for cells in rows for cell in cells)
    return is_brief and not table.select_one("h1, h2, form, blockquote")


def square_tables(body: Element, style: Markdown) -> None:
    """Give every row every column, and every cell one line of finished Markdown."""
    for table in body.select("table"):
        if caption := table.select_one("caption"):
            caption.tag = "p"
            table.insert_before(caption)
        rows = rows_of(table)
        header_rows = _count_header_rows(rows)
        by_row = not header_rows and not table.select_one("thead") and _is_labelled_by_row(rows)
        grid = _grid(rows, header_rows, style)
        if header_rows > 1:
            columns = zip_longest(*grid[:header_rows], fillvalue="")
            grid[:header_rows] = [[" ".join(filter(None, dict.fromkeys(column))) for column in columns]]
        filled = {n for line in grid for n, text in enumerate(line) if text}
        grid = [[text for n, text in enumerate(line) if n in filled] for line in grid if any(line)]
        if grid and by_row:
            grid.insert(0, [])
        for line in grid:
            line += [""] * (len(filled) - len(line))
        lines = [Element("tr", children=[make("td", text) for text in line]) for line in grid]
        table.replace_with(Element("table", children=lines))


def _drop_repeated_headers(rows: list[Element]) -> None:
    """On a phone each row becomes a card, so each cell opens with the name of its column."""
    headers = list(map(plain, cells_of(rows[0])))
    for row in rows[1:]:
        repeats = [
            name
            for cell, header in zip(cells_of(row), headers, strict=False)
            if (name := cell.select_one("[class]"))
            and plain(name).rstrip(": ") == header
            and plain(cell).startswith(header)
            and plain(cell) != plain(name)
        ]
        if len(repeats) < 2:
            return
        drop(repeats)


def _count_header_rows(rows: list[Element]) -> int:
    count = next((n for n, row in enumerate(rows) if row.select_one("td")), 0)
    # Under the columns' names, a row with one heading names the first group of rows.
    for number in range(1, count):
        above, row = rows[number - 1], rows[number]
        has_left_head = above.closest("thead") is not None and row.closest("thead") is None
        is_one_name = sum(bool(plain(cell)) for cell in cells_of(row)) == 1 and len(cells_of(above)) > 1
        if has_left_head or (is_one_name and not above.select_one("[rowspan]")):
            return number
    return count


def _is_labelled_by_row(rows: list[Element]) -> bool:
    """Its first row is data like the others, and must not become their header."""
    shapes = [[cell.tag for cell in cells_of(row)] for row in rows[:2]]
    return shapes == [["th", "td"]] * 2


def _grid(rows: list[Element], header_rows: int, style: Markdown) -> list[list[str]]:
    """A cell that spans rows is repeated, so that each row can be read alone. So is a wide upper header."""
    grid: list[list[str]] = []
    carried: dict[int, tuple[int, str]] = {}  # A column, to the last row that it covers and its text.
    for number, row in enumerate(rows):
        if number and row.parent != rows[number - 1].parent:
            carried.clear()  # No cell reaches out of its group of rows.
        line: list[str] = []
        for cell in (*cells_of(row), None):
            while (above := carried.get(len(line))) and above[0] >= number:
                line.append(above[1])
            if cell is None:
                last = max((column for column, (end, _) in carried.items() if end >= number), default=0)
                for column in range(len(line), last + 1):
                    end, text = carried.get(column, (-1, ""))
                    line.append(text if end >= number else "")
                break
            text = _one_line(cell, style)
            again = text if len(text) <= _MAX_REPEATED_CHARS else "〃"
            to_the_end = (cell.attr("rowspan") or "").strip() == "0"
            last_row = len(rows) if to_the_end else number + _span(cell, "rowspan") - 1
            # A short value under several columns holds for each. A row's own name is said once.
            is_shared = number >= header_rows and bool(line) and len(text) <= _MAX_SHARED_CHARS
            for step in range(max(min(_span(cell, "colspan"), _MAX_SPAN - len(line)), 1)):
                if step:
                    text = again = again if number < header_rows - 1 or is_shared else ""
                if len(line) < _MAX_SPAN:
                    carried[len(line)] = (last_row, again)
                line.append(text)
        grid.append(line)
    return grid


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()
    return max(int(value[:5]), 1) if value.isdecimal() else 1


def _one_line(cell: Element, style: Markdown) -> str:
    inside = cell.select("*")
    if not inside:
        return plain(cell)
    for element in inside:
        element.tag = _IN_A_CELL.get(element.tag, element.tag)
    cell.tag = "div"
    return "<br>".join(filter(None, map(str.strip, cell.to_markdown(style).splitlines())))
