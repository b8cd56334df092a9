"""Tests a step or an answer against the calculator, OCR and the detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hgivr_core.answers.numbers import find_numbers
from hgivr_core.engine import Run, Steps, define_prompt
from hgivr_core.engine.moves import ToolResultCache, correct_equations, select_views
from hgivr_core.engine.moves.printed_values import (
    OcrResults,
    describe_field,
    find_requested_field,
    list_fields,
)
from hgivr_core.engine.moves.prompts import format_question
from hgivr_core.engine.moves.views import are_photographs, find_named_views
from hgivr_core.heuristics.claims import (
    attributes_quotation_to_image,
    find_quotations,
    is_assertive,
    is_bare_quotation,
    may_cite_printed_text,
    split_clauses,
)
from hgivr_core.heuristics.equations import find_equations, has_words_beside_equations
from hgivr_core.heuristics.fields import compare_values, find_field, parse_field_statement
from hgivr_core.heuristics.objects import (
    find_asserted_objects,
    parse_presence_question,
    parse_presence_statement,
)
from hgivr_core.heuristics.questions import get_polarity
from hgivr_core.heuristics.sentences import convert_to_clause, is_claim
from hgivr_core.heuristics.words import split_words
from hgivr_core.messages import ImageReference
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent
from hgivr_core.verifiers.base import Step, Verifier

CALCULATOR_FEEDBACK = define_prompt("tool.calculator-feedback", "By the calculator: {step}")
TRANSCRIPT_FEEDBACK = define_prompt(
    "tool.transcript-feedback",
    "Read again at another size, {percentage} of the numbers are the same.",
)
QUOTATION_FEEDBACK = define_prompt(
    "tool.quotation-feedback", 'The picture does not say "{quotation}".'
)
DETECTOR_FEEDBACK = define_prompt(
    "tool.detector-feedback", "The detector finds {determiner} {object}."
)
MIN_TRANSCRIPT_NUMBERS = 2
MIN_TRANSCRIPT_AGREEMENT = 0.5
NOT_TESTABLE = "No tool can test this."


@dataclass(frozen=True)
class ToolVerifier(Verifier):
    """Passes what a tool confirms in full, fails what one contradicts, and otherwise abstains.

    Attributes:
        tool_results: The run's OCR and detection results.
    """

    name = "tool"
    tool_results: ToolResultCache

    def verify_step(self, run: Run, step: Step) -> Steps[Verdict]:
        """Test the equations of `step`, or else its printed text, or else its objects."""
        if find_equations(step.text):
            return (yield from self._verify_equations(run, step.text))
        if step.action == "ocr":
            return (yield from self._verify_transcript(run, step.text))
        claim = convert_to_clause(step.text, run.media_context.noun)
        views = select_views(run, step.text)
        if step.action == "detect":
            return (yield from self._verify_objects(run, claim, views, rescale=True))
        if step.action in {"calculate", "retrieve"} or not is_claim(step.text):
            return self.abstain(NOT_TESTABLE)
        if self.tool_results.has_text and may_cite_printed_text(step.text):
            ocr_results = yield from self.tool_results.read_text(views)
            if verdict := self._verify_printed_text(run, claim, ocr_results):
                return verdict
        if not are_photographs(run, views):
            return self.abstain(NOT_TESTABLE)
        return (yield from self._verify_objects(run, claim, views, rescale=False))

    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[Verdict]:
        """Test `answer`. That it is printed somewhere does not show that it is correct."""
        cache = self.tool_results
        if answer.text is None:
            return self.abstain()
        if cache.is_computed(answer):
            evidence = "It follows from the values that OCR read."
            return self.create_verdict(passed=True, evidence=evidence)
        polarity = get_polarity(run.question, answer)
        if polarity is not None and (name := parse_presence_question(run.question.text)):
            return (yield from self._verify_presence(run, {name: polarity}, cache.question_views))
        if cache.has_text:
            field = find_requested_field(run, (yield from cache.read_text(cache.question_views)))
            if field and (is_equal := compare_values(answer.text, field.value)) is not None:
                return self.create_verdict(passed=is_equal, evidence=describe_field(field))
        return self.abstain(NOT_TESTABLE)

    def _verify_equations(self, run: Run, text: str) -> Steps[Verdict]:
        corrected_text = yield from correct_equations(text)
        computed_answer = self.tool_results.computed_answer
        has_verified_operands = computed_answer is not None and computed_answer.step == text
        # A correct equation confirms neither the operands that the model chose nor its other words.
        has_other_claims = has_words_beside_equations(convert_to_clause(text, ""))
        if corrected_text == text and has_other_claims and not has_verified_operands:
            return self.abstain("Only the arithmetic is confirmed.")
        evidence = run.format_prompt(CALCULATOR_FEEDBACK, step=corrected_text)
        return self.create_verdict(passed=corrected_text == text, evidence=evidence)

    def _verify_transcript(self, run: Run, text: str) -> Steps[Verdict]:
        """Compare the numbers of an OCR step with those that OCR reads in rescaled copies."""
        cache = self.tool_results
        for view in cache.question_views:
            text = text.replace(view.caption, "")
        numbers = find_numbers(text)
        if len(numbers) < MIN_TRANSCRIPT_NUMBERS or "ocr" in cache.rescaled_tools:
            return self.abstain(NOT_TESTABLE)
        ocr_results = yield from cache.read_text(cache.question_views, rescale=True)
        values = {number.value for number in find_numbers("; ".join(_list_lines(ocr_results)))}
        agreement = sum(number.value in values for number in numbers) / len(numbers)
        return self.create_verdict(
            passed=agreement >= MIN_TRANSCRIPT_AGREEMENT,
            evidence=run.format_prompt(TRANSCRIPT_FEEDBACK, percentage=f"{agreement:.0%}"),
            raw=round(agreement, 4),
        )

    def _verify_printed_text(self, run: Run, claim: str, ocr_results: OcrResults) -> Verdict | None:
        if not is_assertive(claim) or not any(ocr_results.values()):
            return None
        if find_quotations(claim):
            verdict = self._verify_quotations(run, claim, ocr_results)
        else:
            verdict = self._verify_fields(claim, ocr_results)
        # A frame that OCR did not read may print what the claim says.
        return None if verdict and not verdict.passed and run.media_context.media.video else verdict

    def _verify_quotations(self, run: Run, claim: str, ocr_results: OcrResults) -> Verdict | None:
        printed_words = split_words(" ".join(_list_lines(ocr_results)))
        known_words = {*printed_words, *split_words(format_question(run.question))}
        quotations = {quotation: split_words(quotation) for quotation in find_quotations(claim)}
        for quotation, words in quotations.items():
            is_missing = words and sum(word in known_words for word in words) * 2 <= len(words)
            if is_missing and attributes_quotation_to_image(claim):
                feedback = run.format_prompt(QUOTATION_FEEDBACK, quotation=quotation)
                return self.create_verdict(passed=False, evidence=feedback)
        printed_text = f" {' '.join(printed_words)} "
        is_printed = all(f" {' '.join(words)} " in printed_text for words in quotations.values())
        if is_printed and is_bare_quotation(claim):
            return self.create_verdict(passed=True, evidence="OCR reads the same text.")
        return None

    def _verify_fields(self, claim: str, ocr_results: OcrResults) -> Verdict | None:
        fields, comparisons = list_fields(ocr_results), []
        for clause in split_clauses(claim):
            statement = parse_field_statement(clause)
            field = find_field(statement[0], fields) if statement else None
            is_equal = compare_values(statement[1], field.value) if statement and field else None
            # A clause that is not parsed may qualify the others, as "Last year, ..." does.
            if not field or is_equal is None:
                return None
            comparisons.append((field, is_equal))
        passed = all(is_equal for _, is_equal in comparisons)
        sentences = [describe_field(field) for field, is_equal in comparisons if is_equal == passed]
        return self.create_verdict(passed=passed, evidence=" ".join(sentences))

    def _verify_objects(
        self, run: Run, claim: str, views: Sequence[ImageReference], *, rescale: bool
    ) -> Steps[Verdict]:
        statement = parse_presence_statement(claim)
        claimed_presence = statement or dict.fromkeys(find_asserted_objects(claim), True)
        verdict = yield from self._verify_presence(run, claimed_presence, views, rescale=rescale)
        if verdict.passed and not statement:
            # The objects are present, but the claim says more about them than that.
            return self.abstain(NOT_TESTABLE)
        is_ambiguous = len(run.media_context.media.images) > 1 and not find_named_views(run, claim)
        if verdict.passed is False and is_ambiguous and not all(claimed_presence.values()):
            # "There is no dog" may be about only one of the images.
            return self.abstain(NOT_TESTABLE)
        return verdict

    def _verify_presence(
        self,
        run: Run,
        claimed_presence: Mapping[str, bool],
        views: Sequence[ImageReference],
        *,
        rescale: bool = False,
    ) -> Steps[Verdict]:
        names = list(claimed_presence)
        detections = yield from self.tool_results.detect_objects(names, views, rescale=rescale)
        verdicts = [
            self.create_verdict(
                passed=detection.is_present == claimed_presence[name],
                evidence=run.format_prompt(
                    DETECTOR_FEEDBACK, determiner="a" if detection.is_present else "no", object=name
                ),
                raw=detection.result.score,
            )
            for name, detection in detections.items()
            if detection.is_present is not None
        ]
        if failure := next((verdict for verdict in verdicts if not verdict.passed), None):
            return failure
        is_complete = bool(verdicts) and len(verdicts) == len(names)
        return verdicts[-1] if is_complete else self.abstain(NOT_TESTABLE)


def _list_lines(ocr_results: OcrResults) -> list[str]:
    return [line.text for lines in ocr_results.values() for line in lines]
