"""Finding a release's scenes in the user's own sources, and proving that the files are the same."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from uwgen.dataset import manifests
from uwgen.errors import UwgenError
from uwgen.jobs.ingest import Ingest
from uwgen.jobs.shard import source_hashes
from uwgen.locations import Location
from uwgen.releases.folder import Release
from uwgen.source_settings import SourceSettings
from uwgen.sources import images
from uwgen.sources.recognition import TITLES, survey
from uwgen.sources.scene import Blob, Capture, Entry, Size
from uwgen.threads import in_order

_MOST_NAMED = 100
_THREADS = 8
_DIFFERS = "{} is not the file that the release was made from."


def scenes(release: Release, sources: Sequence[Location], distances: Path | None) -> list[Entry]:
    """Of a rendered release, in its order."""
    _check_given(release, sources)
    labelled = release.stores[""].labelled
    given = release.manifest["recipe"]["source"]
    settings = SourceSettings(**given, distances=distances, labels=None if labelled else False)
    found = survey(sources, settings, _without_estimating).entries
    columns = ["scene", "split", "depth_origin", "source_colour_sha256", "source_depth_sha256"]
    columns += ["source_labels_sha256"] * labelled
    recorded = {row["scene"]: row for row in manifests.rows(release.folder, columns)}
    scheme = found[0].labels and found[0].labels.scheme.to_json()
    if scheme != release.manifest.get("labels"):
        raise UwgenError(
            f"{release.folder} was made with labels, and the source has none, or those of other "
            "classes or another kind. Give the maker's with another --source."
        )

    def differences(entry: Entry) -> Iterable[str]:
        row, hashes = recorded[entry.scene], source_hashes(entry, entry.read())
        if hashes["source_colour_sha256"] != row["source_colour_sha256"]:
            yield _DIFFERS.format(entry.files[0])
        if entry.labels and hashes["source_labels_sha256"] != row["source_labels_sha256"]:
            files = " or ".join(map(str, entry.labels.files))
            yield _DIFFERS.format(files) if files else f"The labels of {entry.scene} are missing."
        if hashes["source_depth_sha256"] != row["source_depth_sha256"]:
            if row["depth_origin"] == "assumed":
                yield f"{entry.files[0]} had another distance. Give the maker's --distances."
            elif row["depth_origin"] != "estimated":
                yield _DIFFERS.format(" or ".join(map(str, entry.files[1:])))

    return _matched(release, found, recorded, differences)


def photographs(release: Release, sources: Sequence[Location]) -> Ingest:
    _check_given(release, sources)
    found, recorded = Ingest.make(sources), dict[str, dict[str, Any]]()
    for row in manifests.rows(release.folder, ["scene", "split", "role", "source_sha256"]):
        roles = recorded.setdefault(row["scene"], {"split": row["split"], "roles": {}})["roles"]
        roles[row["role"]] = row["source_sha256"]
    pictures = {
        scene: [one for one in found.pictures.get(scene, ()) if one.role in row["roles"]]
        for scene, row in recorded.items()
    }

    def differences(entry: Entry) -> Iterable[str]:
        files = {role: file for role, _, file in pictures[entry.scene]}
        for role, sha256 in recorded[entry.scene]["roles"].items():
            if role not in files:
                yield entry.problem or f"The {role} photograph of {entry.scene} is missing."
            elif Blob(files[role], files[role].read()).sha256() != sha256:
                yield _DIFFERS.format(files[role])

    entries = _matched(release, found.entries, recorded, differences)
    return replace(found, entries=[e._replace(problem=None) for e in entries], pictures=pictures)


def _check_given(release: Release, sources: Sequence[Location]) -> None:
    labels = set(release.manifest["scenes"])
    if labels == {"seabed"} and sources:
        raise UwgenError(f"{release.folder} is of the built-in scenes. Leave out --source.")
    if labels != {"seabed"} and not sources:
        titles = " and ".join(TITLES.get(label, label) for label in sorted(labels))
        raise UwgenError(f"{release.folder} is of {titles} scenes. Give your copy with --source.")


def _matched(
    release: Release,
    found: Sequence[Entry],
    recorded: Mapping[str, Mapping[str, Any]],
    differences: Callable[[Entry], Iterable[str]],
) -> list[Entry]:
    entries = {entry.scene: entry for entry in found}

    def check(scene: str) -> list[str]:
        if scene not in entries:
            return [f"The files of {scene} are missing."]
        try:
            return list(differences(entries[scene]))
        except UwgenError as error:
            return [str(error)]

    if problems := [line for some in in_order(check, recorded, _THREADS) for line in some]:
        more = len(problems) - _MOST_NAMED
        lines = problems[:_MOST_NAMED] + [f"And {more:,} more."] * (more > 0)
        raise UwgenError(
            f"The source differs from the one of {release.folder}:\n"
            + "".join(f"  {line}\n" for line in lines)
            + "Nothing was written. Get the original files, and run the same command again."
        )
    return [entries[scene]._replace(split=row["split"]) for scene, row in recorded.items()]


def _without_estimating(
    entries: list[Entry], settings: SourceSettings
) -> tuple[list[Entry], list[str]]:
    """The release carries their depth, so no model is loaded."""
    return [e._replace(files=e.files[:1], decode=_colour_alone, problem=None) for e in entries], []


def _colour_alone(blobs: list[Blob], size: Size) -> Capture:
    colour = images.colour(blobs[0])
    return Capture(colour, np.ones(colour.shape[:2], np.float32), "range")
