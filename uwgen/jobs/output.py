"""Taking a folder for one job, without harm to anything that is already in it."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from filelock import FileLock, Timeout
from rich.filesize import decimal

from uwgen.dataset import durable
from uwgen.dataset.layout import MANIFEST, PLAN, RECEIPTS, Store
from uwgen.errors import UwgenError
from uwgen.jobs.plan import Plan

_LOCK = ".lock"
_BYTES_PER_PIXEL = 7.5  # of all five arrays, compressed; detailed outdoor scenes reach this
_BYTES_PER_ROW = 2000


@contextmanager
def claim(plan: Plan, store: Store) -> Iterator[None]:
    """Start or resume a dataset, and keep other jobs out of it meanwhile."""
    root = store.root
    _check_contents(plan, store)
    _check_space(store)
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UwgenError(
            f"Another uwgen job is writing {root}. Wait for it, or choose another folder with -o."
        ) from None
    try:
        _check_contents(plan, store)  # another job may have come and gone
        durable.sweep(root)
        if not (root / PLAN).exists():
            durable.write(root / PLAN, json.dumps(plan.settings, indent=2).encode() + b"\n")
        (root / RECEIPTS).mkdir(exist_ok=True)
        yield
    finally:
        lock.release()


def _check_contents(plan: Plan, store: Store) -> None:
    root, remedy = store.root, "choose another folder with -o"
    if not root.exists():
        return
    if not root.is_dir():
        raise UwgenError(f"{root} is a file. To keep it safe, {remedy}.")
    # The manifest repeats the plan, so a dataset that was copied without its plan is still known.
    record = next((root / name for name in (PLAN, MANIFEST) if (root / name).is_file()), None)
    if record is None:
        names = (path.name for path in root.iterdir())
        if any(name != _LOCK and not durable.is_partial(name) for name in names):
            raise UwgenError(f"{root} holds files that are not a dataset. To keep them, {remedy}.")
        return
    try:
        recorded = json.loads(record.read_bytes())
        before = {key: recorded[key] for key in plan.settings}
    except (ValueError, KeyError, TypeError):
        raise UwgenError(f"{record} is damaged or not uwgen's. To keep it, {remedy}.") from None
    if before != plan.settings:
        raise UwgenError(
            f"{root} was made with other settings:\n"
            + "".join(f"  {line}\n" for line in _differences(before, plan.settings))
            + f"Use its settings to resume it, or {remedy}."
        )


def _differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    old, new = dict(_flatten(before)), dict(_flatten(now))
    changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    derived = ("scene_names_sha256", "water_tables", "shard_size")
    lines = [
        f"{key.removeprefix('recipe.')}: {_show(key, old.get(key))} there, "
        f"{_show(key, new.get(key))} now"
        for key in changed
        if not key.startswith(derived)
    ]
    if derived[0] in changed and not lines:
        return ["scenes: as many as now, but others"]
    return lines or changed


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _show(key: str, value: Any) -> str:
    separator = {"recipe.size": "x", "recipe.jerlov": ","}.get(key)
    if separator and isinstance(value, list):
        return separator.join(map(str, value))
    return "none" if value is None else json.dumps(value)


def _check_space(store: Store) -> None:
    written = sum(1 for _ in (store.root / RECEIPTS).glob("*.parquet"))
    left = max(store.samples - written * store.shard_size, 0)
    needed = int(left * (store.width * store.height * _BYTES_PER_PIXEL + _BYTES_PER_ROW))
    free = shutil.disk_usage(next(p for p in (store.root, *store.root.parents) if p.exists())).free
    if needed > free:
        raise UwgenError(
            f"{store.root} needs about {decimal(needed)} for {left:,} samples, and its disk has "
            f"{decimal(free)} free. Free some space, choose another disk with -o, or lower "
            "--variants, --limit or --size."
        )
