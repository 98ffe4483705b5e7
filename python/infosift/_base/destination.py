"""The one way to write a file, which guards what is there already."""

import glob
import os
import re
import secrets
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from infosift._exceptions import InputError

_START_BYTES = 1 << 16
_STANDARD_STREAMS = {"/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}


@dataclass(frozen=True)
class FileKind:
    """A file replaces only one of its own kind, which `recognises` tells by the content."""

    name: str
    recognises: Callable[[Path], bool]


def starts_with(pattern: bytes) -> Callable[[Path], bool]:
    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern, file.read(_START_BYTES)) is not None

    return matches


@dataclass(frozen=True)
class Destination:
    """Where a file of some kind is to be written."""

    path: Path
    kind: FileKind

    def check(self) -> None:
        """Raises what `write` would, as far as that can be known beforehand."""
        with self._naming_the_path():
            if self._is_stream():
                return
            file = _real(self.path)
            if file.is_dir():
                raise InputError("not a plain file; give the path of one")
            if not file.parent.is_dir():
                raise InputError(f"there is no folder {str(file.parent)!r}")
            if file.exists() and file.stat().st_size and not self.kind.recognises(file):
                raise InputError(
                    f"the file is not {self.kind.name}, and would be overwritten; "
                    "name another file, or delete this one"
                )
            for needed in filter(Path.exists, (file, file.parent)):
                if not os.access(needed, os.W_OK):
                    raise InputError(f"{needed} is read-only; name another file")

    def write(self, content: str | bytes) -> None:
        """A reader sees the old file or the new one, never a part of either. Text is UTF-8."""
        self.check()
        content = content.encode() if isinstance(content, str) else content
        with self._naming_the_path():
            if not self._is_stream():
                _replace(_real(self.path), content)
                return
            # To open a descriptor's path anew would empty a file to which it is redirected.
            number = _descriptor(self.path)
            with (
                self.path.open("wb")
                if number is None
                else os.fdopen(os.dup(number), "wb") as stream
            ):
                stream.write(content)

    def _is_stream(self) -> bool:
        """A device, a pipe or an open descriptor has no content to guard."""
        if _descriptor(self.path) is not None:
            return True
        try:
            mode = self.path.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            return False
        return stat.S_ISCHR(mode) or stat.S_ISFIFO(mode)

    @contextmanager
    def _naming_the_path(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"{self.path}: it cannot be written: {error.strerror}") from error


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"path must be a file's path, not {path!r}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's version can raise)


def check_apart(outputs: Sequence[Destination], inputs: Sequence[Path]) -> None:
    """Checks all that one command writes. An input is a file, a folder, a pattern or `-`."""
    for position, output in enumerate(outputs):
        path = output.path
        for source in inputs:
            if any(_is_same_file(path, member) for member in _members(source)):
                raise InputError(f"{path} is an input, and would be overwritten; name another file")
        if not output._is_stream():
            earlier = (other.path for other in outputs[:position])
            if _is_same_file(path, 1) or any(_real(path) == _real(other) for other in earlier):
                raise InputError(f"{path} is named for two outputs; give each a file of its own")
            for source in inputs:
                if _would_join(path, source) or _would_join(_real(path), source):
                    raise InputError(
                        f"{path} would become a part of the input {source}; write it elsewhere"
                    )
        output.check()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _descriptor(path: Path) -> int | None:
    found = re.fullmatch(
        r"/(?:dev|proc/self)/fd/(\d+)", _STANDARD_STREAMS.get(str(path), str(path))
    )
    return int(found[1]) if found else None


def _is_same_file(path: Path, other: Path | int) -> bool:
    """Links count. Only plain files do, since one terminal can be both read and written."""
    try:
        own = path.stat()
        return stat.S_ISREG(own.st_mode) and os.path.samestat(own, os.stat(other))  # noqa: PTH116
    except OSError:
        return False


def _pattern(source: Path) -> Path | None:
    """What matches the parts of an input that has several."""
    if source.is_dir():
        return Path(glob.escape(str(source)), "**", "*")
    if source.exists() or set("*?[").isdisjoint(str(source)):
        return None
    return source / "*" if source.name == "**" else source


def _matches(pattern: Path | str) -> Iterator[Path]:
    return map(Path, glob.iglob(str(pattern), recursive=True))  # noqa: PTH207


def _members(source: Path) -> Iterator[Path | int]:
    if str(source) == "-":
        yield 0
    elif pattern := _pattern(source):
        yield from filter(_is_part, _matches(pattern))
    else:
        yield source


def _is_part(path: Path) -> bool:
    """Readers of Parquet pass over the other names."""
    return not path.name.startswith(("_", "."))


def _would_join(path: Path, source: Path) -> bool:
    pattern = _pattern(source)
    if pattern is None or not (_is_part(path) and fnmatch(path.name, pattern.name)):
        return False
    return _real(path.parent) in map(_real, _matches(f"{pattern.parent.absolute()}/"))


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f".infosift-{secrets.token_hex(8)}.tmp")
    old = file.stat() if file.exists() else None
    # Nobody who may not read the old file may open the draft.
    mode = 0o666 if old is None else 0o600
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if old is not None:
            _keep_owner(draft, old)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()


def _keep_owner(draft: Path, old: os.stat_result) -> None:
    """As far as the system allows: only root may give a file to another user."""
    if hasattr(os, "chown"):
        for user, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, user, group)
