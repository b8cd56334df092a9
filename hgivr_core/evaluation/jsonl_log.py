"""An append-only JSON Lines file of validated values."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from hgivr_core.errors import InputError, format_validation_error
from hgivr_core.trace.serialization import serialize_line
from hgivr_core.utils.filesystem import write_atomically
from hgivr_core.utils.frozen_model import FrozenModel

# The lock is global because an instance must be picklable.
_APPEND_LOCK = threading.Lock()


@dataclass(frozen=True)
class JsonlLog[V: FrozenModel]:
    """A file with one value on each line. A last line without a line feed is an aborted write.

    Attributes:
        path: The file, which need not exist.
        value_class: The class of the values.
    """

    path: Path
    value_class: type[V]

    def read(self) -> list[V]:
        """Return the values of all complete lines.

        Raises:
            InputError: A complete line is not a valid value.
        """
        if not self.path.exists():
            return []
        with self.path.open("rb") as file:
            return [
                parse_stored_value(self.value_class, line, f"{self.path.name}, line {number},")
                for number, line in enumerate(file, start=1)
                if line.endswith(b"\n") and line.strip()
            ]

    def append(self, value: V) -> None:
        """Add a line for `value`. Several threads may call this at once."""
        with _APPEND_LOCK, self.path.open("ab") as file:
            file.write(serialize_line(value).encode())

    def write(self, values: Iterable[V]) -> None:
        """Replace the file's content with `values`, atomically."""
        write_atomically(self.path, "".join(map(serialize_line, values)).encode())

    def truncate_partial_line(self) -> None:
        """Remove an aborted write, which would corrupt the next appended line."""
        if self.path.exists() and not (data := self.path.read_bytes()).endswith(b"\n"):
            write_atomically(self.path, data[: data.rfind(b"\n") + 1])


def parse_stored_value[V: FrozenModel](value_class: type[V], data: bytes, location: str) -> V:
    """Parse the JSON `data` as a `value_class`.

    Raises:
        InputError: It is invalid. The message starts with `location`.
    """
    try:
        return value_class.model_validate_json(data)
    except ValidationError as error:
        raise InputError(
            f"{location} is invalid ({format_validation_error(error)}); repair it."
        ) from error
