"""Describes a strategy's options for the page, the terminal and the manual."""

from dataclasses import dataclass

from hgivr_core.engine.strategy import Options


@dataclass(frozen=True)
class OptionControl:
    """One option. `kind` is its JSON Schema type, and `choices` its permitted values."""

    name: str
    kind: str
    default: bool | float | str
    help: str
    choices: tuple[str, ...]
    minimum: float | None
    maximum: float | None

    @property
    def default_text(self) -> str:
        """The default as `--set` would take it."""
        return str(self.default).lower() if self.kind == "boolean" else str(self.default)


def list_option_controls(options: type[Options]) -> list[OptionControl]:
    """Return the fields of `options`: the strategy's own first, then the common ones."""
    fields = options.model_json_schema()["properties"]
    return [
        OptionControl(
            name=name,
            kind=field["type"],
            default=",".join(map(str, field["default"]))
            if field["type"] == "array"
            else field["default"],
            help=field.get("description", ""),
            choices=tuple(field.get("enum", ())),
            minimum=field.get("minimum"),
            maximum=field.get("maximum"),
        )
        for name, field in sorted(fields.items(), key=lambda f: f[0] in Options.model_fields)
    ]
