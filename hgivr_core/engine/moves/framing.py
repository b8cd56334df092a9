"""The text that a strategy puts around the question."""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.answers import Example
from hgivr_core.engine.moves.prompts import format_examples, format_question
from hgivr_core.engine.run import Run
from hgivr_core.messages import TextPart

STYLE_EXAMPLE_COUNT = 3


@dataclass(frozen=True)
class Framing:
    """What a strategy adds to a prompt that holds the question.

    Attributes:
        before: Text before the question. As parts, it can carry drop priorities.
        after: Text between the question and the operation's own instruction.
        examples: Worked examples, in place of those that the `style` option would add.
    """

    before: str | Sequence[TextPart] = ""
    after: str = ""
    examples: Sequence[Example] | None = None

    def build_prompt(self, run: Run, instruction: str) -> tuple[TextPart, ...]:
        """Join the examples, `before`, the question, `after` and `instruction` with line feeds."""
        examples = self.examples
        if examples is None:
            examples = run.pool[:STYLE_EXAMPLE_COUNT] if run.options.style == "complex-cot" else ()
        head = format_examples(run, examples)
        tail = "\n".join(filter(None, [format_question(run.question), self.after, instruction]))
        if isinstance(self.before, str) or not self.before:
            lines = filter(None, [head, self.before or "", tail])
            return (TextPart(text="\n".join(map(str, lines))),)
        return TextPart(text=head and f"{head}\n"), *self.before, TextPart(text=f"\n{tail}")


NO_FRAMING = Framing()
