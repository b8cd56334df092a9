"""The base class of values that pass between the engine, a trace and another process."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class FrozenModel(BaseModel):
    """Immutable, picklable, and unchanged by a round trip through JSON."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64"
    )

    def replace(self, **changes: Any) -> Self:
        """Return a copy with other field values, which are not validated.

        Raises:
            TypeError: A name in `changes` is not a field. `model_copy` would accept it silently.
        """
        if unknown := changes.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}.")
        return self.model_copy(update=changes)
