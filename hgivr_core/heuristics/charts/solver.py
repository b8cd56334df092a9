"""Parses a whole question into a computation over a chart's values, or abstains."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from hgivr_core.answers.numbers import NumberMatch, format_number
from hgivr_core.heuristics.arithmetic import build_expression
from hgivr_core.heuristics.charts.data import YEAR_LABEL, Chart, DataPoint
from hgivr_core.heuristics.charts.selection import NOUNS, select_points
from hgivr_core.heuristics.charts.tokenizer import get_period_name, tokenize_question

RELATIONS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
}
# Longer questions are not parsed, which bounds the backtracking of the patterns.
MAX_TOKENS = 40
# A threshold this many times beyond all values is in another scale than they are.
MAX_THRESHOLD_RATIO = 30
_RELATION = rf"(?P<relation>{'|'.join(RELATIONS)}) "
_ITEM = r"(?:mark|category|period) "
_FILLER = r"(?:(?:is|has|there|value|topic|of|in) )*"
_THRESHOLD = (
    rf"(?:{_RELATION}(?:value )?)?number(?P<number>\d+) (?:value |topic )*"
    r"(?:or(?P<inclusive>ge|le) )?(?:(?:in |of )?(?:value|topic) )*"
)


@dataclass(frozen=True)
class Solution:
    """A literal `answer`, one expression, or two expressions and the `relation` between them.

    The operands of the expressions are in multiples of `scale`.
    """

    points: Sequence[DataPoint]
    scale: int = 1
    answer: str = ""
    expressions: tuple[str, ...] = ()
    relation: str = ""
    is_ratio: bool = False


def solve_chart_question(question: str, chart: Chart) -> Solution | None:
    """Plan the computation that answers a question from a chart's printed values.

    Args:
        question: The question as it was typed.
        chart: The values and captions that OCR read.

    Returns:
        The solution, or None unless one rule accounts for every word of the question.
    """
    tokenized = tokenize_question(question, chart)
    if not tokenized or tokenized.text.count(" ") > MAX_TOKENS:
        return None
    # Charts often print a symbol on the first value only. "900 g" and "1.2 kg" do not compare.
    units = {point.unit for point in chart.points}
    if len(units - {""}) > 1 or (len(units) > 1 and max(units).isalpha()):
        return None
    solver = _Solver(chart, tokenized.numbers)
    # With several series, only the legend's colors say which value a label or a rank means.
    series_counts = set(Counter(point.label for point in chart.points).values())
    if series_counts != {1}:
        counts_marks = len(series_counts) == 1 and tokenized.text.startswith("howmany mark ")
        has_legend_word = "topic " in tokenized.text
        return solver.solve_count(tokenized.text) if counts_marks and not has_legend_word else None
    rules = (
        solver.solve_count,
        solver.solve_name,
        solver.solve_alternative,
        solver.solve_amount,
        solver.solve_comparison,
    )
    return next(filter(None, (rule(tokenized.text) for rule in rules)), None)


@dataclass(frozen=True)
class _Solver:
    chart: Chart
    numbers: Sequence[NumberMatch]

    @property
    def scale(self) -> int:
        """The smallest scale, so that the calculator's rounding loses no printed digit."""
        return min(point.scale for point in self.chart.points)

    def solve_count(self, tokens: str) -> Solution | None:
        """Parse a question such as "How many bars are at least 14"."""
        match = re.fullmatch(rf"howmany ({_ITEM}|value ){_FILLER}{_THRESHOLD}", tokens)
        if not match or (points := self._filter_points(match, match[1])) is None:
            return None
        return Solution(points, scale=self.scale, answer=str(len(points)))

    def solve_name(self, tokens: str) -> Solution | None:
        """Parse a question such as "Which country has the second largest harvest"."""
        match = re.fullmatch(
            rf"(?:which (?:of )?(?P<item>{_ITEM})|which (?=has )|who |(?P<when>when )|"
            rf"what name of (?P<named>{_ITEM}(?=has ))?|which (?=is .*{_ITEM}))"
            rf"{_FILLER}(?P<predicate>.+)",
            tokens,
        )
        if not match:
            return None
        item = match["item"] or match["named"] or ""
        if threshold := re.fullmatch(_THRESHOLD, match["predicate"]):
            points = self._filter_points(threshold, item)
        elif re.match(r"(?:rank\d )?(?:max|min) ", match["predicate"]):
            points = self._select(match["predicate"] + item)
        else:
            return None
        if not points or len(points) > 1:
            return None
        is_tied = sum(point.value == points[0].value for point in self.chart.points) > 1
        # "When" needs labels that are periods. "Who" and "which country" need labels that are not.
        needs_name = tokens.startswith("who ") or item == "category "
        if is_tied or (needs_name if get_period_name(self.chart) else match["when"]):
            return None
        return Solution(points, scale=self.scale, answer=points[0].label)

    def solve_alternative(self, tokens: str) -> Solution | None:
        """Parse a question such as "Which is higher, Peru or Fiji?"."""
        match = re.fullmatch(
            rf"which (?:{_ITEM})?{_FILLER}(more|less) {NOUNS}label(\d+) or label(\d+) ", tokens
        )
        if not match:
            return None
        points = [self.chart.points[int(index)] for index in (match[2], match[3])]
        lower, higher = sorted(points, key=lambda point: point.value)
        label = higher.label if match[1] == "more" else lower.label
        return (
            Solution(points, scale=self.scale, answer=label) if lower.value < higher.value else None
        )

    def solve_amount(self, tokens: str) -> Solution | None:
        """Parse a question such as "What is the sum of the two largest bars"."""
        if match := re.fullmatch(
            rf"how(?:many|much) (more|less) {_FILLER}(.+?){_FILLER}than (.+)", tokens
        ) or re.fullmatch(r"howmuch is (?=.+ (gt|lt) )(.+ )\1 (.+)", tokens):
            operands = (match[2], match[3]) if match[1] in {"more", "gt"} else (match[3], match[2])
            solution = self._combine("minus", *operands)
            # A negative result means that the premise of the question is false.
            is_positive = solution and solution.points[0].value > solution.points[1].value
            return solution if is_positive else None
        if re.fullmatch(r"how(?:many|much) (?:is |topic )*topic (?:is )?combined ", tokens):
            return self._parse_amount("sum ")
        if match := re.fullmatch(r"howmany times (?:is )?(.+? )(?:is )?gt (.+)", tokens):
            return self._combine("ratio", match[1], match[2])
        if match := re.fullmatch(rf"how(?:many|much) {_FILLER}(label.+)", tokens):
            return self._parse_amount(match[1])
        match = re.fullmatch(r"(?:what |which (?=value )|which is (?=.*value ))?(.+)", tokens)
        # "What is the largest country?" asks for a name.
        if not match or re.fullmatch(r"(?:rank\d )?\w+ (?:topic )*(?:category|period) ", match[1]):
            return None
        return self._parse_amount(match[1])

    def solve_comparison(self, tokens: str) -> Solution | None:
        """Parse a question such as "Is the sum of Fiji and Chad greater than Peru"."""
        match = re.fullmatch(rf"is (.+? )(?:is |has (?:value )?)?{_RELATION}(.+)", tokens)
        if not match or not (left := self._parse_amount(match[1])):
            return None
        if number := re.fullmatch(r"number(\d+) (?:value |topic )*", match[3]):
            value = self._resolve_threshold(self.numbers[int(number[1])], is_ratio=left.is_ratio)
            if value is None:
                return None
            text = format_number(value if left.is_ratio else value / self.scale)
            right: Solution | None = Solution([], expressions=(text,), is_ratio=left.is_ratio)
        else:
            right = self._parse_amount(match[3], left.points)
        if not right or right.is_ratio != left.is_ratio:
            return None
        return Solution(
            [*left.points, *right.points],
            scale=self.scale,
            expressions=left.expressions + right.expressions,
            relation=match["relation"],
        )

    def _parse_amount(self, tokens: str, excluded: Sequence[DataPoint] = ()) -> Solution | None:
        if match := re.fullmatch(r"(.+ )(minus|divided) (.+)", tokens):
            operation = "ratio" if match[2] == "divided" else "minus"
            return self._combine(operation, match[1], match[3])
        if match := re.fullmatch(rf"ratio {NOUNS}(?:between )?(.+? )(?:to|and) (.+)", tokens):
            return self._combine("ratio", match[1], match[2])
        if match := re.fullmatch(rf"(?:value )?difference {NOUNS}(?:between )?(.+)", tokens):
            return self._aggregate("difference", self._select(match[1]))
        if match := re.fullmatch(r"(?:sum )?(.+ )combined ", tokens) or re.fullmatch(
            r"(.+ plus .+)", tokens
        ):
            return self._aggregate("sum", self._select(match[1].replace("plus", "and"), excluded))
        if match := re.fullmatch(r"(sum|combined|mean|median|product) (.*)", tokens):
            operation = match[1].replace("combined", "sum")
            return self._aggregate(operation, self._select(match[2], excluded, is_aggregate=True))
        points = self._select(tokens)
        if not points or len(points) > 1:
            return None
        return Solution(points, scale=self.scale, expressions=(self._format_operand(points[0]),))

    def _combine(self, operation: str, left_tokens: str, right_tokens: str) -> Solution | None:
        """Apply an operation in which the order of its two operands matters."""
        left, right = self._select(left_tokens), self._select(right_tokens)
        if not left or not right or len(left) > 1 or len(right) > 1:
            return None
        operands = (self._format_operand(point) for point in (*left, *right))
        is_ratio = operation == "ratio"
        expression = (" / " if is_ratio else " - ").join(operands)
        return Solution(
            [*left, *right], scale=self.scale, expressions=(expression,), is_ratio=is_ratio
        )

    def _aggregate(self, operation: str, points: Sequence[DataPoint] | None) -> Solution | None:
        if not points or (operation == "product" and any(point.scale > 1 for point in points)):
            return None
        expression = build_expression(operation, [point.value / self.scale for point in points])
        return Solution(points, scale=self.scale, expressions=(expression,)) if expression else None

    def _select(
        self, tokens: str, excluded: Sequence[DataPoint] = (), *, is_aggregate: bool = False
    ) -> list[DataPoint] | None:
        return select_points(tokens, self.chart, self.numbers, excluded, is_aggregate=is_aggregate)

    def _filter_points(self, match: re.Match[str], item: str) -> list[DataPoint] | None:
        """Apply a match of _THRESHOLD to all points."""
        relations = list(filter(None, (match["relation"], match["inclusive"])))
        points = self._select(f"all {item}")
        threshold = self._resolve_threshold(self.numbers[int(match["number"])])
        if len(relations) > 1 or points is None or threshold is None:
            return None
        compare = RELATIONS[relations[0] if relations else "eq"]
        return [point for point in points if compare(point.value, threshold)]

    def _resolve_threshold(self, number: NumberMatch, *, is_ratio: bool = False) -> Decimal | None:
        """Return the number's absolute value, or None if its unit or scale is in doubt."""
        units = {point.unit for point in self.chart.points}
        if get_period_name(self.chart) == "year" and YEAR_LABEL.fullmatch(number.text):
            return None
        if number.symbol and (is_ratio or number.symbol not in units):
            return None
        scales = {point.scale for point in self.chart.points}
        if is_ratio or not number.value or (number.scale == 1 and scales == {1}):
            return number.value
        if number.scale > 1 and scales != {1}:
            return number.value
        # On a chart in millions, "above 14" means 14 million, and "above 950,000" does not.
        interpretations = {number.value * scale for scale in (1, *scales)}
        magnitudes = [abs(point.value) for point in self.chart.points if point.value] or [
            Decimal(0)
        ]
        low, high = min(magnitudes) / MAX_THRESHOLD_RATIO, max(magnitudes) * MAX_THRESHOLD_RATIO
        plausible = [value for value in interpretations if low <= abs(value) <= high]
        return plausible[0] if len(plausible) == 1 else None

    def _format_operand(self, point: DataPoint) -> str:
        return format_number(point.value / self.scale)
