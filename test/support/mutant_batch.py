"""Combines mutants of one program into one translation unit.

Each mutant's identifiers get a suffix, and each has a fixed range of lines, so
that neither its text nor its __LINE__ depends on which others are present. The
generated main calls the mutants that the environment selects, in order, and
prints a trailer with the value that each returns.
"""
import re
from functools import cache

from c_source import get_directive_name, tokenize
from execution import WHOLE_PROGRAM_BUILD, run_command
from mutant_generator import GROUP_SIZE, Edit, Mutant

IDENTIFIER = r"\b[A-Za-z_]\w*"
# Words of preprocessor lines and directives that are not the program's names.
RESERVED_WORDS = r"#\s*include.*|#\s*\w+|\bP\s*=\s*\w+|"
TRAILER = rb"\n@mutant \d+ returned -?\d+\n"
MAIN_FUNCTION = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define RUN_MUTANT(index, call) \\
  if (strstr(getenv("SELECTED_MUTANTS"), "," #index ",")) \\
    printf("\\n@mutant " #index " returned %%d\\n", call)
int main(int argc, char **argv) {
%s  return 0;
}
"""


@cache
def find_own_identifiers(program):
    """Returns the identifiers that do not come from the program's headers."""
    includes = re.findall(r"(?m)^\s*#\s*(?:include\s*<|define\s+_\w+_SOURCE).*",
                          program.text)
    headers = run_command(["gcc", *program.options.split(), "-E", "-dD", "-P", "-xc",
                           "-"], input="\n".join(includes), encoding="latin-1").stdout
    # Macro parameters and bodies declare nothing.
    headers = re.sub(r"(?m)^#define (\w+).*", r"\1", headers)
    return {name for name in program.source.identifiers
            if not name.startswith("_")} - set(re.findall(IDENTIFIER, headers))


def add_suffix(text, names, suffix):
    def rename(match):
        return match[0] + suffix if match[0] in names else match[0]

    for token in reversed(tokenize(text)):
        if (token.kind in ("identifier", "define", "preprocessor")
                or get_directive_name(token)):
            renamed = re.sub(RESERVED_WORDS + IDENTIFIER, rename, token.text)
            text = text[:token.start] + renamed + text[token.end:]
    return text


def find_main(program):
    return next((definition for definition in program.source.definitions
                 if definition.name == "main"), None)


def get_index(mutant):
    return mutant.seed % GROUP_SIZE


def get_line_count(program):
    return program.text.count("\n") + 1


def combine_mutants(mutants):
    program = mutants[0].program
    main = find_main(program)
    # Only the real main returns 0 implicitly.
    add_return = Edit(main.end - 1, main.end - 1, "return 0; ")
    arguments = "argc, argv" if main.signature[1] else ""
    texts = ["\n" * (get_line_count(program) - 1)] * GROUP_SIZE
    calls = ""
    for mutant in mutants:
        index = get_index(mutant)
        texts[index] = add_suffix(mutant.get_text(add_return),
                                  find_own_identifiers(program), f"_m{index}")
        calls += f"  RUN_MUTANT({index}, main_m{index}({arguments}));\n"
    return "\n".join([*texts, MAIN_FUNCTION % calls])


@cache
def is_batchable(program):
    if program.build_command != WHOLE_PROGRAM_BUILD or not find_main(program):
        return False
    text = combine_mutants([Mutant(seed, program, None, None, None) for seed in (0, 1)])
    return run_command(
        ["gcc", *program.options.split(), "-w", "-xc", "-", "-o", "/dev/null", "-lm"],
        input=text, encoding="latin-1").returncode == 0


def find_mutants_at(mutants, lines):
    """Returns the mutant at each of the translation unit's `lines` that has one."""
    line_count = get_line_count(mutants[0].program)
    by_index = {get_index(mutant): mutant for mutant in mutants}
    return [by_index[index] for line in lines
            if (index := (line - 1) // line_count) in by_index]


def get_selection(mutants):
    """Returns the environment under which `mutants` run."""
    indices = ",".join(str(get_index(mutant)) for mutant in mutants)
    return {"SELECTED_MUTANTS": f",{indices},"}


def split_output(stdout):
    """Returns the output of each mutant that returned, its trailer included."""
    ends = [match.end() for match in re.finditer(TRAILER, stdout)]
    return [stdout[start:end] for start, end in zip([0, *ends], ends)]
