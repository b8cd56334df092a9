"""The Benchmark tab and its exported report, in a real browser."""

import pytest
from playwright.sync_api import expect

from hgivr_core.evaluation import evaluate
from hgivr_core.evaluation.reports.outputs import export_report_html
from tests.evaluation.conftest import write_image, write_pet_dataset
from tests.evaluation.test_failed_runs import STRATEGIES, create_model, is_chain_for
from tests.fake_server import get_prompt
from tests.scripted_model import ScriptedModel
from tests.web.conftest import (
    MARKUP,
    click_button,
    open_tab,
    select_option,
)

pytestmark = pytest.mark.browser


def upload_dataset(page, tmp_path, table):
    (tmp_path / "quiz.csv").write_text(table)
    files = [tmp_path / "quiz.csv", write_image(tmp_path / "a.png")]
    open_tab(page, "Benchmark")
    page.locator("#dataset input[type=file]").set_input_files(files)
    expect(page.locator("#dataset").get_by_role("link")).to_have_count(2)


def test_benchmark_reports_upload_and_opens_traces(page, server, tmp_path):
    server.respond = lambda body: "B" if "Part of what" in get_prompt(body) else "A"
    upload_dataset(
        page, tmp_path, "image;question;choices;answer\npics\\a.png;Which pet?;cat|dog;dog\n"
    )
    click_button(page, "Evaluate")
    expect(page.locator(".section").first.locator("td:nth-child(3) b")).to_have_text(
        ["0.0", "100.0"]
    )
    expect(page.get_by_label("Accuracy against seconds").locator(".point")).to_have_count(2)
    page.get_by_label("Which questions").select_option("Mended")
    click_button(page, "dog")
    expect(page.locator("#picked .comparison tbody b")).to_have_text(["cat", "dog"])
    page.locator("#picked .described .face").click()
    click_button(page, "Edit and continue")
    click_button(page, "Continue from here")
    expect(page.locator("#picked .answer.final")).to_have_count(3)


def test_benchmark_shows_dataset_notes_as_text(page, server, tmp_path):
    upload_dataset(
        page, tmp_path, 'image,question,answer,choices\na.png,Which?,dog,"<b>cat</b>, dog"\n'
    )
    click_button(page, "Evaluate")
    expect(page.locator(".sheet")).to_be_visible()
    expect(page.locator(".dataset-notes")).to_contain_text("quiz: 1 question")
    expect(page.locator(".dataset-notes")).to_contain_text("<b>cat</b>")


def test_benchmark_refuses_server_path_in_table(page, server, tmp_path, photo):
    upload_dataset(page, tmp_path, f"image,question,answer\n{photo},What?,red\n")
    click_button(page, "Evaluate")
    expect(page.locator("#report .failed")).to_contain_text("quiz.csv, line 2: There is no file")
    assert not server.bodies


def test_benchmark_opens_only_listed_directories(page, listed_report):
    open_tab(page, "Benchmark")
    page.get_by_label("Evaluation directory").fill(str(listed_report))
    page.keyboard.press("Enter")
    click_button(page, "Open")
    expect(page.locator("#report .failed")).to_contain_text("No evaluation directory")
    page.get_by_label("Evaluation directory").fill("")
    select_option(page, "Evaluation directory", listed_report.name)
    click_button(page, "Open")
    expect(page.locator(".questions tbody tr")).to_have_count(4)


def test_report_page_shows_markup_as_text(visit, tmp_path):
    dataset = write_pet_dataset(tmp_path)
    dataset.write_text(dataset.read_text().replace("Which animal", MARKUP).replace("odd", MARKUP))
    report = evaluate(dataset, tmp_path / "out", model=ScriptedModel(default="B"))
    (tmp_path / "report.html").write_text(export_report_html(report), encoding="utf-8")
    page = visit((tmp_path / "report.html").as_uri(), ready=".sheet", offline=True)
    expect(page.locator(".asked").first).to_contain_text(MARKUP)
    assert page.evaluate("window.hacked") is None


def test_report_page_counts_failed_runs_separately(visit, tmp_path):
    model = create_model(lambda request: is_chain_for(request, 0, 2))
    report = evaluate(
        write_pet_dataset(tmp_path), tmp_path / "out", model=model, strategies=STRATEGIES
    )
    (tmp_path / "report.html").write_text(export_report_html(report), encoding="utf-8")
    page = visit((tmp_path / "report.html").as_uri(), ready=".sheet")
    expect(page.locator(".failures")).to_contain_text("2 of 8 runs failed (cot: 2)")
    for name, row_count in (("Broken", 0), ("Any wrong", 2), ("Failed or unparsed", 2)):
        page.get_by_label("Which questions").select_option(name)
        expect(page.locator(".questions tbody tr")).to_have_count(row_count)
    expect(page.locator(".questions .sign.bad")).to_have_count(0)
