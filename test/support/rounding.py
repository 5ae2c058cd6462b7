"""Decides whether two results differ only by the rounding of a regrouped sum."""
import re
from decimal import Decimal

NUMBER = re.compile(rb"(-?(?:0x[\da-f.]+p[+-]?\d+|\d+(?:\.\d+)?(?:e[+-]?\d+)?))")
DOUBLE_TOLERANCE, FLOAT_TOLERANCE = Decimal("1e-10"), Decimal("1e-3")
# A sum that cancels leaves an error that is large relative to its value.
ABSOLUTE_TOLERANCE_FACTOR = Decimal("1e-3")
# With fewer digits, one unit in the last place is not evidence of rounding.
MIN_SIGNIFICANT_DIGITS = 4


def parse_number(text):
    return Decimal(float.fromhex(text.decode()) if b"x" in text else text.decode())


def are_numbers_close(actual_text, expected_text, tolerance):
    if actual_text == expected_text:
        return True
    if not re.search(rb"[.ep]", actual_text + expected_text):
        return False
    actual, expected = parse_number(actual_text), parse_number(expected_text)
    limit = tolerance * max(abs(expected), ABSOLUTE_TOLERANCE_FACTOR)
    _, digits, exponent = min(actual.as_tuple(), expected.as_tuple(),
                              key=lambda number: number.exponent)
    if len(digits) >= MIN_SIGNIFICANT_DIGITS:
        limit += Decimal(1).scaleb(exponent)
    return abs(actual - expected) <= limit


def are_texts_close(actual, expected, tolerance):
    actual_parts, expected_parts = NUMBER.split(actual), NUMBER.split(expected)
    # The parts alternate between text and numbers. Padding follows a number's width.
    return ([part.split() for part in actual_parts[::2]] ==
            [part.split() for part in expected_parts[::2]] and
            all(are_numbers_close(*pair, tolerance)
                for pair in zip(actual_parts[1::2], expected_parts[1::2])))


def is_within_rounding(actual, expected, source_text):
    """Compares two Results of the program `source_text`. Integers, text, infinities
    and NaNs must be equal."""
    has_float = re.search(r"\bfloat\b", source_text)
    tolerance = FLOAT_TOLERANCE if has_float else DOUBLE_TOLERANCE
    return (actual.exit_status == expected.exit_status
            and actual.files.keys() == expected.files.keys()
            and are_texts_close(actual.stdout, expected.stdout, tolerance)
            and all(are_texts_close(actual.files[name], contents, tolerance)
                    for name, contents in expected.files.items()))
