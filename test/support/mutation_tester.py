"""Compares seeded mutants of the test programs with their gcc builds.

A mutant changes one literal, cast, operator, type, callee or compiler option. It
runs with and without ADPPG_SPLIT=always, on ranks and on threads. adppg-cc is
taken from PATH. Each progress line gives the seed from which to resume.
"""
import argparse
import os
import re
import resource
import sys
import tempfile
from collections import Counter
from functools import cache, partial
from itertools import groupby
from multiprocessing import Pool
from pathlib import Path

from execution import run_compiler
from mutant_batch import is_batchable
from mutant_builder import MutantBuilder
from mutant_comparison import MutantComparison
from mutant_filter import MutantFilter, get_child_cpu_seconds
from mutant_generator import GROUP_SIZE, Program, generate_mutants, is_standalone_seed

TEST_DIRECTORY = Path(__file__).resolve().parent.parent
INVALID_REASONS = ("rejected", "timed_out", "undefined")
SUMMARY = (
    "{tried} tried, {skipped} skipped, {invalid} invalid ({rejected} rejected by gcc, "
    "{timed_out} timed out, {undefined} undefined), {valid} valid ({standalone} "
    "standalone, {parallel} parallel, {parallel_by_default} parallel by default), "
    "{regrouped} regrouped, {failed} failed; {cpu_seconds:.0f} CPU seconds")


@cache
def load_programs(paths):
    """Loads `paths`, or else test/programs and the examples that have a test."""
    programs = [Program(path) for path in paths or TEST_DIRECTORY.glob("programs/*/*.c")
                if path.parent.name != "rejected"]
    for test in () if paths else TEST_DIRECTORY.glob("Examples/*.test"):
        for path, arguments in re.findall(r"%check-program %root/(\S+)(.*)",
                                          test.read_text()):
            programs.append(Program(TEST_DIRECTORY.parent / path, arguments.split()))
    return [program for program in programs if program.is_mutable()]


def get_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime + get_child_cpu_seconds()


def check_seeds(paths, work_directory, seeds):
    """Checks seeds that share a build. Returns their counts and failure messages."""
    start_seconds = get_cpu_seconds()
    counts, failures = Counter(tried=len(seeds)), []
    mutants = generate_mutants(seeds, load_programs(paths), is_batchable)
    with tempfile.TemporaryDirectory(dir=work_directory) as directory:
        builder = MutantBuilder(mutants[0], Path(directory))
        mutant_filter = MutantFilter(builder, work_directory / "cpu-limit", counts)
        mutants, expected = mutant_filter.select_valid(mutants)
        if mutants:
            comparison = MutantComparison(
                builder, mutant_filter, expected, work_directory)
            valid_seeds = comparison.compare(mutants)
            failures = list(comparison.failures.values())
            parallel_seeds = comparison.parallel_seeds
            counts.update(
                valid=len(valid_seeds), failed=len(failures),
                standalone=len(valid_seeds) * builder.is_standalone,
                parallel=len(valid_seeds & set.union(*parallel_seeds.values())),
                parallel_by_default=len(valid_seeds & parallel_seeds[False]),
                regrouped=len(comparison.regrouped_seeds - comparison.failures.keys()))
    counts.update(invalid=sum(counts[reason] for reason in INVALID_REASONS),
                  cpu_seconds=get_cpu_seconds() - start_seconds)
    return counts, failures


def group_seeds(seeds):
    return [list(group) for _, group in groupby(seeds, lambda seed: (
        seed // GROUP_SIZE, seed if is_standalone_seed(seed) else None))]


def print_mutant(seed, paths):
    mutant, = generate_mutants([seed], load_programs(paths), is_batchable)
    print(mutant.describe(), *mutant.configuration.modes, sep="\n  ", file=sys.stderr)
    sys.stdout.buffer.write(mutant.get_text().encode("latin-1"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="0 prints the first seed's mutant")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes")
    parser.add_argument("--valid", type=int, default=sys.maxsize, metavar="COUNT",
                        help="stop after this many valid mutants")
    parser.add_argument("--programs", nargs="+", type=Path, default=[], metavar="FILE",
                        help="mutate these instead of the test programs")
    options = parser.parse_args()
    paths = tuple(path.resolve() for path in options.programs)
    if options.count == 0:
        print_mutant(options.first, paths)
        return
    # Idle ranks would take the CPU from the other workers.
    os.environ.setdefault("OMPI_MCA_mpi_yield_when_idle", "1")
    groups = group_seeds(range(options.first, options.first + options.count))
    totals = Counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory, \
            Pool(options.jobs) as pool:
        run_compiler(["gcc", TEST_DIRECTORY / "Random/Inputs/cpu_limit.c", "-o",
                      Path(directory, "cpu-limit")])
        outcomes = pool.imap(partial(check_seeds, paths, Path(directory)), groups)
        for seeds, (counts, failures) in zip(groups, outcomes):
            totals.update(counts)
            for failure in failures:
                print(failure, flush=True)
            is_finished = totals["valid"] >= options.valid or seeds is groups[-1]
            if is_finished or not is_standalone_seed(seeds[0]):
                print(f"next seed {seeds[-1] + 1}: {SUMMARY.format_map(totals)}",
                      flush=True)
            if is_finished:
                break
    sys.exit(totals["failed"] > 0)


if __name__ == "__main__":
    main()
