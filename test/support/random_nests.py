"""Compares seeded random loop nests, tuned at -O2, with their gcc builds.

The nests are near misses and hits of what -O2 rearranges in a split
loop. Their values are unsigned integers or exact binary fractions, so that a
split sum has the sequential bits too. A count of 0 prints one seed's program.
"""
import argparse
import random
import tempfile
from pathlib import Path

from execution import (Invocation, describe_difference, expect, get_basic_modes,
                       get_caching_compiler, is_translated, run_command, run_compiler,
                       run_program)

NESTS = 8
STYLES = {
    "flat": ("T *{0}", "{0}[({1}) * STRIDE + ({2})]", "flat[{0}]"),
    "grid": ("T {0}[][SIZE]", "{0}[{1}][{2}]", "(T(*)[SIZE])flat[{0}]"),
    "table": ("T **{0}", "{0}[{1}][{2}]", "table[{0}]"),
    "struct": ("struct matrix *{0}",
               "{0}->data[({1}) * {0}->stride + ({2})]", "&matrices[{0}]"),
}
HEAD = """#include <stdio.h>
#include <stdlib.h>
typedef %s T;
enum { SIZE = 80 };
struct matrix { T *data; int stride; } matrices[3];
T *flat[3], **table[3];
static void reset(void) {
  for (int m = 0; m < 3; m++)
    for (int e = 0; e < SIZE * SIZE; e++)
      flat[m][e] = (e * (7 + m) + e / SIZE * m) %% 5;
}
static void show(int nest) {
  unsigned long long hash = 0;
  for (int m = 0; m < 3; m++)
    for (int e = 0; e < SIZE * SIZE; e++)
      hash = hash * 1000003 + (long long)flat[m][e];
  printf("%%d %%llx\\n", nest, hash);
  reset();
}
"""
MAIN = """int main(void) {
  for (int m = 0; m < 3; m++) {
    matrices[m].data = flat[m] = malloc(sizeof(T) * SIZE * SIZE);
    matrices[m].stride = SIZE;
    table[m] = malloc(SIZE * sizeof(T *));
    for (int i = 0; i < SIZE; i++)
      table[m][i] = flat[m] + i * SIZE;
  }
  reset();
"""


class Nest:
    def __init__(self, dice, number, exact):
        self.dice, self.number, self.exact = dice, number, exact
        self.style = dice.choice(list(STYLES))
        self.old = dice.random() < 0.3
        self.index = dice.choice(["int", "int", "long", "unsigned", "size_t"])

    def at(self, array, row, column):
        return STYLES[self.style][1].format(array, row, column)

    def load(self, *indices):
        """Mostly of an array that is only read."""
        arrays = "abab" if self.exact else "abababc"
        row, column = self.dice.sample(indices, 2)
        return self.at(self.dice.choice(arrays), row,
                       column + self.dice.choice(["", "", " + 1"]))

    def loop(self, name, bound, outer=None):
        first, test = "0", f"< {bound}"
        if outer and self.dice.random() < 0.35:
            first, test = self.dice.choice(
                [(outer, test), (f"{outer} + 1", test), ("0", f"<= {outer}"),
                 ("1", f"< {outer}")])
        declared = "" if self.old else self.index + " "
        return f"for ({declared}{name} = {first}; {name} {test}; {name}++)"

    def update(self, target):
        other = self.dice.choice([("k", "j")] * 6 + [("i", "j"), ("i", "k")])
        value = f"{self.load('i', 'k')} * {self.load(*other)}"
        return self.dice.choice([
            f"{target} += {value};", f"{target} = {target} - x * {value};",
            f"{{ T v = {value}; if (v > {target}) {target} = v; }}",
            f"{{ if (k % 3 == 1) continue; {target} += {value}; }}",
            f"{target} += {value} + j;"])

    def product(self):
        own = self.at("c", "i", "j")
        columns = self.loop("j", "m", "i")
        depth = self.loop("k", "p", self.dice.choice([None] * 4 + ["i"]))
        nest = self.dice.choice([
            f"{columns} {depth} {self.update(own)}",
            f"{depth} {columns} {self.update(own)}",
            f"{depth} {{ T f = {self.load('i', 'k')}; {columns} "
            f"{own} += f * {self.load('k', 'j')}; }}",
            f"{columns} {{ T s = r; {depth} {self.update('s')} {own} = s + 1; }}",
            f"{columns} {{ {own} = 1; {depth} {self.update(own)} {own} *= 2; }}"])
        before = self.dice.choice(
            ["", "", f"{self.loop('j', 'm')} {own} *= 2;"])
        after = self.dice.choice(["", "", f"{self.at('c', 'i', '0')} += r;"])
        return (f"#pragma DOALL {self.dice.choice(['', '', 'P=CYC(3)', 'P=GSS'])}\n"
                f"{self.loop('i', 'n')} {{ T r = i % 3; {before} {nest} {after} }}")

    def sweep(self):
        turn = self.dice.choice([("i", "j"), ("j", "i")])
        earlier = [name.replace("j", "j - 1") for name in turn]
        own, value = self.at("c", *turn), self.load("i", "j")
        body = self.dice.choice([
            f"{own} = {self.at('c', *earlier)} + {value};",
            f"{self.at('c', 'i', '0')} += {value};",
            f"{{ s += {value}; {own} = s; }}",
            f"{{ s += {value}; {self.at('c', '79', 'j')} += {value}; }}"])
        declared = "" if self.old else self.index + " "
        return (f"#pragma DOALL\n{self.loop('i', 'n')} {{ T s = 0; "
                f"for ({declared}j = 1; j < m; j++) {body} "
                f"{self.at('c', 'i', '78')} += s; }}")

    def stair(self):
        own, value = self.at("c", "i", "j"), self.load("j", "k")
        other = self.dice.choice([value, self.at("c", "j", "k")])
        if self.exact:
            return self.sweep()
        declared = "" if self.old else self.index + " "
        return (f"#pragma DOALL\n{self.loop('i', 'n')} {self.loop('j', 'm', 'i')} {{ "
                f"for ({declared}k = {self.dice.randint(0, 2)}; k < j; k++) "
                f"{own} -= {self.at('c', 'i', 'k')} * {other}; {own} *= 3; }}")

    def steps(self):
        own, through = self.at("c", "i", "j"), (
            f"{self.at('c', 'i', 'k')} + {self.at('c', 'k', 'j')}")
        rows, columns = self.loop("i", "n"), self.loop("j", "m")
        shifted = [self.at(array, f"i + {self.dice.randint(0, 2)}", "j")
                   for array in "ca"]
        body = self.dice.choice([
            f"{rows} {columns} {own} = {own} < {through} ? {own} : {through};",
            f"{rows} {columns} {self.at('a', 'i + 1', 'j')} = {shifted[0]} + k;\n"
            f"{rows} {columns} {self.at('c', 'i + 1', 'j')} = {shifted[1]} + 1;"])
        return f"#pragma DOALL\n{self.loop('k', 'p')} {{ {body} }}"

    def function(self):
        arrays = ", ".join(STYLES[self.style][0].format(name) for name in "abc")
        body = self.dice.choice(
            [self.product] * 4 + [self.sweep] * 2 + [self.steps, self.stair])()
        sizes = ", ".join(f"{self.index} {name}" for name in ("n", "m", "p", "STRIDE"))
        return (f"void nest{self.number}({arrays}, {sizes}, T x) {{\n"
                + (f"{self.index} i, j, k;\n" if self.old else "") + body + "\n}\n")

    def calls(self):
        text = ""
        for aliased in (False, False, not self.exact):
            arrays = [self.dice.randint(0, 2) for _ in "abc"] if aliased else range(3)
            sizes = [self.dice.choice([0, 3, 9, 33, 41, 64, 70, 77]) for _ in "nmp"]
            # Rows that are too short overlap.
            stride = self.dice.choice([80, 80, 20]) if aliased else 80
            arguments = [STYLES[self.style][2].format(each) for each in arrays]
            text += (f"  nest{self.number}({', '.join(arguments)}, "
                     f"{sizes[0]}, {sizes[1]}, {sizes[2]}, {stride}, 3);\n"
                     f"  show({self.number});\n")
        return text


def generate_source(seed):
    dice = random.Random(seed)
    element = dice.choice(["unsigned", "unsigned long", "double", "float"])
    nests = [Nest(dice, number, "unsigned" not in element) for number in range(NESTS)]
    return (HEAD % element + "".join(nest.function() for nest in nests) + MAIN
            + "".join(nest.calls() for nest in nests) + "}\n")


def check_seed(seed, directory):
    """Returns a description of the failure, or None."""
    source, reference, program = (
        directory / name for name in ("nests.c", "gcc", "parallel"))
    source.write_text(generate_source(seed))
    flags = ["-O2", "-march=native"] if seed % 2 else ["-O3"]
    run_compiler(["gcc", "-w", source, "-o", reference])
    process = run_command([*get_caching_compiler("openmpi", directory), *flags, source,
                           "-o", program], errors="replace")
    if not is_translated(process):
        return f"not translated\n{process.stderr[-2000:]}"
    expected = run_program([reference], Invocation(), directory)
    for mode in get_basic_modes(2 + seed % 3, 2 + seed // 2 % 2):
        actual = run_program([*mode.get_launcher("openmpi"), program], Invocation(),
                             directory, 120, environment=mode.get_environment())
        if difference := describe_difference(actual, expected):
            return f"{mode}: {difference}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    if not options.count:
        print(generate_source(options.first))
    with tempfile.TemporaryDirectory() as directory:
        failures = [f"seed {seed}: {failure}"
                    for seed in range(options.first, options.first + options.count)
                    if (failure := check_seed(seed, Path(directory)))]
    expect(not failures, "\n".join(failures))


if __name__ == "__main__":
    main()
