"""Writing an export, which appears whole or not at all."""

import csv
import json
import shutil
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from uwgen.errors import UwgenError
from uwgen.export.formats import FORMATS, Format
from uwgen.export.items import Item, Items

_DESCRIBED = ("kind", "digest", "width", "height", "scale_factor", "recipe")


def choose_items(
    dataset: Path, name: str, split: str | None, arrays: Sequence[str] | None
) -> Items:
    needed = FORMATS[name].arrays
    if needed and arrays:
        raise UwgenError(
            f"--format {name} always holds {' and '.join(needed)}. Leave out --arrays."
        )
    return Items(dataset, split, needed or arrays)


def export(
    items: Items, output: Path, name: str, threads: int, advance: Callable[[int], None]
) -> int:
    """Return the number of samples that were written."""
    written = 0
    with (
        _new_folder(output) as root,
        (root / "samples.csv").open("w", encoding="utf-8", newline="") as file,
    ):
        layout, table = FORMATS[name](root), csv.writer(file)
        for item, files in _encoded(items, layout, threads):
            if files:
                layout.write(item, files)
                if not written:
                    table.writerow(["name", *item.row])
                table.writerow([item.name, *map(_cell, item.row.values())])
                written += 1
            advance(1)
        layout.close()
        if not written:
            raise UwgenError(f"The dataset has no pairs, which --format {name} needs. Use ab.")
        about = {key: value for key, value in items.manifest.items() if key in _DESCRIBED}
        (root / "export.json").write_text(json.dumps({"format": name, **about}, indent=2) + "\n")
    return written


def _encoded(items: Items, layout: Format, threads: int) -> Iterator[tuple[Item, dict[str, bytes]]]:
    """In order, and only a few ahead of the writer."""
    ahead: deque[tuple[Item, Future[dict[str, bytes]]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            ahead.append((item, pool.submit(layout.files, item)))
            if len(ahead) > 2 * threads:
                done, future = ahead.popleft()
                yield done, future.result()
        yield from ((done, future.result()) for done, future in ahead)


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    path = path.resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UwgenError(f"{path} is not an empty folder. To keep it, choose another with -o.")
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    partial.mkdir(parents=True)
    try:
        yield partial
        if path.exists():  # it may be someone's working folder, so it is filled and not replaced
            for child in partial.iterdir():
                shutil.move(child, path)
        else:
            partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
