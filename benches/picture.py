"""Draws docs/shell.svg from the real shell's screen: python benches/picture.py"""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from pyte.screens import Char, Screen
from support import ROOT
from terminal import shell

PICTURE = ROOT / "docs" / "shell.svg"
SAID = ["set a timer", "ten minutes", "play hello by adelle", "who is not critically hurt?"]
TYPED = "put on the polar express"

COLUMNS, ROWS = 108, 30
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
BACKGROUND, FOREGROUND = "#16181d", "#d8dee9"
# pyte names the colours of the 256-colour palette by xterm's values.
PALETTE = {"cd0000": "#f07178", "00cd00": "#98c379", "cd00cd": "#c792ea", "00cdcd": "#56c7d6", "5c5cff": "#73a9ff"}
# Boxes and bars are drawn as shapes, so that they join up in any font. Each line goes from the cell's middle.
LINES = {"─": "lr", "│": "ud", "╭": "rd", "╮": "ld", "╰": "ur", "╯": "ul", "├": "udr", "└": "ur"}
STROKES = {
    "l": f"h-{CELL_WIDTH / 2}",
    "r": f"h{CELL_WIDTH / 2}",
    "u": f"v-{CELL_HEIGHT / 2}",
    "d": f"v{CELL_HEIGHT / 2}",
}
BARS = {"█": 1.0, "▌": 0.5}
WORD = re.compile(f"[^ {''.join([*LINES, *BARS])}]+")


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}" shape-rendering="crispEdges"/>'


def run(style: Char, text: str, x: int, y: int) -> Iterator[str]:
    """The shapes of cells that share a style."""
    colour = PALETTE.get(style.fg, FOREGROUND)
    if style.reverse:
        yield rectangle(x, y, CELL_WIDTH * len(text), CELL_HEIGHT, colour)
        colour = BACKGROUND
    if style.underscore:
        yield rectangle(x, y + CELL_HEIGHT - 2, CELL_WIDTH * len(text), 1, colour)
    opacity = ' opacity=".55"' if style.italics else ""
    cells = [(x + CELL_WIDTH * at, letter) for at, letter in enumerate(text) if letter != " "]
    yield from (rectangle(at, y + 4, CELL_WIDTH * BARS[c], CELL_HEIGHT - 8, colour) for at, c in cells if c in BARS)
    middles = [(f"M{at + CELL_WIDTH / 2} {y + CELL_HEIGHT / 2}", LINES[c]) for at, c in cells if c in LINES]
    if path := "".join(middle + STROKES[way] for middle, ways in middles for way in ways):
        yield f'<path d="{path}" stroke="{colour}"{opacity}/>'
    weight = ' font-weight="bold"' if style.bold else ""
    for word in WORD.finditer(text):
        place = f'x="{x + CELL_WIDTH * word.start()}" y="{y + 14}" textLength="{CELL_WIDTH * len(word[0])}"'
        yield f'<text {place} fill="{colour}"{weight}{opacity}>{escape(word[0])}</text>'


def svg(screen: Screen) -> Iterator[str]:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    font = 'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="15"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" {font}>'
    yield f"<title>The sayso shell, explaining “{TYPED}”</title>"
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>'
    for row in range(ROWS):
        x = MARGIN
        cells = (screen.buffer[row][column] for column in range(COLUMNS))
        for style, group in groupby(cells, key=lambda cell: cell._replace(data="")):
            text = "".join(cell.data for cell in group)
            yield from run(style, text, x, MARGIN + row * CELL_HEIGHT)
            x += CELL_WIDTH * len(text)
    cursor = screen.cursor
    yield rectangle(MARGIN + cursor.x * CELL_WIDTH, MARGIN + cursor.y * CELL_HEIGHT, 2, CELL_HEIGHT, FOREGROUND)
    yield "</svg>\n"


def main() -> None:
    with shell([], COLUMNS, ROWS) as terminal:
        terminal.press("".join(f"{sentence}\r" for sentence in SAID))
        for letter in TYPED:
            terminal.settle(0.1)
            terminal.press(letter)
        terminal.settle(0.5)
        PICTURE.write_text("\n".join(svg(terminal.screen)))


if __name__ == "__main__":
    main()
