"""Generates the parts of the manual that name code. With --check, it fails if any is stale.

A page marks a generated part with `<!-- generated: SECTION [ARGUMENT]... -->` and
`<!-- end generated -->`. SECTIONS maps each SECTION to the function that renders it.
"""

import argparse
import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import Any, get_args

from typer.main import get_command

import hgivr_core
from hgivr_core.cli import app
from hgivr_core.engine import Options
from hgivr_core.engine.controls import list_option_controls
from hgivr_core.engine.prompt_template import PROMPTS
from hgivr_core.models.profile import DEFAULT_PROFILE, SMOLVLM_PROFILE
from hgivr_core.strategies import list_strategies
from hgivr_core.tools import TOOLS
from hgivr_core.trace import events, image_store
from scripts.api_reference import (
    DOCSTRING_ENTRY,
    format_code,
    format_fields,
    format_table,
    render_api,
    render_fields,
)

ROOT = Path(__file__).resolve().parents[1]
PACKAGE_DIRECTORY = ROOT / "hgivr_core"
MARKED_BLOCK = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end generated -->)", re.DOTALL)


def render_strategies() -> str:
    """Render a row for each built-in strategy."""
    rows = [
        (f"[`{name}`](#{name})", strategy.summary, "yes" if strategy.continues else "no")
        for name, strategy in list_strategies().items()
    ]
    return format_table(("Strategy", "Summary", "Takes `--start`"), rows)


def render_options(strategy_name: str = "") -> str:
    """Render a strategy's own options or, without `strategy_name`, the common ones."""
    options = list_strategies()[strategy_name].options if strategy_name else Options
    rows = []
    for control in list_option_controls(options):
        if strategy_name and control.name in Options.model_fields:
            continue
        values = format_code(("true", "false") if control.kind == "boolean" else control.choices)
        if control.minimum is not None and control.maximum is not None:
            values = f"{control.minimum:,g} to {control.maximum:,g}"
        default = f"`{control.default_text}`" if control.default_text else "empty"
        rows.append((f"`{control.name}`", default, values, control.help))
    header = ("Option", "Default", "Values", "Description")
    return format_table(header, rows) if rows else "It has only the common options."


def import_prompt_modules() -> None:
    """Import every module that defines a prompt, so that PROMPTS is complete."""
    # walk_packages imports each package itself, with any prompts of its `__init__.py`.
    for module in walk_packages(hgivr_core.__path__, "hgivr_core."):
        source = ROOT / f"{module.name.replace('.', '/')}.py"
        if not module.ispkg and "define_prompt(" in source.read_text(encoding="utf-8"):
            import_module(module.name)


def render_prompts() -> str:
    """Render the name and default text of each prompt."""
    import_prompt_modules()
    rows = [
        (f"`{name}`", "`" + PROMPTS[name].text.replace("\n", r"\n") + "`")
        for name in sorted(PROMPTS)
    ]
    return format_table(("Name", "Default text"), rows)


def render_tools() -> str:
    """Render the name, arguments and description of each built-in tool."""
    rows = []
    for name, tool in TOOLS.items():
        arguments = [*(["view"] if tool.needs_image else []), *tool.arguments_class.model_fields]
        rows.append((f"`{name}`", format_code(arguments), tool.description))
    return format_table(("Name", "Arguments", "Description"), rows)


def render_profiles() -> str:
    """Render the token limits and the evidence and sampling parameters of both profiles."""
    rows = []
    for group in ("token_limits", "evidence", "sampling"):
        default, small = getattr(DEFAULT_PROFILE, group), getattr(SMOLVLM_PROFILE, group)
        descriptions = dict(DOCSTRING_ENTRY.findall(inspect.cleandoc(default.__doc__)))
        for name, value in vars(default).items():
            values = (_format_number(value), _format_number(getattr(small, name)))
            description = descriptions.get(name, "The token limit of that kind of response.")
            rows.append((f"`{group}.{name}`", *values, description))
    return format_table(("Parameter", "Default", "Small SmolVLM", "Description"), rows)


def _format_number(value: float) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{round(value, 2):g}"


def render_commands() -> str:
    """Render the usage and parameters of each command of `hgivr`."""
    group: Any = get_command(app)
    blocks = []
    for name, command in group.commands.items():
        parameters = [parameter for parameter in command.params if not parameter.hidden]
        arguments = [_format_parameter(p) for p in parameters if p.param_type_name == "argument"]
        usage = " ".join(["hgivr", name, *arguments, *(["[OPTIONS]"] if parameters else [])])
        blocks += [f"## `hgivr {name}`", inspect.cleandoc(command.help), f"```text\n{usage}\n```"]
        rows = [(f"`{_format_parameter(p)}`", _format_default(p), p.help or "") for p in parameters]
        if rows:
            blocks.append(format_table(("Parameter", "Default", "Description"), rows))
    return "\n\n".join(blocks)


def _format_parameter(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name).upper()
        name = name if parameter.required else f"[{name}]"
        return f"{name}..." if parameter.nargs == -1 else name
    if parameter.is_flag:
        return str(parameter.opts[0])
    value_type = parameter.type_descriptor.annotation
    value_type = get_args(value_type)[0] if parameter.multiple else value_type
    choices = "|".join(map(str, get_args(value_type)))
    value = parameter.metavar or choices or value_type.__name__.upper().replace("STR", "TEXT")
    return f"{parameter.opts[0]} {value}{'...' if parameter.multiple else ''}"


def _format_default(parameter: Any) -> str:
    if parameter.required:
        return "required"
    is_unset = parameter.default is None or parameter.default is False
    return "" if is_unset else f"`{parameter.default}`"


def render_events() -> str:
    """Render an index of the event kinds, then each kind's fields and the code that creates it."""
    classes: dict[str, Any] = {
        member.model_fields["kind"].default: member
        for member in (*vars(events).values(), image_store.StoredImageEvent)
        if isinstance(member, type)
        and issubclass(member, events.BaseEvent)
        and "kind" in member.model_fields
    }
    index, blocks = [], []
    for kind, event_class in sorted(classes.items()):
        summary = inspect.cleandoc(event_class.__doc__).partition("\n\n")[0]
        index.append((f"[`{kind}`](#{kind})", f"`{event_class.__name__}`", summary))
        creators = [
            f"- [`{path}`](../hgivr_core/{path}): {format_code(scopes)}"
            for path, scopes in _find_calls().get(event_class.__name__, {}).items()
        ]
        blocks += [
            f"### `{kind}`",
            f"`{event_class.__name__}`: {summary}",
            format_fields(event_class, {"kind", *events.BaseEvent.model_fields}),
            "Created in:\n\n" + "\n".join(creators) if creators else "H-GIVR never creates it.",
        ]
    return "\n\n".join([format_table(("Kind", "Class", "Meaning"), index), *blocks])


@cache
def _find_calls() -> dict[str, dict[str, dict[str, None]]]:
    """Return, for each name that the package calls, the calling scopes by file."""
    calls: dict[str, dict[str, dict[str, None]]] = {}
    for path in sorted(PACKAGE_DIRECTORY.rglob("*.py")):
        relative_path = path.relative_to(PACKAGE_DIRECTORY).as_posix()
        for scope, statement in _list_scopes(ast.parse(path.read_bytes()).body):
            for node in ast.walk(statement):
                if isinstance(node, ast.Call):
                    name = ast.unparse(node.func).rpartition(".")[2]
                    calls.setdefault(name, {}).setdefault(relative_path, {})[scope] = None
    return calls


def _list_scopes(body: Sequence[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        match node:
            case ast.ClassDef():
                yield from _list_scopes(node.body, f"{prefix}{node.name}.")
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield prefix + name, node
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
                yield prefix + ast.unparse(target), node


SECTIONS: dict[str, Callable[..., str]] = {
    "api": render_api,
    "commands": render_commands,
    "events": render_events,
    "fields": render_fields,
    "options": render_options,
    "profiles": render_profiles,
    "prompts": render_prompts,
    "strategies": render_strategies,
    "tools": render_tools,
}


def render_page(text: str) -> str:
    """Return a page's `text` with each marked part generated again."""

    def render_block(match: re.Match[str]) -> str:
        section, *arguments = match[2].split()
        return f"{match[1]}\n{SECTIONS[section](*arguments)}\n\n{match[3]}"

    return MARKED_BLOCK.sub(render_block, text)


def update_pages(directory: Path, *, check_only: bool) -> list[Path]:
    """Return the stale pages in `directory`, and rewrite them unless `check_only` is true."""
    stale_pages = []
    for path in sorted(directory.glob("*.md")):
        text = path.read_text(encoding="utf-8")
        if (rendered := render_page(text)) != text:
            stale_pages.append(path)
            if not check_only:
                path.write_text(rendered, encoding="utf-8")
    return stale_pages


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="Report stale pages; write nothing.")
    is_check = parser.parse_args().check
    stale_names = ", ".join(page.name for page in update_pages(ROOT / "docs", check_only=is_check))
    if is_check and stale_names:
        sys.exit(f"Stale pages in docs/: {stale_names}. Run `python scripts/generate_docs.py`.")
