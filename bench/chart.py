"""Draws ratios of times as bars on a logarithmic axis, in SVG."""

import math
from html import escape

TICKS = [2.0 ** power for power in range(-6, 5)]
COLOURS = ["#2b6cb0", "#dd8b20"]
LEFT, TOP, OCTAVE, BAR, ROW = 150, 50, 60, 8, 24


def position(ratio: float) -> float:
    return LEFT + OCTAVE * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0])


def text(x: float, y: float, words: str, anchor: str, colour: str = "black") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def draw(series: list[str], rows: dict[str, list[float | None]]) -> str:
    """Each row has a ratio for each of the two series. Bars start at 1."""
    width, height = position(TICKS[-1]) + 30, TOP + ROW * len(rows) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" width="{width:.0f}" '
             'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 16, "Time over the faster peer's; left is faster", "start")]
    parts += [text(position(2) + 80 * index, 16, name, "start", COLOURS[index]) for index, name in enumerate(series)]
    for tick in TICKS:
        parts.append(text(position(tick), TOP - 10, f"1/{1 / tick:.0f}" if tick < 1 else f"{tick:.0f}", "middle"))
        parts.append(f'<path d="M{position(tick):.0f} {TOP - 5}V{height - 5}" stroke="#ccc"/>')
    for number, (label, ratios) in enumerate(rows.items()):
        top = TOP + ROW * number
        parts.append(text(LEFT - 10, top + BAR + 4, label, "end"))
        parts += [f'<path d="M{position(1):.0f} {top + BAR * index + BAR // 2}H{position(ratio):.0f}" '
                  f'stroke="{COLOURS[index]}" stroke-width="{BAR}"/>' for index, ratio in enumerate(ratios) if ratio]
    return "\n".join([*parts, "</svg>", ""])
