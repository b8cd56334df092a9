"""Renders functions, classes and Pydantic fields as Markdown, for generate_docs.py."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin

DOCSTRING_SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises):\n", re.MULTILINE)
DOCSTRING_ENTRY = re.compile(r"^    ([*\w]+): (.*(?:\n        .*)*)", re.MULTILINE)
SIGNATURE_WIDTH = 96


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table. Bars and line breaks inside cells are escaped."""
    lines = [
        " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row)
        for row in (header, ["---"] * len(header), *rows)
    ]
    return "\n".join(f"| {line} |" for line in lines)


def format_code(values: Iterable[object]) -> str:
    """Return `values` as code spans that are separated by commas."""
    return ", ".join(f"`{value}`" for value in values)


def render_fields(path: str) -> str:
    """Render the fields of the Pydantic model at the dotted `path`."""
    return format_fields(resolve_name(path))


def format_fields(model: Any, excluded: Iterable[str] = ()) -> str:
    rows = [
        (f"`{name}`", _format_type(field.annotation), field.description or "")
        for name, field in model.model_fields.items()
        if name not in excluded
    ]
    return format_table(("Field", "Type", "Description"), rows)


def _format_type(annotation: Any) -> str:
    members = [member for member in get_args(annotation) if member is not type(None)]
    if get_origin(annotation) is Literal:
        return format_code(members)
    if type(None) in get_args(annotation) and get_origin(members[0]) is Literal:
        return f"{_format_type(members[0])} or `None`"
    name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return "`" + re.sub(r"\b(?:\w+\.)+(?=\w)", "", name) + "`"


def render_api(module_name: str, *names: str) -> str:
    """Render the functions and classes `names` of a module; by default all that it exports."""
    module = import_module(module_name)
    members = {name: getattr(module, name) for name in names or module.__all__}
    return "\n\n".join(
        _format_member(name, member)
        for name, member in members.items()
        if names or inspect.isfunction(member) or inspect.isclass(member)
    )


def _format_member(name: str, member: Any) -> str:
    node = ast.parse(textwrap.dedent(inspect.getsource(member))).body[0]
    docstring = inspect.cleandoc(member.__doc__ or "")
    if isinstance(node, ast.FunctionDef):
        signature = _wrap_signature(_format_signature(node))
        return f"### `{name}`\n\n```text\n{signature}\n```\n\n{_format_docstring(docstring, {})}"
    assert isinstance(node, ast.ClassDef), f"{name} is neither a function nor a class."
    declarations = {
        ast.unparse(field.target): _format_declaration(field)
        for field in node.body
        if isinstance(field, ast.AnnAssign)
    }
    blocks = [f"### `{name}`", _format_docstring(ast.get_docstring(node) or "", declarations)]
    if "Attributes:" not in docstring and hasattr(member, "model_fields"):
        blocks.append(format_fields(member))
    elif "Attributes:" not in docstring:
        blocks.append("\n".join(f"- `{declaration}`" for declaration in declarations.values()))
    methods = [
        (f"`{_format_signature(method)}`", DOCSTRING_SECTION.split(text)[0])
        for method in node.body
        if isinstance(method, ast.FunctionDef)
        and not method.name.startswith("_")
        and (text := ast.get_docstring(method))
    ]
    if methods:
        blocks.append(format_table(("Method or property", "Description"), methods))
    return "\n\n".join(filter(None, blocks))


def _format_signature(node: ast.FunctionDef) -> str:
    result = ast.unparse(node.returns) if node.returns else "None"
    if any(ast.unparse(decorator) == "property" for decorator in node.decorator_list):
        return f"{node.name}: {result}"
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(node.args))
    return f"{node.name}({arguments.replace('=', ' = ')}) -> {result}"


def _wrap_signature(signature: str) -> str:
    """Break `signature` into lines, only before a parameter."""
    lines = [""]
    for part in re.split(r"(?<=,) (?=\*|\w+: )", signature):
        if lines[-1] and len(lines[-1]) + len(part) >= SIGNATURE_WIDTH:
            lines.append(f"    {part}")
        else:
            lines[-1] += f" {part}" if lines[-1] else part
    return "\n".join(lines)


def _format_declaration(node: ast.AnnAssign) -> str:
    """Return an attribute's source, with `field(...)` reduced to its default."""
    name, default = f"{ast.unparse(node.target)}: {ast.unparse(node.annotation)}", node.value
    if isinstance(default, ast.Call) and ast.unparse(default.func) == "field":
        default = next((item.value for item in default.keywords if item.arg == "default"), None)
    return f"{name} = {ast.unparse(default)}" if default else name


def _format_docstring(docstring: str, declarations: dict[str, str]) -> str:
    """Convert a Google-style docstring. `declarations` has the source of each attribute."""
    summary, *sections = DOCSTRING_SECTION.split(docstring)
    blocks = [summary.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        entries = DOCSTRING_ENTRY.findall(body)
        if title in {"Args", "Attributes"}:
            rows = [(f"`{declarations.get(name, name)}`", text) for name, text in entries]
            column = "Argument" if title == "Args" else "Attribute"
            blocks.append(format_table((column, "Description"), rows))
        elif title == "Raises":
            blocks += [f"**Raises `{name}`:** {' '.join(text.split())}" for name, text in entries]
        else:
            blocks.append(f"**{title}:** {' '.join(body.split())}")
    return "\n\n".join(filter(None, blocks))
