"""The strategies' options as Gradio controls, generated from their options classes."""

from collections import Counter
from typing import Any

import gradio as gr

from hgivr_core.engine.controls import OptionControl, list_option_controls
from hgivr_core.strategies import DEFAULT_STRATEGY, get_strategy, list_strategies
from hgivr_core.web.components import ComponentUpdates, FormValues

type ControlKey = tuple[str, str, tuple[str, ...]]
"""An option's name, type and choices. Options with equal keys share a component."""


class OptionControls:
    """One component for each distinct option. Only the selected strategy's are visible."""

    def __init__(self) -> None:
        all_controls = [item for name in list_strategies() for item in _get_controls(name).items()]
        default_controls = _get_controls(DEFAULT_STRATEGY)
        controls = dict(reversed(all_controls)) | default_controls
        # An option that many strategies share is a general one, and goes last.
        strategy_counts = Counter(key for key, _ in all_controls)
        self.components = {
            key: _create_component(controls[key], visible=key in default_controls)
            for key in sorted(strategy_counts, key=strategy_counts.__getitem__)
        }

    def create_updates(self, strategy: str) -> ComponentUpdates:
        """Return the updates that show only the options of `strategy`, with their defaults."""
        updates = {component: gr.update(visible=False) for component in self.components.values()}
        for key, control in _get_controls(strategy).items():
            updates[self.components[key]] = gr.update(
                visible=True, value=control.default, info=control.help
            )
        return updates

    def read_options(self, strategy: str, values: FormValues) -> dict[str, Any]:
        """Return the options of `strategy` in `values`. An empty number field is left out."""
        options = {
            control.name: values[self.components[key]]
            for key, control in _get_controls(strategy).items()
        }
        return {name: value for name, value in options.items() if value is not None}


def _get_controls(strategy: str) -> dict[ControlKey, OptionControl]:
    controls = list_option_controls(get_strategy(strategy).options)
    return {(control.name, control.kind, control.choices): control for control in controls}


def _create_component(control: OptionControl, *, visible: bool) -> Any:
    arguments = {
        "label": control.name,
        "info": control.help,
        "value": control.default,
        "visible": visible,
    }
    if control.choices:
        return gr.Dropdown(list(control.choices), **arguments)
    if control.kind == "boolean":
        return gr.Checkbox(**arguments)
    if control.kind in {"integer", "number"}:
        # Bounds are left to the options class, whose message says what is allowed.
        return gr.Number(step=1 if control.kind == "integer" else 0.05, **arguments)
    return gr.Textbox(max_lines=6, **arguments)
