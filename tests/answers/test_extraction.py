import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hgivr_core import extract_answer
from hgivr_core.answers import Question, parse_answer

PETS = ["cat", "dog", "teddy bear", "teddy"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("B", "dog"),
        ("(b)", "dog"),
        ("b.", "dog"),
        ("**B**", "dog"),
        ("$B$", "dog"),
        ("[B]", "dog"),
        (r"\boxed{\text{B}}", "dog"),
        ("<answer>B</answer>", "dog"),
        ("The answer is: **B. dog**", "dog"),
        ("The answer is\n\nB", "dog"),
        ("The answer is A.", "cat"),
        ("The answer is A because of the ears.", "cat"),
        ("The answer is a dog.", "dog"),
        ("A dog is in the picture.", "dog"),
        ("The answer is A. On reflection, the answer is B.", "dog"),
        ("Answer: A\nWait, it is B.", "dog"),
        ("I considered (A), but no. **B**", "dog"),
        ("It is not a cat, it is a dog.", "dog"),
        ("It is a dog rather than a cat.", "dog"),
        ("(A) is wrong. (B) fits.", "dog"),
        ("<think>The answer is A</think>B", "dog"),
        ("The answer is A</think>B", "dog"),
        ("It is a teddy bear.", "teddy bear"),
        ("Teddy", "teddy"),
        ("答案是B", "dog"),
        ("正解はBです。", "dog"),
        ("Die Antwort ist B.", "dog"),
        ("不是B", None),
        ("<|begin_of_box|>B<|end_of_box|>", "dog"),
        ("◁think▷The answer is A.◁/think▷B<end_of_turn>", "dog"),
        ('{"answer": "b", "note": "Option A is close."}', "dog"),
        ("Answer: A & B", None),
        ("A small animal sits there.", None),
        ("The answer is not A.", None),
        ("Option A is incorrect.", None),
        ("It is not a cat.", None),
        ("A or B", None),
        ("It could be a cat or a dog.", None),
        ("A. cat\nB. dog\nC. teddy bear", None),
        ("<think>The answer is A", None),
        ("Don't know", None),
        ("I cannot tell whether it is a cat.", None),
        ("The answer is E.", None),
        ("The category is unclear.", None),
        ("", None),
    ],
)
def test_extract_answer_picks_choice(reply, expected):
    assert extract_answer(reply, choices=PETS) == expected


def test_extract_answer_does_not_read_pronoun_as_option():
    options = [f"option {word}" for word in "red tan ash sky sun sea fog ice oak".split()]  # noqa: SIM905
    assert extract_answer("I think it is hard to see.", options) is None
    assert extract_answer("The answer is I.", options) == "option oak"


@pytest.mark.parametrize("choices", [["A-", "A+", "AB"], ["5", "Cannot be determined"]])
def test_extract_answer_returns_option_that_reply_equals(choices):
    for choice in choices:
        assert extract_answer(choice, choices) == choice
        assert extract_answer(f"The answer is {choice}.", choices) == choice


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Is it red?", "Yes, it is.", "yes"),
        ("Is it red?", "No it is blue.", "no"),
        ("Is it red?", "No idea.", None),
        ("Is it red?", "Yes at first glance. But the answer is no.", "no"),
        ("Is there a horse in the photo?", "There is no horse in the photo.", "no"),
        ("Is the lamp on?", "The lamp is on.", "yes"),
        ("Is the gate shut?", "The gate isn't shut.", "no"),
        ("Are there any boats?", "No boats are visible.", "no"),
        ("Is it red or blue?", "Blue.", "Blue"),
        ("Is the car red or blue?", "The car is blue.", "blue"),
        ("How many cups?", "Two.", "2"),
        ("How many cups?", "three hundred and five", "305"),
        ("How many cups?", "There are twenty-one cups.", "21"),
        ("How many cups?", "None", "0"),
        ("How many boats are there?", "There are no boats.", "0"),
        ("How many boats are there?", "I see 6 boats at the 2 piers.", "6"),
        ("How many boats are there?", "Four boats. The nearest one is blue.", "4"),
        ("How many boats are red?", "3 of the 8", "3"),
        ("How many boats are there?", "港口有5艘船。", "5"),
        ("How many bars are below 40?", "There are 3 bars below 40.", "3"),
        ("What is the total?", "So 1,000 + 250 = 1,250.", "1,250"),
        ("What is the total?", "The total is $7.80.", "$7.80"),
        ("How much does it cost?", "It costs $4.99.", "$4.99"),
        ("What is the total?", "Total: 12.50", "12.50"),
        ("What is the total?", "34 200", "34200"),
        ("What is the difference?", "The gap was −€15.", "-15"),
        ("What is the difference?", "minus eight", "-8"),
        ("What is the value of y?", r"Thus \boxed{\dfrac{2}{7}}", "2/7"),
        ("What is the value of y?", r"It is $5\sqrt{2}$.", r"5\sqrt{2}"),
        ("What is the angle?", r"\boxed{30^{\circ}}", "30°"),
        ("How many cups?", "I don't know.", None),
        ("How many cups?", "I'm sorry, but I cannot answer that. Please say more.", None),
        ("What colour is the car?", "The car is red.", "red"),
        ("What colour is the car?", "The car is red. It is parked by a wall.", "red"),
        ("What colour is the car?", "Red. It has a glossy finish.", "Red"),
        ("What is the order number?", "The order number is PO-77-0310.", "PO-77-0310"),
        ("Which city?", "The answer is St. Louis.", "St. Louis"),
        ("What is it?", "The answer is teddy bear because of the fur.", "teddy bear"),
        ("What is it?", '```json\n{"final_answer": "a kite", "why": "string"}\n```', "a kite"),
        ("What is the total?", '{"answer": 7.80}', "7.80"),
        ("What is it?", "<|channel>thought A hat?<channel|>A kite<|im_end|>", "A kite"),
        ("What is it?", "[THINK]The answer is a hat", None),
        ("Что это?", "Кошка.", "Кошка"),
        ("", "Don't know", None),
    ],
)
def test_extract_answer_picks_open_answer(question, reply, expected):
    assert extract_answer(reply, question=question) == expected


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Is it red?", "I notice a ball"),
        ("Is there a red cup?", "There is no blue cup"),
        ("Can you read the sign?", "No parking"),
        ("Can you see which bus it is?", "the night bus"),
        ("What is the serial number?", "SN 004-118"),
        ("What is the phone number?", "612 345 678"),
        ("What is the postcode?", "00501"),
        ("How much time is left?", "1 hour 20 minutes"),
        ("How much does it weigh?", "3.2 kg"),
        ("How much tea is left?", "About half of the pot"),
        ("How many people are there?", "More than 20"),
        ("How many cups are there?", "There are no red cups"),
        ("What is the difference between the mugs?", "The left mug has 2 handles"),
        ("Which is taller, the tree or the house?", "The tree is taller"),
        ("What is the value of x?", "x = -2 or x = 3"),
        ("What is the mean?", "one half"),
        ("How many cups are there?", "1 " * 20_000 + "cups"),
        ("Which band is this?", "One Direction"),
        ("Which light is on?", "None"),
        ("What does the poster say?", "This is the way"),
        ("What is the variable called?", "$HOME/$USER"),
        ("What is the method called?", "__init__"),
        ("Which symbol is shown?", "?"),
        ("What is the area?", "12 m²"),
        ("What is it?", "I'm not sure, but it looks like a kite"),
        ("Why is he frowning?", "He is unable to open the jar because his hands are wet"),
        ("What is she doing?", "She stands on a ladder and paints the top of a wall with a roller"),
        ("Describe this.", "A board says the answer is 5. A teacher points at it."),
        ("What is on the list?", "Milk\nEggs\nBread"),
    ],
    ids=lambda text: text[:30],
)
def test_extract_answer_keeps_reply_whole(question, reply):
    assert extract_answer(reply, question=question) == reply


@pytest.mark.parametrize(
    ("answer_type", "question", "reply", "expected"),
    [
        ("number", "Wie viele?", "Ich sehe 4 Tassen.", "4"),
        ("long", "How many cups?", "There are two cups.", "There are two cups"),
        ("short", "How many cups?", "None", "None"),
        ("yes-no", "Rot?", "No it is blue.", "no"),
    ],
)
def test_extract_answer_prefers_answer_type_to_guess(answer_type, question, reply, expected):
    assert extract_answer(reply, question=question, answer_type=answer_type) == expected


def test_parse_answer_records_rule():
    question = Question(text="?", choices=tuple(PETS))
    rules = [parse_answer(r, question).rule for r in ("Answer: B", "B", "Surely a dog", "Hm")]
    assert rules == [
        "stated answer",
        "opens with the option",
        "last option named",
        "no answer found",
    ]


PIECES = st.sampled_from(
    ["answer is", "A", "(B)", "**", "not", "cat", "\n", ".", "1,0", "<think>", "no"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(PIECES | st.text(max_size=8)).map(" ".join))
def test_extract_answer_returns_option_or_none_for_any_reply(reply):
    assert extract_answer(reply, PETS) in {*PETS, None}
    assert extract_answer(reply, question="Is it?") != ""
    assert extract_answer(reply, question="How many?") != ""
    assert extract_answer(reply) != ""
