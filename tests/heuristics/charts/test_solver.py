"""Tests the chart solver through the strategies that use it, with scripted OCR results."""

import pytest

from hgivr_core.trace.events import (
    AnswerEvent,
)
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
)
from tests.scripted_tools import ScriptedTool
from tests.tools.ocr_lines import HORIZONTAL_BARS, create_lines, create_rows

USERS = create_rows("Users by app", Chat="900 thousand", Mail="1.2 million", Maps="40 thousand")


SUFFIXES = create_rows("Sales", North="$950k", South="$1.1M", East="$2bn", West="$1.5m")


MILLIONS = create_rows("Revenue in millions", North="30", South="12", East="0.8")


YEARS = create_rows("Profit", _2021="8", _2020="30", _2019="12", _2018="4")


RECEIPT = create_rows("Cafe", Soup="$7.80", Tea="$2.20", Total="$10.00", Cash="$20.00")


def get_computed_answer(question, chart=HORIZONTAL_BARS, choices=None, strategy="auto"):
    result = run_strategy(
        ScriptedModel(default=""),
        strategy,
        question,
        choices,
        ASSETS_DIRECTORY / "examples/chart.png",
        tools=[ScriptedTool("ocr", chart)],
    )
    return next(
        (
            event.text
            for event in result.trace.get_events(AnswerEvent)
            if event.rule == "worked out"
        ),
        None,
    )


@pytest.mark.parametrize("strategy", ["auto", "verify-revise"])
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the ratio of Fiji to Peru?", "0.5"),
        ("What is the sum of the two largest bars?", "54"),
        ("What is the difference between the highest and the lowest value?", "18.5"),
        ("What is the median of all bars?", "19.5"),
        ("Which country has the second largest harvest?", "New Zealand"),
        ("What's the name of the second largest bar?", "New Zealand"),
        ("How many bars are above 14?", "3"),
        ("Is the sum of Fiji and Chad greater than Peru?", "no"),
        ("How many bars are at least 15?", "3"),
        ("How many countries have a harvest of at most 15 t?", "2"),
        ("How many bars have a value of 24 or more?", "2"),
        ("How many countries have no more than fifteen?", "2"),
        ("How many bars are above 100?", "0"),
        ("Which country has a harvest of at least 25?", "Peru"),
        ("Is Fiji at least 15?", "yes"),
        ("Is Fiji at most 14?", "no"),
        ("Is the largest bar greater than the sum of all the others?", "no"),
        ("What is the sum of Peru, Fiji and Chad?", "56.5"),
        ("What is Chad minus Fiji?", "-3.5"),
        ("How much higher is Peru than Fiji?", "15"),
        ("How many times is Peru greater than Fiji?", "2"),
        ("What is the average of the last two bars?", "13.25"),
        ("What is the total harvest?", "80.5"),
        ("What is the value of Fiji?", "15 t"),
        ("How much higher is Fiji than Peru?", None),
        ("What is the most recent value?", None),
        ("Which Pacific country has the largest harvest?", None),
        ("Which country has the largest population?", None),
        ("Which country does not have the largest harvest?", None),
        ("Which country has the largest harvest per person?", None),
        ("Which country had the largest harvest in 1990?", None),
        ("Which country has the largest harvest after Peru?", None),
        ("Why does Peru have the largest harvest?", None),
        ("How many bars are above 14 and below 25?", None),
        ("How many bars are above 14%?", None),
        ("How many bars are above 14 kg?", None),
        ("Is Peru twice as large as Fiji?", None),
        ("Is Peru more than 10 above Fiji?", None),
        ("What is half of the sum of Peru and Fiji?", None),
        ("What is the sum of Peru, Fiji and Mali?", None),
        ("What is the percentage difference between Peru and Fiji?", None),
        ("What is the ratio of the two largest bars?", None),
        ("What is the average of all five bars?", None),
        ("What is the highest blue bar?", None),
        ("What is the sum of all but Peru, excluding it?", None),
        ("What is the difference between Peru and Mali?", None),
    ],
)
def test_solver_computes_answer_or_abstains(question, expected, strategy):
    assert get_computed_answer(question, strategy=strategy) == expected


def test_solver_abstains_on_several_series():
    chart = HORIZONTAL_BARS + create_lines(("9 t", 0.3, 0.2))
    assert get_computed_answer("What is the lowest value?", chart) is None


@pytest.mark.parametrize(("choices", "expected"), [(["24", "30"], "30"), (["24", "15"], None)])
def test_solver_requires_answer_among_choices(choices, expected):
    assert get_computed_answer("What is the highest value?", choices=choices) == expected


@pytest.mark.parametrize(
    ("chart", "question", "expected"),
    [
        (USERS, "How many apps have more than 1 million users?", "1"),
        (USERS, "How many bars are above 500,000?", "2"),
        (USERS, "Is Chat more than 1 million?", "no"),
        (USERS, "Is Chat greater than Mail?", "no"),
        (USERS, "Which app has the most users?", "Mail"),
        (USERS, "What is the sum of Chat and Mail?", "2.1 million"),
        (USERS, "What is the sum of Chat and Maps?", "940 thousand"),
        (USERS, "What is the ratio of Chat to Mail?", "0.75"),
        (SUFFIXES, "How many bars are above $1M?", "3"),
        (SUFFIXES, "Is North at least 950k?", "yes"),
        (SUFFIXES, "Which region has the second highest sales?", "West"),
        (MILLIONS, "How many bars are above 10?", "2"),
        (MILLIONS, "How many bars are above 900 thousand?", "2"),
        (MILLIONS, "How many bars are above 20,000,000?", "1"),
        (create_rows("Revenue", A1="30", B1="12"), "How many bars are above 20 million?", None),
        (create_rows("Mass", Nut="900 g", Melon="1.2 kg"), "Which bar is the largest?", None),
        (YEARS, "What is the most recent value?", "8"),
        (YEARS, "What is the profit in the earliest year?", "4"),
        (YEARS, "Who had the highest profit?", None),
        (YEARS, "Which country had the highest profit?", None),
        (YEARS, "Which year is the longest?", None),
        (YEARS, "How many years are above 2015?", None),
        (YEARS, "Which is lower, 2019 or 2021?", "2021"),
        (YEARS, "In how many years was the profit at least 12?", "2"),
        (USERS, "How many users in total?", "2.14 million"),
        (YEARS, "When was the profit highest?", "2020"),
        (YEARS, "What is the average profit between 2018 and 2020?", "15.3333"),
        (YEARS, "What is the difference between 2018 and 2020?", "26"),
        (YEARS, "What is the highest value from 2018 to 2019?", "12"),
        (YEARS, "What is the highest value before 2020?", None),
        (YEARS, "What is the value of the first year?", None),
        (RECEIPT, "What is the total?", "$10.00"),
        (RECEIPT, "How much did the tea cost?", "$2.20"),
        (RECEIPT, "What is the sum of soup and tea?", "10"),
        (RECEIPT, "What is the total without the tea?", None),
        (RECEIPT, "What is the most expensive drink?", None),
        (RECEIPT, "Which item has the highest value?", None),
        (RECEIPT, "What is the sum of all values?", None),
        (create_rows("Rain", Oslo="5", Rome=None, Bern="3"), "What is the highest value?", None),
        (create_rows("Rain", Oslo="5", Rome="5", Bern="3"), "Which city has the most rain?", None),
        (create_rows("Not happy", Oslo="5", Bern="3"), "Which city is the most happy?", None),
        (create_rows("Rain", Sudan="5", South_Sudan="7"), "Is South Sudan above Sudan?", "yes"),
    ],
)
def test_solver_accounts_for_whole_question_or_abstains(chart, question, expected):
    assert get_computed_answer(question, chart) == expected
