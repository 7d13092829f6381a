"""Plots accuracy against speed."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import IO, Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from fastparse.benchmark.contestants import GUIDES
from fastparse.benchmark.runs import Row

# The colour-blind can tell these apart too.
_COLOURS = {
    "linear": "#0072b2",
    "neural": "#d55e00",
    "BiLSTM": "#b0508a",
    "transformer": "#6a3d9a",
    "mixed": "#008060",
}
_GREY = "#666666"
_MARKERS = {"transition": "o", "graph": "s", "vote": "D", "phrase": "^", "pcfg": "v"}
_TICKS = [(6, (1, 1.5, 2, 3, 4, 5, 7)), (20, (1, 2, 3, 5)), (300, (1, 2, 5)), (math.inf, (1, 3))]
# The places to try for a name, in points from its mark.
_PLACES = [(x, y) for y in (0, 9, -9, 18, -18, 27, -27) for x in (7, -7)]


def draw(
    rows: Sequence[Row], subject: str, stream: IO[bytes], levels: Mapping[str, float] | None = None
) -> None:
    """Write the plot to a stream as PNG, with a mark for each row.

    `subject` ends the title. It names the test set, and says whether the parsers had gold tags or raw text.
    `levels` has the scores of parsers that were not timed, by their names. Each becomes a line.
    """
    figure, goal = Figure(figsize=(9, 5.5), dpi=110, layout="constrained"), _goal(rows[0])
    axes = figure.add_subplot(
        xscale="log",
        xlabel="Words per second, on a logarithmic scale: one thread, file to file",
        ylabel=f"{goal}, with its 95% interval",
    )
    axes.set_title(f"Accuracy against speed on {subject}", parse_math=False)
    for row in rows:
        colour = _COLOURS[row["scores"]]
        axes.plot([row["words_per_second"]] * 2, row[f"{goal}_interval"], "_-", color=colour, alpha=0.4, lw=1)
    for scores, family in dict.fromkeys((row["scores"], row["family"]) for row in rows):
        alike = [_point(row) for row in rows if (row["scores"], row["family"]) == (scores, family)]
        label = f"{family}, {GUIDES[scores]}"
        speeds, accuracies = zip(*alike, strict=True)
        axes.scatter(speeds, accuracies, c=_COLOURS[scores], marker=_MARKERS[family], label=label, zorder=3)
    for name, score in (levels or {}).items():
        axes.axhline(score, color=_GREY, ls="--", lw=1)
        axes.text(0.01, score, name, transform=axes.get_yaxis_transform(), va="bottom", size=9, color=_GREY)
    slowest, fastest = (each(row["words_per_second"] for row in rows) for each in (min, max))
    margin = max((fastest / slowest) ** 0.14, 1.5)
    axes.set_xlim(slowest / margin, fastest * margin)
    axes.xaxis.set(major_locator=LogLocator(subs=_ticks(*axes.get_xlim())), minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.draw_without_rendering()
    _name_points(axes, rows)
    figure.savefig(stream, format="png", metadata={"Software": None})


def _ticks(low: float, high: float) -> tuple[float, ...]:
    """Return where each power of ten gets its ticks, so that a narrow range of speeds has several too."""
    return next(ticks for ratio, ticks in _TICKS if high / low < ratio)


def _goal(row: Row) -> str:
    return "LAS" if "LAS" in row else "F1"


def _point(row: Row) -> tuple[float, float]:
    return row["words_per_second"], row[_goal(row)]


def _name_points(axes: Any, rows: Sequence[Row]) -> None:
    """Label each mark, at the first place that is nearest to it and covers no mark and no other name."""
    marks, taken = axes.transData.transform([_point(row) for row in rows]), list[Any]()
    for own, row in enumerate(rows):
        name = axes.annotate(row["name"], _point(row), (0, 0), textcoords="offset points", parse_math=False)
        name.set(va="center", size=9, color=_COLOURS[row["scores"]], in_layout=False)
        # Where marks crowd, any free place is better than one on top of another name.
        for must_be_nearest, place in itertools.product((True, False), _PLACES):
            name.set(position=place, ha="left" if place[0] > 0 else "right")
            box = name.get_window_extent()
            start = box.x0 if place[0] > 0 else box.x1, (box.y0 + box.y1) / 2
            is_nearest = ((marks - start) ** 2).sum(axis=1).argmin() == own
            covers = box.padded(2).count_overlaps(taken) or box.padded(5).count_contains(marks)
            if (is_nearest or not must_be_nearest) and not covers and box.x1 < axes.bbox.x1:
                break
        taken.append(box)
