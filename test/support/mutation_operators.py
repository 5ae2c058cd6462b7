"""The single changes that the mutation tester can make to C source.

Each operator is a generator over one token position. It follows the grammar of C
alone, and knows nothing of what adppg-cc recognizes.
"""
import re
from collections import namedtuple

from c_source import KEYWORDS

# Replaces text[start:end] by one of `replacements`.
Site = namedtuple("Site", "start end replacements")

TYPE_WORD = re.compile(r"(char|short|int|long|signed|unsigned|float|double|_Bool|bool"
                       r"|size_t|ptrdiff_t|u?int(8|16|32|64|ptr)_t)$")
TYPES = ["_Bool", "char", "signed char", "unsigned char", "short", "unsigned short",
         "int", "unsigned", "long", "unsigned long", "long long", "float", "double",
         "long double"]

ASSIGNMENT_OPERATORS = "= += -= *= /= %= &= |= ^= <<= >>=".split()
BINARY_OPERATOR_GROUPS = [ASSIGNMENT_OPERATORS, *map(str.split, [
    "+ - * /", "+ - * / % & | ^ << >>", "< <= > >= == !=", "&& || & |"])]
BINARY_OPERATORS = {operator for group in BINARY_OPERATOR_GROUPS for operator in group}
UNARY_OPERATOR_GROUPS = ["- + ! ~".split(), ["++", "--"], ["break", "continue"]]

MATH_FUNCTION_GROUPS = list(map(str.split, [
    "fmax fmin fmaxmag fminmag fdim fmod remainder copysign hypot pow atan2 nextafter",
    "sqrt cbrt fabs exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan "
    "sinh cosh tanh erf erfc lgamma tgamma floor ceil trunc round rint nearbyint logb",
    "floor ceil trunc round rint nearbyint fabs", "lround lrint", "llround llrint",
    "ldexp scalbn", "creal cimag cabs carg", "cexp clog csqrt csin ccos conj"]))
LIBRARY_FUNCTION_GROUPS = [
    *([name + suffix for name in group]
      for group in MATH_FUNCTION_GROUPS for suffix in ("", "f", "l")),
    *([name, name + "f", name + "l"]
      for group in MATH_FUNCTION_GROUPS for name in group),
    *map(str.split, [
        "memcpy memmove", "strcpy strcat stpcpy", "strncpy strncat stpncpy",
        "strcmp strcoll", "strncmp memcmp", "strchr strrchr", "strspn strcspn",
        "strstr strpbrk", "abs labs llabs", "atoi atol atoll atof", "strtol strtoul",
        "strtod strtof", "toupper tolower isalpha isdigit isalnum isspace isupper",
        "isnan isinf isfinite isnormal signbit", "rand random lrand48 mrand48",
        "srand srandom srand48", "putc fputc", "getc fgetc", "puts printf",
        "exit _Exit quick_exit", "fflush ferror feof"])]
# These calls have siblings that glibc declares only under _GNU_SOURCE.
CALLS_WITH_GNU_SIBLINGS = re.compile(r"\bf(max|min|dim)[fl]?\b")

COMPILER_OPTIONS = [
    "-fwrapv", "-ftrapv", "-funsigned-char", "-fsigned-char", "-fshort-enums",
    "-funsigned-bitfields", "-fsingle-precision-constant", "-frounding-math",
    "-fsignaling-nans", "-fno-math-errno", "-fno-trapping-math", "-fno-builtin",
    "-fno-strict-aliasing", "-fno-strict-overflow", "-fno-inline", "-fcommon",
    "-fgnu89-inline", "-fPIC", "-flto", "-fstack-protector-all", "-fopenmp-simd", "-g",
    "-DNDEBUG", "-std=c99", "-std=c11", "-std=gnu99", "-std=gnu2x",
    "-march=native -ffp-contract=off"]


def get_siblings(name, groups):
    return [other for group in groups if name in group
            for other in group if other != name]


def is_type_word(token):
    return TYPE_WORD.match(token.text)


def is_operand(token):
    return token.kind in ("number", "string") or (
        token.kind == "identifier" and token.text not in KEYWORDS
        and not is_type_word(token))


def find_type_end(tokens, index):
    """Returns the index after the arithmetic type that starts at `index`, or None."""
    if not is_type_word(tokens[index]) or is_type_word(tokens[index - 1]):
        return None
    while is_type_word(tokens[index]):
        index += 1
    return index


def is_cast(tokens, start, end):
    return (tokens[start - 1].text == "(" and tokens[end].text == ")"
            and tokens[start - 2].text != "sizeof"
            and not is_operand(tokens[start - 2]))


def mutate_integer_literal(source, index):
    token = source.tokens[index]
    match = re.fullmatch(r"(0[xX][\da-fA-F]+|0|[1-9]\d*)([uUlL]*)", token.text)
    if match:
        value = int(match[1], 0)
        values = {value + 1, value - 1, value + 2, 2 * value, value // 2, -value, 0, 1}
        yield Site(token.start, token.end, [
            *(f"{other}{match[2]}" if other >= 0 else f"({other}{match[2]})"
              for other in sorted(values - {value})),
            *(f"{value}{suffix}" for suffix in ("u", "L", ".5") if suffix != match[2])])


def mutate_floating_literal(source, index):
    token = source.tokens[index]
    match = re.fullmatch(r"((?=.*[.eE])[\d.]+(?:[eE][+-]?\d+)?)([fFlL]?)", token.text)
    if match and token.kind == "number":
        value = float(match[1])
        values = {value + 0.25, value + 1, 2 * value, value / 3, value * 1.001, -value,
                  0.0, 1.0, 1e30, 1e-30}
        yield Site(token.start, token.end, [
            *(f"({other!r}{match[2]})" for other in sorted(values - {value})),
            *(match[1] + suffix for suffix in ("", "f", "L") if suffix != match[2]),
            f"{value:.0f}"])


def mutate_operator(source, index):
    previous, token = source.tokens[index - 1], source.tokens[index]
    is_binary = token.text in BINARY_OPERATORS and (
        is_operand(previous) or previous.text in (")", "]", "++", "--"))
    siblings = get_siblings(
        token.text, BINARY_OPERATOR_GROUPS if is_binary else UNARY_OPERATOR_GROUPS)
    is_initializer = token.text == "=" and is_type_word(source.tokens[index - 2])
    if siblings and not is_initializer:
        yield Site(token.start, token.end, siblings)


def mutate_type(source, index):
    tokens = source.tokens
    end = find_type_end(tokens, index)
    # A pointer cast to another type would violate the aliasing rules, which no
    # sanitizer detects.
    if end and tokens[end].text not in ("main", "argc") and (
            [token.text for token in tokens[end:end + 2]] != ["*", ")"]):
        current = " ".join(token.text for token in tokens[index:end])
        yield Site(tokens[index].start, tokens[end - 1].end,
                   [name for name in TYPES if name != current])


def mutate_cast(source, index):
    tokens = source.tokens
    end = find_type_end(tokens, index)
    if end and is_cast(tokens, index, end):
        start_offset, end_offset = tokens[index - 1].start, tokens[end].end
        yield Site(start_offset, end_offset, [""])
        yield Site(start_offset, end_offset, [
            f"({name})" for name in TYPES
            if f"({name})" != source.text[start_offset:end_offset]])


def add_cast(source, index):
    previous, token, following = source.tokens[index - 1:index + 2]
    if ((is_operand(token) or token.text == "(") and token.kind != "string"
            and previous.text in {*BINARY_OPERATORS, "(", "[", "?", ":", "return"}
            and following.text not in (*ASSIGNMENT_OPERATORS, "++", "--")
            and not is_type_word(source.tokens[index - 2])):
        yield Site(token.start, token.start, [f"({name})" for name in TYPES])


def mutate_callee(source, index):
    token, following = source.tokens[index:index + 2]
    if following.text != "(" or not is_operand(token):
        return
    siblings = get_siblings(token.text, LIBRARY_FUNCTION_GROUPS)
    for callee in source.definitions:
        if callee.name == token.text and callee.signature:
            siblings = [other.name for other in source.definitions
                        if other.signature == callee.signature
                        and other.name not in (callee.name, "main")
                        and callee.start != token.start]
    if siblings:
        yield Site(token.start, token.end, siblings)


# The relative frequency of each operator, where it has a site.
OPERATOR_WEIGHTS = {
    mutate_integer_literal: 4, mutate_floating_literal: 3, mutate_operator: 6,
    mutate_type: 4, mutate_cast: 2, add_cast: 4, mutate_callee: 2}


def find_sites(source):
    """Returns the sites of each operator in the CSource."""
    return {operator: [site for index in range(2, len(source.tokens) - 2)
                       for site in operator(source, index)]
            for operator in OPERATOR_WEIGHTS}
