"""Finds the tokens, definitions and DOALL blocks of C source, without parsing it.

Nothing here is exact: a wrong guess yields a mutant that gcc rejects, or a
mutation outside a block.
"""
import re
from collections import namedtuple

TOKEN_PATTERN = re.compile(r"""
    (?P<comment>/\*.*?\*/|//[^\n]*)
  | (?P<define>\#[ \t]*define[ \t]+(?P<macro>\w+)(?P<parameters>\([^)]*\))?)
  | (?P<preprocessor>\#[ \t]*(?:include|pragma|if|elif|else|endif|undef|error|line)
                     (?:\\\n|[^\n])*)
  | (?P<string>(?:u8|[LuU])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))
  | (?P<number>\.?\d(?:[eEpP][+-]|[\w.])*)
  | (?P<identifier>[A-Za-z_]\w*)
  | (?P<operator>\.\.\.|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|[^\s\\])
""", re.VERBOSE | re.DOTALL)
DIRECTIVE_PATTERN = re.compile(
    r"(?:/\*|//)\s*(DOALL_BEGIN|DOALL_END|DISTANCE(?=\s+\w+\s*\())"
    r"|(?i:#\s*pragma\s+(DOALL\w*|DISTANCE))")
KEYWORDS = frozenset("""
    asm auto bool break case char const constexpr continue default do double else enum
    extern false float for goto if inline int long nullptr register restrict return
    short signed sizeof static static_assert struct switch true typedef typeof union
    unsigned void volatile while""".split())


class Token(namedtuple("Token", "kind text start")):
    @property
    def end(self):
        return self.start + len(self.text)


# `start` and `end` are offsets in the text. Definitions with equal signatures are
# likely to accept the same calls; that of an object-like macro is None.
Definition = namedtuple("Definition", "name start end signature")
# `directives` are the tokens that mark the block, DISTANCE included.
Block = namedtuple("Block", "start end directives")


def tokenize(text):
    return [Token(match.lastgroup, match[0], match.start())
            for match in TOKEN_PATTERN.finditer(text)]


def get_directive_name(token):
    match = DIRECTIVE_PATTERN.match(token.text)
    return match and match[match.lastindex].upper()


class CSource:
    def __init__(self, text):
        self.text = text
        all_tokens = tokenize(text)
        self.tokens = [token for token in all_tokens
                       if token.kind not in ("comment", "preprocessor")]
        self.identifiers = {token.text for token in self.tokens
                            if token.kind == "identifier"} - KEYWORDS
        macros = [self._parse_macro(token) for token in self.tokens
                  if token.kind == "define"]
        self.identifiers |= {macro.name for macro in macros}
        self._code = [token for token in self.tokens if not any(
            macro.start <= token.start < macro.end for macro in macros)]
        self.definitions = macros + list(self._find_functions())
        self.blocks = self._find_blocks(list(filter(get_directive_name, all_tokens)))

    def _parse_macro(self, token):
        match = TOKEN_PATTERN.match(token.text)
        line = re.compile(r"(?:\\\r?\n|[^\n])*").match(self.text, token.start)
        signature = match["parameters"] and ("macro", match["parameters"].count(","))
        return Definition(match["macro"], token.start, line.end(), signature)

    def _find_functions(self):
        depth, header, name = 0, [], None
        for token in self._code:
            if depth == 0 and token.text == "{":
                name, signature = self._parse_header(header)
            elif depth == 0:
                header.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if depth == 0 and token.text == "}":
                if name:
                    yield Definition(name.text, name.start, token.end, signature)
                header = []

    @staticmethod
    def _parse_header(tokens):
        """Returns the name token and signature of the function whose body follows
        `tokens`, or (None, None) if the braces are not a function body."""
        texts = [token.text for token in tokens]
        if ")" not in texts or texts[-1] not in (")", ";"):
            return None, None
        start = len(texts) - texts[::-1].index(")")
        end, depth = start, 0
        while start > 1:
            start -= 1
            depth += (texts[start] == ")") - (texts[start] == "(")
            if depth == 0:
                break
        parameters = texts[start:end]
        return tokens[start - 1], (texts[start - 2] == "void", parameters.count(","),
                                   parameters.count("*") + parameters.count("["))

    def _find_statement_end(self, start):
        tokens = [token for token in self._code if token.start >= start]
        depth = 0
        for token, following in zip(tokens, tokens[1:]):
            depth += (token.text in ("(", "{")) - (token.text in (")", "}"))
            if depth == 0 and token.text in (";", "}") and following.text != "else":
                return token.end
        return len(self.text)

    def _find_blocks(self, directives):
        blocks, open_directives, distances = [], [], []
        for token in directives:
            name = get_directive_name(token)
            if name == "DOALL":
                blocks.append(
                    Block(token.start, self._find_statement_end(token.end), [token]))
            elif name == "DOALL_BEGIN":
                open_directives.append(token)
            elif name == "DISTANCE":
                distances.append(token)
            elif open_directives:
                begin = open_directives.pop()
                blocks.append(Block(begin.start, token.end, [begin, token]))
        if open_directives:
            # Conditional compilation chooses among the directives.
            return [Block(directives[0].start, directives[-1].end, directives)]
        blocks.sort()
        for token in distances:
            for block in [block for block in blocks if block.end > token.start][:1]:
                block.directives.append(token)
        return blocks

    def find_reachable_ranges(self, block):
        """Returns (start, end) of `block` and of the functions and macros that it
        uses, directly or not."""
        ranges = [(block.start, block.end)]
        for start, end in ranges:
            names = {token.text for token in self.tokens if start <= token.start < end}
            ranges += [(definition.start, definition.end)
                       for definition in self.definitions if definition.name in names
                       and (definition.start, definition.end) not in ranges]
        return ranges
