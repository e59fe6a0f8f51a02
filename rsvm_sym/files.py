"""Writing files so that a crash never leaves half of one."""

import os
import secrets
from pathlib import Path

from rsvm_sym.errors import DataError


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file at `path` in one step, creating its folder. Text is written as UTF-8."""
    target = Path(os.path.realpath(path))
    payload = content.encode() if isinstance(content, str) else content
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir():
            # A pipe or a device, such as /dev/stdout, must be written to, not replaced.
            Path(path).write_bytes(payload)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                stream.write(payload)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(
            f"cannot write {path}: {error.strerror or error}. Name a file in a writable folder."
        ) from error
