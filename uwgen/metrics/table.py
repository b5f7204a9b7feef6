"""Scores as a table."""

from collections.abc import Mapping

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Scores = Mapping[str, Mapping[str, float]]
"""By row, then by metric."""

_COLUMNS = {
    "mse": ("MSE", 1),
    "psnr": ("PSNR", 2),
    "ssim": ("SSIM", 3),
    **{name: (name, 3) for name in ("delta1", "delta2", "delta3", "rel", "rms", "log10")},
    "uiqm": ("UIQM", 2),
    "uciqe": ("UCIQE", 3),
    "fid": ("FID", 1),
    "milliseconds": ("ms", 1),
}


def cells(scores: Scores) -> list[list[str]]:
    """A row of headings, then a row for each of `scores`.

    >>> cells({"input": {"psnr": 20.0}, "stretch": {"psnr": 21.256, "milliseconds": 2}})
    [['', 'PSNR', 'ms'], ['input', '20.00', '-'], ['stretch', '21.26', '2.0']]
    """
    shown = {k: form for k, form in _COLUMNS.items() if any(k in row for row in scores.values())}
    return [["", *(title for title, _ in shown.values())]] + [
        [name, *(f"{row[k]:.{digits}f}" if k in row else "-" for k, (_, digits) in shown.items())]
        for name, row in scores.items()
    ]


def text(scores: Scores) -> str:
    """A Markdown table, which also reads well in a terminal."""
    headings, *rows = cells(scores)
    table = Table(*headings, box=box.MARKDOWN)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=10_000, color_system=None)
    with console.capture() as captured:
        console.print(table)
    return captured.get().strip()
