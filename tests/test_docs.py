"""The manual's examples run, its links resolve, and it covers what the code offers."""

import re
import tomllib
from collections import Counter

import pytest
import yaml
from markdown_it import MarkdownIt
from packaging.requirements import Requirement

from hgivr_core import load_trace
from hgivr_core.evaluation import load_report
from hgivr_core.evaluation.recipes import EVAL_RECIPES, INERTIA_RECIPES
from hgivr_core.strategies import list_strategies
from hgivr_core.trace.events import CustomEvent, ToolCallEvent, VerificationEvent
from hgivr_core.trace.serialization import DEFAULT_HEADER, TraceHeader
from scripts.generate_docs import render_page, update_pages
from tests.example_runner import ROOT, create_example_runner, read_code_blocks

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "assets" / "README.md", *sorted(DOCS.glob("*.md"))]
# The commands in results.md read datasets that are not in the repository.
PAGES_WITH_EXAMPLES = [p for p in PAGES if read_code_blocks(p) and p.name != "results.md"]


def get_page_id(page):
    return page.relative_to(ROOT).as_posix()


def read_page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def parse_page(page):
    return MarkdownIt().enable("table").parse(read_page(page))


def list_links(page):
    children = [child for token in parse_page(page) for child in token.children or ()]
    return [
        child.attrs.get("href") or child.attrs["src"]
        for child in children
        if child.type in {"link_open", "image"}
    ]


def list_anchors(page):
    """Return the ids that GitHub gives the page's headings."""
    tokens = parse_page(page)
    counts = Counter(
        re.sub(r"[^\w\- ]", "", tokens[index + 1].content.lower()).replace(" ", "-")
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    )
    return {f"{slug}-{n}" if n else slug for slug, count in counts.items() for n in range(count)}


def list_broken_links(page):
    broken_links = []
    for link in list_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link and not (
            target.exists() and (not anchor or anchor in list_anchors(target))
        ):
            broken_links.append(link)
    return broken_links


def check_python_page(runner):
    assert runner.namespace["result"].answer == runner.namespace["forked"].answer == "right"
    assert runner.namespace["event"]["answer"] == "right"


def check_strategy_guide(runner):
    [selection] = load_trace("best-caption.jsonl").get_events(CustomEvent)
    assert selection.name in runner.outputs[0]
    [ocr_call] = runner.namespace["result"].trace.get_events(ToolCallEvent)
    assert ocr_call.findings


def check_extending_page(runner):
    [tool_call] = runner.namespace["result"].trace.get_events(ToolCallEvent)
    assert re.fullmatch(r"The brightness is \d+\.\d%\.", tool_call.findings[0].text)
    [verification] = runner.namespace["verified_result"].trace.get_events(VerificationEvent)
    assert [verdict.source for verdict in verification.verdicts] == ["probe", "rules"]


def check_datasets_page(_):
    assert load_report("results").questions == 2


def check_hosting_page(runner):
    assert [settings.public for settings in runner.served_settings] == [False, True, True, False]


RESULT_CHECKS = {
    "datasets.md": check_datasets_page,
    "extending.md": check_extending_page,
    "hosting.md": check_hosting_page,
    "python.md": check_python_page,
    "writing-a-strategy.md": check_strategy_guide,
}


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=get_page_id)
def test_examples_run(page, tmp_path):
    with create_example_runner(tmp_path) as runner:
        runner.run_page(page)
        if page.name in RESULT_CHECKS:
            RESULT_CHECKS[page.name](runner)


@pytest.mark.parametrize("page", PAGES, ids=get_page_id)
def test_links_resolve(page):
    assert list_broken_links(page) == []


def test_link_check_reports_missing_files_and_anchors(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `A` b\n\n[1](#a-b) [2](#c) [3](page.md#a-b) [4](other.md) ![5](image.png)")
    assert list_broken_links(page) == ["#c", "other.md", "image.png"]


def test_readme_links_to_every_page():
    links = list_links(ROOT / "README.md")
    assert [page.name for page in DOCS.glob("*.md") if get_page_id(page) not in links] == []


@pytest.mark.parametrize("name", list_strategies())
def test_strategies_page_has_section_with_options(name):
    _, section = read_page("docs/strategies.md").split(f"\n### `{name}`\n")
    assert f"<!-- generated: options {name} -->" in section.partition("\n### ")[0]


def test_evaluation_page_lists_every_recipe():
    text = read_page("docs/evaluation.md")
    assert [name for name in (*EVAL_RECIPES, *INERTIA_RECIPES) if f"`{name}`" not in text] == []


def test_architecture_page_lists_packages_in_import_order():
    contracts = tomllib.loads(read_page("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    [layers] = [c["layers"] for c in contracts if c.get("containers") == ["hgivr_core"]]
    first_cells = re.findall(r"^\| (`.*?`) \|", read_page("docs/architecture.md"), re.MULTILINE)
    expected = [name for layer in reversed(layers) for name in layer.split(" | ")]
    assert re.findall(r"\w+", " ".join(first_cells)) == expected


def test_traces_page_shows_current_header():
    [header] = [block for block in read_code_blocks(DOCS / "traces.md") if block.language == "json"]
    assert TraceHeader.model_validate_json(header.code) == DEFAULT_HEADER


def test_update_pages_reports_and_rewrites_stale_page(tmp_path):
    page = tmp_path / "page.md"
    stale_text = "Before\n<!-- generated: options hgivr -->\nStale\n<!-- end generated -->\nAfter\n"
    page.write_text(stale_text)
    assert update_pages(tmp_path, check_only=True) == [page]
    assert page.read_text() == stale_text
    assert update_pages(tmp_path, check_only=False) == [page]
    assert update_pages(tmp_path, check_only=True) == []
    assert "| `max_answers` | `10` | 1 to 30 |" in page.read_text()
    assert re.findall("Before|Stale|After", page.read_text()) == ["Before", "After"]


def test_event_reference_lists_only_modules_that_construct_event():
    text = render_page("<!-- generated: events -->\n<!-- end generated -->")
    section = text.partition("### `confirmed`")[2].partition("###")[0]
    # render/terminal.py names the class too, but in a `case` pattern.
    assert re.findall(r"^- \[`(.*?)`\]", section, re.MULTILINE) == ["strategies/hgivr.py"]


def test_readme_front_matter_configures_space():
    settings = yaml.safe_load(read_page("README.md").split("---")[1])
    lines = [line for line in read_page("requirements.txt").splitlines() if line[:1].isalnum()]
    requirements = {requirement.name: requirement for requirement in map(Requirement, lines)}
    assert settings["sdk_version"] in requirements["gradio"].specifier
    assert (ROOT / settings["app_file"]).is_file()
    assert len(settings["short_description"]) <= 60
    assert "spaces" not in requirements
    assert "2.8.0" in requirements["torch"].specifier
    assert "2.12.5" in requirements["pydantic"].specifier
