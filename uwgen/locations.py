"""Places that hold files: local paths, and URLs of object storage behind the same interface."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias

from uwgen.errors import UwgenError, needs_extra

if TYPE_CHECKING:
    from upath import UPath

Location: TypeAlias = "Path | UPath"

_CREDENTIALS = re.compile(r"://(?:[^/]*@|[^/]*:.*@|.*\?)", re.DOTALL)
_CLIENTS = ("aiobotocore", "aiohttp", "botocore")
_READ_AHEAD = 2**18


def locate(given: "str | os.PathLike[str] | UPath") -> Location:
    """A path or URL as a user gave it.

    A URL is shown in messages and sent to workers, so one that could hold a secret goes no further.
    """
    text = os.fspath(given) if isinstance(given, os.PathLike) else str(given)
    if _CREDENTIALS.search(text):
        raise UwgenError(
            "A URL may not hold a user name, a password or a query. Give credentials as the store "
            "expects them, such as in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return at(text)


def at(text: str) -> Location:
    """The place of which `text` is the str()."""
    scheme, is_url, rest = text.partition("://")
    if not is_url:
        return Path(text)
    if (scheme := scheme.lower()) == "file":
        return Path(rest)
    try:
        from fsspec import get_filesystem_class  # type: ignore[import-untyped]
        from upath import UPath

        get_filesystem_class(scheme)
        return UPath(f"{scheme}://{rest}", use_listings_cache=False)  # others write there too
    except ImportError:
        if scheme == "s3":
            raise needs_extra(text, "s3") from None
        raise UwgenError(f"{text} needs fsspec's driver for {scheme}://. Install it.") from None
    except ValueError:
        raise UwgenError(f"{text} is not a known URL. Write it as s3://BUCKET/FOLDER.") from None


def is_outage(error: BaseException) -> bool:
    """Whether a store failed or refused to answer, which says nothing of the file."""
    return not isinstance(error, FileNotFoundError) and _is_of_a_store(error)


def _is_of_a_store(error: BaseException) -> bool:
    return any(type(e).__module__.partition(".")[0] in _CLIENTS for e in (error, error.__cause__))


@contextmanager
def reaching(place: Location) -> Iterator[None]:
    """Explain a store's errors. Only their kind is shown, as their text may quote a request."""
    try:
        yield
    except Exception as error:
        if not _is_of_a_store(error):
            raise
        raise UwgenError(
            f"{place} cannot be reached ({type(error).__name__}). Check the bucket, the endpoint "
            "and the credentials, and run the same command again."
        ) from None


def make_folder(folder: Location) -> None:
    """Object storage has no folders, and a bucket is never made."""
    if isinstance(folder, Path):
        folder.mkdir(parents=True, exist_ok=True)


def walk(folder: Location) -> Iterator[tuple[str, int]]:
    """The relative name and the size of every file below a folder, if there is one."""
    if not isinstance(folder, Path):
        top = folder.path.rstrip("/") + "/"
        for name, found in folder.fs.find(folder.path, detail=True).items():
            if name.startswith(top) and not name.endswith("/"):
                yield name.removeprefix(top), found["size"]
    elif folder.is_dir():
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir():
                    yield from ((f"{entry.name}/{n}", size) for n, size in walk(Path(entry)))
                else:
                    with suppress(FileNotFoundError):  # a writer has moved it since
                        yield entry.name, entry.stat().st_size


def open_file(path: Location) -> IO[bytes]:
    """To read, from any position."""
    return path.open("rb", -1 if isinstance(path, Path) else _READ_AHEAD)


@contextmanager
def ranges(path: Location) -> Iterator[Callable[[int, int], bytes]]:
    """A function from a start and a length to bytes. A negative start reads the file's end."""
    if isinstance(path, Path):
        with path.open("rb", buffering=0) as file:

            def read(start: int, length: int) -> bytes:
                file.seek(start if start >= 0 else max(file.seek(0, os.SEEK_END) + start, 0))
                return file.read(length)

            yield read
    else:
        import fsspec

        # Not `path.fs`, which may date from before a fork. fsspec keeps one for each process.
        store = fsspec.filesystem(path.protocol, **path.storage_options)

        def fetch(start: int, length: int) -> bytes:
            try:
                end = None if start < 0 else start + length
                return bytes(store.cat_file(path.path, start=start, end=end))
            except OSError as error:
                if error.errno != errno.EINVAL:  # a range past the end
                    raise
                return b""

        yield fetch
