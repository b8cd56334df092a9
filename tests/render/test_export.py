import json
from html.parser import HTMLParser

from hgivr_core.answers import Question
from hgivr_core.render.export import export_html, load_viewer_settings, serialize_for_script
from tests.scripted_model import CHOICES, ScriptedModel, run_strategy

MARKUP = "</title></script><!--<script><b>bold</b>"


def list_start_tags(page):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _attributes: tags.append(tag)
    parser.feed(page)
    return tags


def test_serialize_for_script_escapes_markup_losslessly():
    serialized = serialize_for_script({"text": MARKUP})
    assert "<" not in serialized
    assert json.loads(serialized) == {"text": MARKUP}


def test_export_html_creates_no_element_from_question_or_response():
    model = ScriptedModel(describe=MARKUP, answer="A")
    page = export_html([run_strategy(model, question=MARKUP).trace])
    tags = list_start_tags(page)
    assert tags[tags.index("title") :] == ["title", "style", "main", "script", "script"]


def test_load_viewer_settings_has_letters_of_question():
    question = Question(text="Which animal?", choices=CHOICES)
    assert load_viewer_settings()["choiceLetters"][: len(CHOICES)] == question.letters
