"""Parameters are validated before any model loads."""

import pytest

from hgivr_core import InputError, stream
from tests.scripted_model import CHOICES, IMAGE


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"strategy": "magic"}, "Unknown strategy 'magic'; choose from hgivr"),
        ({"options": {"speed": 1}}, "Unknown option for strategy 'hgivr': speed; choose from"),
        ({"options": {"max_answers": 0}}, "max_answers=0 .expected greater than or equal to 1"),
        ({"detail": "ultra"}, "Unknown detail 'ultra'"),
        ({"start": ["A step."]}, "cannot start from given steps"),
        ({"choices": CHOICES, "expected": "fish"}, "none of the choices"),
    ],
)
def test_create_task_refuses_invalid_parameter(settings, cause):
    with pytest.raises(InputError, match=cause):
        stream(IMAGE, "Which?", model="no/such-model", **settings)
