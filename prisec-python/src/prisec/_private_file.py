import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from prisec._errors import InvalidInputError


@contextmanager
def private_file(path: str | os.PathLike[str]) -> Iterator[IO[str]]:
    """A new file that takes the place of `path` once it is whole and on disk. What was there is kept beside it."""
    target = Path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise InvalidInputError(f"{target}: expected the name of a file, in a folder that exists")
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            yield file
            file.flush()
            os.fsync(handle)
    except BaseException:
        Path(name).unlink()
        raise
    if target.exists():
        names = (target.with_name(f"{target.name}.old{number}") for number in count(1))
        target.rename(next(old for old in names if not old.exists()))
    Path(name).replace(target)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
