"""Writes the loop program of a seed, for random_loops.py.

Each program has one right output. Subscripts stay in range, arithmetic that
may overflow is unsigned, and whatever a floating sum adds is exact.
"""
import random

INTEGERS = ["unsigned", "unsigned", "int", "int", "long", "unsigned long", "short",
            "unsigned short", "signed char", "unsigned char"]
FLOATS = ["double", "float"]
TABLES = ["m@", "u@", "rows"]
FLATS = ["g@", "p", "q", "local"]
ALIAS_ROOM = 40


def filler(kind):
    return "fill_" + kind.replace(" ", "_")


# Inlining these would take most of the compile time.
PRELUDE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define APART static __attribute__((noinline, unused))
#define FILL(name, T, limit) APART void name(T *v, int n, unsigned x) { \\
  for (int i = 0; i < n; i++) v[i] = ((x + i) * 2654435761u >> 7) % limit; }
static int clamp(int k, int n) { return k < 0 ? 0 : k >= n ? n - 1 : k; }
APART unsigned hash(const void *v, size_t n) {
  unsigned h = 0;
  for (const unsigned char *byte = v; n--;) h = h * 31 + *byte++;
  return h;
}
""" + "".join(f"FILL({filler(kind)}, {kind}, {61 if kind in FLOATS else 1000003})\n"
              for kind in dict.fromkeys(INTEGERS + FLOATS))


class Writer:
    """Every index lies in 0 .. longest, as do n, w and c.

    A name that ends in @ gets the seed, so that programs can share a file.
    """

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.longest = self.pick([6] * 3 + [20] * 34 + [45] * 8 + [110] * 3 + [420] * 2)
        self.side = self.longest + 4
        self.size = self.side ** 2 + ALIAS_ROOM
        self.word = self.pick(["unsigned", "unsigned", "unsigned long"])
        # The sums of a long loop would outgrow a float's exact integers.
        self.kinds = INTEGERS + ["double"] * 3 + ["float"] * (self.longest <= 20)
        self.types = {name: self.pick(self.kinds) for name in (
            "T@", "small@", "x", "y", "z", "s", "r", "total@", "t", "best")}
        # Averages round, so a program has either them or sums into its arrays.
        self.averages = self.chance(0.5)
        self.choose_roles()

    def chance(self, odds):
        return self.random.random() < odds

    def strays(self):
        """Whether to risk a dependence here."""
        return self.chance(self.risk)

    def choose_roles(self, risk=None):
        """Gives arrays and scalars uses that keep iterations independent."""
        self.risk = self.pick([0, 0, 0, 0.05, 0.15, 0.6]) if risk is None else risk
        names = self.random.sample(TABLES + FLATS + ["cells@"], 4)
        self.written, self.read = names[:2], names[2:]
        self.choices = {}

    def usual(self, key, options):
        """The same choice throughout a block, unless it strays."""
        if self.strays():
            return self.pick(options)
        return self.choices.setdefault(key, self.pick(options))

    # Subscripts and values

    def short(self, indices):
        """A subscript below side."""
        i = self.pick(indices or ["c"])
        if self.chance(0.6):
            return i
        return self.pick([
            f"{i} + 1", f"{i} + 3", f"{self.longest} - {i}", f"{i} / 2", "c", "2",
            f"({i} + 1) % n", f"({i} + c) % {self.side}", f"clamp((int){i} - 1, n)",
            f"order@[{i}]", f"{i} & 7"])

    def long(self, indices):
        """A subscript below side * side - 1."""
        i = self.pick(indices or ["c"])
        if len(indices) > 1 and self.chance(0.7):
            stride = self.pick(["w", "n", self.longest + 2])
            return (f"({self.short(indices[:1])}) * {stride} + "
                    f"({self.short(indices[1:])})")
        return self.pick([self.short(indices)] * 7 + [
            f"2 * {i}", f"2 * {i} + 1", f"{i} + n", f"{i} * w", f"order@[{i}]",
            f"{i} * {i}", f"{3 * self.longest} - 3 * {i}",
            f"(unsigned)g@[{i}] % {2 * self.side}",
            f"hash(order@, {i} % 3) % 9 + 9 * {i}"])

    def place(self, name, subscript):
        """An element and its type."""
        if name == "cells@":
            field = self.pick(["x", "y", "z[0]", "z[c % 2]"])
            return f"cells@[{subscript}].{field}", self.types[field[0]]
        return f"{name}[{subscript}]", self.types.get(name, self.types["T@"])

    def anywhere(self, name, indices):
        if name in TABLES:
            pair = [self.short(indices[:1]), self.short(indices[-1:])]
            if self.chance(0.2):
                pair.reverse()
            return self.place(f"{name}[{pair[0]}]", pair[1])
        if name == "small@":
            return self.place(name, f"({self.short(indices)}) % 9")
        return self.place(name, self.long(indices))

    def target(self, indices):
        """Mostly an element that belongs to one iteration of the outer loop."""
        if not indices or self.strays():
            name = self.pick(self.written + self.read + ["small@"])
            return self.anywhere(name, indices)
        name, i = self.pick(self.written), indices[0]
        row = self.usual((name, i), [i] * 6 + [
            f"{i} + 2", f"{self.longest} - {i}", f"({i} + c) % {self.side}",
            f"order@[{i}]"])
        column = self.short(indices[1:])
        if name in TABLES:
            if self.usual((name, "turned"), [False] * 4 + [True]):
                row, column = column, row
            return self.place(f"{name}[{row}]", column)
        stride = self.usual((name, "stride"), [self.side] * 2 + ["(n + 4)", "w", 0])
        return self.place(name, f"({row}) * {stride} + ({column})" if stride else row)

    def load(self, indices):
        if self.chance(0.15):
            return self.target(indices)[0]
        name = self.pick(self.written + ["small@"] if self.strays() else self.read)
        return self.anywhere(name, indices)[0]

    def value(self, indices):
        """An unsigned expression."""
        def term():
            if "q" in self.read and self.chance(0.2):
                return f"peek@(q, {self.long(indices)})"
            if self.chance(0.65):
                return self.load(indices)
            return self.pick(["gn@", "7", self.pick(indices or ["n"])])
        terms = [f"({self.word}){term()}" for _ in range(self.pick([1, 1, 2, 2, 3]))]
        return f"({self.pick([' + ', ' ^ ', ' * 3 + ']).join(terms)})"

    def condition(self, indices):
        i = self.pick(indices or ["n"])
        return self.pick([
            f"{i} > 2", f"{i} != c", f"{i} % 2", f"{i} < w",
            f"({i} & 3 | c) == 3", f"{i} >> 1 != w - c",
            f"({' + '.join(indices or ['w'])}) % 3 == 1",
            f"{self.value(indices)} % 3"])

    # Statements

    def fitted(self, kind, value):
        """The value, made safe to store in that type, or to add to it."""
        if kind in FLOATS:
            return f"({kind})({value} % 8)" + " * 0.25" * (kind == "double")
        return f"(unsigned long){value}" if kind == "long" else value

    def store(self, indices):
        place, kind = self.target(indices)
        operators = ["=", "=", "="]
        if kind not in FLOATS:
            operators += ["+=", "-=", "^=", "|="]
        elif not self.averages:
            operators += ["+="]
        value = self.fitted(kind, self.value(indices))
        return f"{place} {self.pick(operators)} {value};"

    def accumulation(self, name, indices):
        kind, v = self.types[name], self.value(indices)
        forms = ["{s} += {fitted};", "{s} = {s} - {fitted};",
                 "{s} = MAX({s}, {signed});", "if ({signed} < {s}) {s} = {signed};",
                 "{s} = {s} && {v} % 64;", "{s} = {s} || {v} % 64 == 1;"]
        if kind in FLOATS:
            forms += ["{s} += {signed};", "{s} *= {v} % 2 ? -1 : 1;"]
        else:
            forms += ["{s} *= {fitted} | 1;", "{s} ^= {v};", "{s} |= {v};",
                      "{s} &= {v} | 0x55;", "{s} = ({s} + {fitted}) % 101;"]
        # Signed sums are safe only in a variable that nothing else makes large.
        if kind in ("int", "long") and name == "r":
            forms = ["{s} += {signed};", "{s} -= {signed};", "{s}++;"]
        signed = f"((int)({v} % 15) - 7)"
        return self.usual(name, forms[:1] * 2 + forms).format(
            s=name, v=v, fitted=self.fitted(kind, v), signed=signed)

    def extreme(self, indices):
        v = f"(int)({self.value(indices)} % 100)"
        test = self.usual("best", ["<", "<=", ">", ">="])
        return (f"if ({v} {test} best) "
                f"{{ best = {v}; at = {self.pick(indices or ['n'])}; }}")

    def reduction(self, indices):
        if self.chance(0.2):
            return self.extreme(indices)
        return self.accumulation(self.pick(["s", "r", "total@"]), indices)

    def private(self, indices):
        place, kind = self.target(indices)
        text = f"t = {self.fitted(self.types['t'], self.value(indices))};"
        use = f" {place} = {self.fitted(kind, '((unsigned)t + 1)')};"
        return use + text if self.strays() else text + self.pick(["", use])

    def small_array(self, indices):
        kind = self.types["small@"]
        value = self.fitted(kind, self.value(indices))
        if self.usual("small@", ["histogram", "scratch"]) == "histogram":
            return f"small@[{self.value(indices)} % 9] += {value};"
        place, kind = self.target(indices)
        return (f"for (k = 0; k < 4; k++) small@[k] = {value} + k; "
                f"{place} = {self.fitted(kind, '(unsigned)small@[c % 4]')};")

    def rarity(self, indices):
        v = self.value(indices)
        fitted = self.fitted(self.types["T@"], v)
        own = indices[0] if indices and not self.strays() else self.long(indices)
        return self.pick([
            f"poke@(p, {own}, {fitted});",
            f"memmove(&p[{own}], q + c, sizeof *p * {self.pick([1, 2])});",
            f"trail@[next++ % {self.size}] = {v};",
            f'if ({v} % {self.longest // 6} == 0) printf("%u ", (unsigned){v});',
            f"if ({self.condition(indices)}) "
            f"{'break' if self.strays() else 'continue'};" if indices else ";"])

    def statement(self, indices, depth):
        if depth > 0 and self.chance(0.4):
            return self.loop(indices, depth - 1)
        if self.chance(0.15):
            rest = self.pick(["", "", f" else {{ {self.statement(indices, 0)} }}"])
            return (f"if ({self.condition(indices)}) "
                    f"{{ {self.statement(indices, depth)} }}{rest}")
        return self.pick([self.store] * 6 + [self.reduction] * 3 + [
            self.private, self.small_array, self.rarity])(indices)

    # Loops

    def header(self, i, low, high, steps=(1, 1, 1, 1, 2, 3)):
        """Its index stays in low .. high. An outer index in either is a triangle."""
        kind = self.pick(["int"] * 5 + ["long", "unsigned", "size_t", "short"]
                         + ["unsigned char", "signed char"] * (self.longest < 120))
        step = self.pick(steps)
        if self.chance(0.2):
            if kind.startswith("unsigned") or kind == "size_t":
                return f"for ({kind} {i} = {high}; {i}-- > {low};)"
            test = self.pick([">", ">="])
            return f"for ({kind} {i} = {high}; {i} {test} (int)({low}); {i} -= {step})"
        test = self.pick([f"{i} < {high}"] * 4 + [
            f"{i} <= {high}", f"{high} > {i}", f"{i} + 1 < {high}"])
        advance = f"{i}++" if step == 1 else f"{i} += {step}"
        return f"for ({kind} {i} = {low}; {test}; {advance})"

    def loop(self, indices, depth):
        i = f"i{len(indices)}"
        low = self.pick(["0", "0", "0", "1", "c", *indices,
                         *(f"{outer} + 1" for outer in indices[-1:])])
        high = self.pick(["n", "n", "w", "gn@", self.longest, *indices])
        header = self.header(i, low, high)
        body = "\n".join(self.statement([*indices, i], depth)
                         for _ in range(self.pick([1, 1, 2, 2, 3])))
        return f"{header} {{\n{body}\n}}"

    def policy(self):
        k, last = self.pick([2, 3, 7, "c + 1", "n"]), self.pick([1, 2, "w % 3 + 1"])
        return self.pick([""] * 5 + [
            "P=BLK", "P=CYC", f"P=CYC({k})", "P=SS", f"P=CSS({k})", "P=GSS", "P=FSS",
            "P=TSS", f"P=TSS({k},{last})"])

    def marked(self, text):
        return f"#pragma DOALL_BEGIN {self.policy()}\n{text}\n#pragma DOALL_END\n"

    def free_block(self):
        depth = 2 if self.longest <= 45 else 1
        return self.marked("\n".join(
            self.loop([], depth) for _ in range(self.pick([1, 1, 1, 2]))))

    def point(self, name, row, column):
        if name in TABLES:
            return f"{name}[{row}][{column}]"
        stride = self.usual("grid", [self.side, "(n + 4)", "(n + 4)", "w"])
        return f"{name}[({row}) * {stride} + {column}]"

    def blend(self, points):
        """Of the elements' own type, and no larger than that can hold."""
        if self.chance(0.2):
            return f"MAX({points[0]}, {points[-1]})"
        if self.types["T@"] not in FLOATS:
            return " * 3 + ".join(f"({self.word}){point}" for point in points)
        if self.averages:
            return f"({' + '.join(points)}) / {len(points)}"
        return f"(unsigned)({' + '.join(points)}) % 61"

    def sweep(self, to, source, offsets):
        """A nest that reads its neighbours up to two rows and columns away."""
        def shifted(i, by):
            if by > 0 and to != source and self.chance(0.1):
                return f"({i} + {by}) % n"
            return f"{i} {'+' if by > 0 else '-'} {abs(by)}" if by else i
        offsets = offsets + [(self.random.randint(-2, 2), self.random.randint(-2, 2))
                             for _ in range(self.pick([0, 1, 1, 2]))]
        body = f"{self.point(to, 'i0', 'i1')} = " + self.blend([
            self.point(source, shifted("i0", down), shifted("i1", across))
            for down, across in offsets]) + ";"
        if self.chance(0.1):
            body = f"if ((i0 + i1) % 2 == c % 2) {body}"
        self.written = [to]
        self.read = [name for name in TABLES[:2] + FLATS if name != to]
        if self.chance(0.3):
            body += " " + self.reduction(["i0", "i1"])
        edge = self.pick([""] * 5 + [f"{self.point(to, 'i0', 1)} = i0 % 8;"])
        low, high = self.pick([(2, "n")] * 5 + [(2, "w"), (2, "i0"), ("i0", "n")])
        return (f"{self.header('i0', 2, 'n', [1] * 7 + [2])} {{ {edge}\n"
                f"{self.header('i1', low, high, [1])} {{ {body} }}\n}}")

    def timed(self, text, after=""):
        header = f"for (int step = 0; step < {self.pick([2, 3, 5])}; step++)"
        if self.chance(0.5):
            return f"{header} {{\n{self.marked(text)}{after}\n}}\n"
        return self.marked(f"{header} {{\n{text}\n{after}\n}}")

    def stencil_block(self):
        cross = self.random.sample([(-1, 0), (1, 0), (0, -1), (0, 1), (0, 0)], 2)
        if self.chance(0.4):
            text, after = self.sweep("p", "q", cross), self.swap()
        else:
            one, other = self.random.sample(TABLES + FLATS, 2)
            text = (f"{self.sweep(one, other, cross)}\n"
                    f"{self.sweep(other, one, self.pick([cross, [(0, 0)]]))}")
            after = ""
        return self.timed(text, after + self.pick([
            "", "", "", self.statement([], 0), "if (s > 50) break;"]))

    def wavefront_block(self):
        name = self.pick(TABLES + FLATS)
        text = self.sweep(name, name, self.pick([
            [(-1, 0), (0, -1)], [(-1, 0), (0, -1), (-1, -1)],
            [(-1, 0), (1, 0), (0, -1), (0, 1)]]))
        return self.timed(text) if self.chance(0.5) else self.marked(text)

    def pivot_block(self):
        name = self.pick(TABLES + FLATS)
        own, left, above = (self.point(name, *pair) for pair in (
            ("i1", "i2"), ("i1", "i0"), ("i0", "i2")))
        through = self.blend([left, above])
        low, body = self.pick([
            ("i0 + 1", f"{own} = {self.blend([own, left, above])};"),
            (0, f"{{ T@ x = {through}; if (x < {own}) {own} = x; }}")])
        return self.marked(
            f"for (int i0 = 0; i0 < n && i0 < 9; i0++)\n{self.header('i1', low, 'n')}\n"
            f"{self.header('i2', low, 'n')} {body}")

    def swap(self):
        return "{ T@ *swap = p; p = q; q = swap; }"

    def block(self):
        """A block, and the sequential code after it."""
        self.choose_roles()
        # Only large grids are tiled in time.
        stencils = 12 if self.longest > 400 else 2
        text = self.pick([self.free_block] * 10 + [self.stencil_block] * stencils
                         + [self.wavefront_block] * 3 + [self.pivot_block])()
        self.choose_roles(risk=0.6)
        text += self.pick(["", self.statement([], 0), self.loop([], 0), self.swap()])
        if self.chance(0.25):
            return f"for (int round = 0; round < 2; round++) {{\n{text}\n}}\n"
        return text + "\n"

    # The program

    def kernel(self):
        blocks = "".join(self.block() for _ in range(self.pick([1, 1, 1, 2])))
        scalars = "".join(f"{self.types[name]} {name} = {start}; " for name, start in (
            ("s", 1), ("r", 3), ("t", 2), ("best", 50)))
        shown = ["s", "r", "t", "best", "at", "k", "next"]
        # What is not shown is dead, which the compiler may use.
        shown = [name for name in shown if self.chance(0.8)] or ["s"]
        if "local" in blocks:
            scalars += f"T@ local[{self.size}] = {{3, 1, 4}};"
            shown.append("hash(local, sizeof local)")
        formats, values = zip(*(
            ("%a", f"(double){name}") if self.types.get(name) in FLOATS
            else ("%ld", f"(long){name}") for name in shown))
        return ("static void kernel@(int n, int w, int c, T@ *p, T@ *q, T@ **rows) {\n"
                f"{scalars} int at = -1, k = 0; unsigned next = 0;\n{blocks}"
                f'printf("{" ".join(formats)}\\n", {", ".join(values)});\n}}\n')

    def call(self):
        n, w, c = (self.random.randint(low, self.longest) for low in (1, 0, 0))
        if self.chance(0.7):
            n = w = max(n, self.longest * 2 // 3)
        if self.chance(0.6):
            c %= 4
        pointers = self.pick(["a, b"] * 8 + [
            "b, a", "b, a", "a, a", "a, a + 1", f"a + {ALIAS_ROOM}, a", "g@, b",
            "b, (T@ *)m@"])
        shown = self.pick(["hash(a, sizeof g@)", "hash(m@, sizeof m@)",
                           "(unsigned)b[7]", "(unsigned)u@[3][2]", "0"])
        return (f"kernel@({n}, {w}, {c}, {pointers}, rows);\n"
                f'printf("%u\\n", {shown});\n')

    def program(self):
        size, side, types = self.size, self.side, self.types
        kernel = self.kernel()
        calls = "".join(self.call() for _ in range(self.pick([2, 3])))
        fill, linkage = filler(types["T@"]), self.pick(["", "static "])
        whole = ["g@", "m@", "u@", "small@"] + [
            name for name in ("cells@", "trail@") if name in kernel]
        hashes = ["hash(a, sizeof g@)", "hash(b, sizeof g@)", "h"] + [
            f"hash({name}, sizeof {name})" for name in whole]
        # Odd steps make order a permutation, and 2 makes it repeat.
        return f"""typedef {types['T@']} T@;
{linkage}T@ g@[{size}], m@[{side}][{side}], u@[{side}][{side}];
{linkage}{types['small@']} small@[9];
{linkage}{types['total@']} total@ = 5;
{linkage}unsigned trail@[{size}], gn@ = {self.longest - 1};
{linkage}unsigned short order@[{side}];
{linkage}struct cell@ {{ {types['x']} x; {types['y']} y; {types['z']} z[2]; }}
  cells@[{size}];
static T@ peek@(const T@ *v, int k) {{ return k % 3 ? v[k] : v[k / 2]; }}
static void poke@(T@ *v, int k, T@ x) {{ if ((unsigned)x % 5) v[k] = x; }}
{kernel}APART void program@(void) {{
T@ *a = malloc(sizeof g@), *b = calloc({size}, sizeof *b), *rows[{side}];
unsigned h = 0;
{fill}(a, {size}, 1); {fill}(g@, {size}, 20); {fill}(b, {size // 2}, 300);
{fill}((T@ *)m@, {side * side}, 4000); {fill}((T@ *)u@, {side * side}, 50000);
for (int i = 0; i < {side}; i++) {{
  cells@[i].x = order@[i] = i * {self.pick([11, 11, 13, 2])} % {side};
  rows[i] = {self.pick(['i % 2', '1', '1'])} ? malloc(sizeof *m@) : m@[i];
  {fill}(rows[i], {side}, i * i);
}}
{calls}for (int i = 0; i < {side}; i++) h = h * 3 + hash(rows[i], sizeof *m@);
printf("{'%u ' * len(hashes)}%La\\n", {', '.join(hashes)}, (long double)total@);
}}
""".replace("@", f"_{self.seed}")


def generate_source(seeds):
    """One C file. It runs the programs that its arguments name, or the first."""
    cases = "".join(f"case {seed}: program_{seed}(); break;\n" for seed in seeds)
    return PRELUDE + "".join(Writer(seed).program() for seed in seeds) + f"""\
int main(int argc, char **argv) {{
for (int i = 1; i < MAX(argc, 2); i++) switch (i < argc ? atoi(argv[i]) : {seeds[0]}) {{
{cases}}}
return 0;
}}
"""


def find_program_start_lines(source):
    """The line on which each program of such a file starts."""
    return [number for number, line in enumerate(source.split("\n"), 1)
            if line.startswith("typedef")]
