"""Compares Csmith programs, with marked loops, with their gcc builds.

Each program gets one parallel loop, so that it is translated, and a directive on
each outermost loop of its own. It runs with and without ADPPG_SPLIT=always, on 2
ranks and on 2 threads.
"""
import argparse
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from execution import (Invocation, describe_difference, get_basic_modes,
                       get_caching_compiler, is_translated, run_command, run_compiler,
                       run_program)

CSMITH_HEADERS = "-I/usr/include/csmith"
MPI = "mpich"
ADDED_LOOP = """\
    int squares[32];
#pragma DOALL
    for (int at = 0; at < 32; at++)
        squares[at] = at * at;
    printf("%d\\n", squares[31]);
    platform_main_begin();
"""


def generate_source(seed, directory):
    text = run_command(["csmith", "--seed", seed, "--max-funcs", 3, "--max-block-depth",
                        3, "--max-array-dim", 2], cwd=directory, text=True).stdout
    text = re.sub(r"^(?=    for \()", "#pragma DOALL\n", text, flags=re.M)
    return text.replace("    platform_main_begin();\n", ADDED_LOOP)


def check_seed(seed, directory):
    """Returns the outcome, and for a failure its description."""
    source, reference, program = (
        directory / name for name in ("random.c", "gcc", "parallel"))
    source.write_text(generate_source(seed, directory))
    run_compiler(["gcc", "-w", CSMITH_HEADERS, source, "-o", reference])
    expected = run_program([reference], Invocation(), directory, timeout=3)
    if expected.exit_status:
        return "did not end under gcc", None
    process = run_command([*get_caching_compiler(MPI, directory), CSMITH_HEADERS,
                           source, "-o", program], errors="replace")
    if not is_translated(process):
        return "not translated", process.stderr[-2000:]
    for mode in get_basic_modes(2, 2):
        actual = run_program([*mode.get_launcher(MPI), program], Invocation(),
                             directory, 600, environment=mode.get_environment())
        if difference := describe_difference(actual, expected):
            return "wrong", f"{mode}: {difference}"
    return "matched", None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    outcomes = Counter()
    failed = False
    with tempfile.TemporaryDirectory() as directory:
        for seed in range(options.first, options.first + options.count):
            outcome, problem = check_seed(seed, Path(directory))
            outcomes[outcome] += 1
            failed |= problem is not None
            print(f"seed {seed}: {outcome}", problem or "", flush=True)
    print(", ".join(f"{count} {name}" for name, count in outcomes.items()))
    sys.exit(failed)


if __name__ == "__main__":
    main()
