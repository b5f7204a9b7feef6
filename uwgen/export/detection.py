"""The layouts of detectors: underwater images with their objects, for YOLO and COCO."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from uwgen.dataset.reader import SPLITS
from uwgen.export.formats import Format
from uwgen.export.items import Item
from uwgen.labels import shapes
from uwgen.labels.carried import Record, box_of, polygons_of
from uwgen.labels.visibility import FAINT
from uwgen.sheet import encode


class Detection(Format):
    """Samples of scenes that nobody labelled are left out, as they are not known to be empty."""

    arrays = ("ground_truth",)
    lacking = "labels"

    def __init__(
        self, root: Path, manifest: Mapping[str, Any], least: float, seen: Mapping[int, str]
    ) -> None:
        """Objects of a visibility below `least` are left out. `seen` are the objects' classes."""
        super().__init__(root, manifest)
        self.scheme, self._least = manifest["labels"], least
        named = {int(number): name for number, name in self.scheme["classes"].items()}
        self.classes = dict(sorted({**seen, **named}.items()))
        self.size = manifest["width"], manifest["height"]
        self._kept = self._faint = self._hidden = 0

    def files(self, item: Item) -> dict[str, bytes]:
        if (objects := item.objects) is None:
            return {}
        images, name = item.images(), f"{item.split}/{item.name}.png"
        files = {f"images/{name}": encode(images["ground_truth"])}
        if "mask" in images:
            for each in objects:
                runs = each["runs"] if each["visibility"] < self._least else None
                if bitmap := runs and shapes.from_runs(runs, self.size[1]):
                    images["mask"][bitmap.box.cells][bitmap.pixels] = 0
            files[f"masks/{name}"] = encode(images["mask"])
        return files

    def write(self, item: Item, files: dict[str, bytes]) -> None:
        objects = item.objects or []
        visible = [each for each in objects if each["visibility"] >= self._least]
        self._kept += len(visible)
        self._hidden += len(objects) - len(visible)
        self._faint += sum(each["visibility"] < FAINT for each in visible)
        super().write(item, files | self.labels(item, visible))

    def labels(self, item: Item, objects: list[Record]) -> dict[str, bytes]:
        """Take note of an item's objects, and give any files of its own."""
        raise NotImplementedError

    def close(self) -> list[str]:
        notes = [f"Objects: {self._kept:,}."]
        if self._least:
            notes.append(f"Left out, with a visibility below {self._least:g}: {self._hidden:,}.")
        if self._faint:
            notes.append(
                f"Hard to see: {self._faint:,}, which --min-visibility {FAINT} would leave out."
            )
        return notes


class Yolo(Detection):
    """Ultralytics' layout. Classes keep YOLO's own numbers, and others are counted from 0."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if self.scheme["format"] == "yolo":
            count = max(self.classes, default=0) + 1
            self.classes = {n: self.classes.get(n, str(n)) for n in range(count)}
        self._numbers = {kind: n for n, kind in enumerate(self.classes)}
        self._splits: set[str] = set()
        self._crowds = 0

    def labels(self, item: Item, objects: list[Record]) -> dict[str, bytes]:
        self._splits.add(item.split)
        lines = []
        for each in objects:
            if not each["crowd"]:
                shares = (self.points(each) / self.size).clip(0, 1).ravel()
                lines.append(f"{self._numbers[each['class_id']]} ")
                lines.append(" ".join(f"{share:.6f}" for share in shares) + "\n")
            self._crowds += each["crowd"]
        return {f"labels/{item.split}/{item.name}.txt": "".join(lines).encode()}

    def points(self, found: Record) -> shapes.Points:
        corners = np.reshape(box_of(found), (2, 2))
        return np.array([corners.mean(axis=0), corners[1] - corners[0]])

    def close(self) -> list[str]:
        notes = super().close()
        folders = {split: f"images/{split}" for split in SPLITS if split in self._splits}
        for needed in ("train", "val") if folders else ():
            if needed not in folders:  # Ultralytics refuses a dataset without both
                folders[needed] = next(iter(folders.values()))
                notes.append(f"There is no {needed} split, so data.yaml gives {folders[needed]}.")
        names = dict(enumerate(self.classes.values()))
        text = yaml.safe_dump({**folders, "names": names}, sort_keys=False, allow_unicode=True)
        (self.root / "data.yaml").write_text(text, encoding="utf-8")
        if self._crowds:
            notes.append(f"Crowds, which YOLO cannot mark, are left out: {self._crowds:,}.")
        return notes


class YoloSegments(Yolo):
    """A polygon for each object. That of a plain box is its rectangle."""

    def points(self, found: Record) -> shapes.Points:
        return shapes.joined(polygons_of(found, self.size[1]) or [box_of(found).corners])


class Coco(Detection):
    """A file for each split. YOLO's classes are counted from 1, as many tools keep 0 for none."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._shift = self.scheme["format"] == "yolo"
        self._images: dict[str, list[dict[str, Any]]] = {}
        self._annotated: set[str] = set()
        self._count = 0

    def labels(self, item: Item, objects: list[Record]) -> dict[str, bytes]:
        if item.split not in self._images:
            self._append(item.split, '{"annotations": [')
        width, height = self.size
        image = {"id": item.row["sample"], "file_name": f"{item.name}.png"}
        self._images.setdefault(item.split, []).append(image | {"width": width, "height": height})
        if objects:
            lines = ",\n".join(json.dumps(self._annotation(each)) for each in objects)
            self._append(item.split, "," * (item.split in self._annotated) + f"\n{lines}")
            self._annotated.add(item.split)
        return {}

    def close(self) -> list[str]:
        rest = {
            "categories": [{"id": k + self._shift, "name": v} for k, v in self.classes.items()],
            "info": {"description": f"uwgen dataset {self.manifest['digest']}"},
            "licenses": [],
        }
        for split, images in self._images.items():
            self._append(split, "\n], " + json.dumps({"images": images, **rest})[1:] + "\n")
        return super().close()

    def _annotation(self, found: Record) -> dict[str, Any]:
        self._count += 1
        runs = found["runs"] and {"size": self.size[::-1], "counts": found["runs"]}
        return {
            "id": self._count,
            "image_id": found["sample"],
            "category_id": found["class_id"] + self._shift,
            "bbox": [found[key] for key in ("x", "y", "width", "height")],
            "area": found["area"],
            "iscrowd": int(found["crowd"]),
            "segmentation": runs or found["polygons"] or [],
            "visibility": found["visibility"],
        }

    def _append(self, split: str, text: str) -> None:
        """Annotations go to the file as they come, since they may not fit in memory."""
        (self.root / "annotations").mkdir(exist_ok=True)
        with (self.root / f"annotations/instances_{split}.json").open("a") as file:
            file.write(text)
