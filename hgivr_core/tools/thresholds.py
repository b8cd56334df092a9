"""How to interpret the scores of the built-in tools. Importing this loads no tool's library."""

# OWL-ViT's scores are low throughout. A score between these two is inconclusive.
ABSENT_BELOW = 0.01
PRESENT_ABOVE = 0.1
# The OWL-ViT score at which an object is as likely to be present as absent.
EVEN_ODDS_SCORE = 0.06
# RapidOCR lines with a lower score are discarded.
MIN_OCR_SCORE = 0.8
# The confidence of an answer that is computed from OCR lines.
COMPUTED_ANSWER_CONFIDENCE = 0.8
