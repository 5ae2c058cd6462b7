"""Compares seeded random loop programs with their gcc builds.

A seed fixes its program, its build and the rank and thread counts of its run with
ADPPG_SPLIT=always. It also runs under default settings on ranks, and in both ways
on threads without a launcher. To save time, programs with the same build share a
file, and those with the same mode share a job. A count of 1 checks a program by
itself.
"""
import argparse
import random
import sys
import tempfile
from bisect import bisect
from collections import Counter, namedtuple
from functools import partial
from itertools import groupby
from pathlib import Path

from execution import (Mode, choose_weighted, get_caching_compiler, is_translated,
                       read_statistics, run_command, run_compiler)
from random_program import find_program_start_lines, generate_source

SEEDS_PER_REPORT, MAX_PROGRAMS_PER_FILE = 1000, 60
# Distributing more calls than this takes minutes when ranks outnumber cores.
MAX_FORCED_CALLS = 1000

# A file that is not the whole program goes through an object file.
Build = namedtuple("Build", "level mpi is_whole_program")
Case = namedtuple("Case", "build mode seed")

# Optimizing takes three times as long.
BUILD_WEIGHTS = {
    Build("-O0", "openmpi", True): 40, Build("-O0", "openmpi", False): 22,
    Build("-O1", "mpich", False): 8, Build("-O0", "mpich", True): 8,
    Build("-O2", "openmpi", True): 14, Build("-O3", "openmpi", False): 8}
# For 1 rank, 2 ranks and so on. MPICH spins when ranks outnumber cores.
RANK_COUNT_WEIGHTS = {"openmpi": [1, 4, 6, 4, 3, 2, 2], "mpich": [1, 6, 2]}
THREAD_COUNT_WEIGHTS = {1: 17, 2: 2, 3: 1}

SINGLE_RANK_MODE = Mode(forced=True, rank_count=1, thread_count=1)
COMMON_MODES = [Mode(forced=False, rank_count=2, thread_count=1),
                Mode(forced=False, rank_count=0, thread_count=2),
                Mode(forced=True, rank_count=0, thread_count=3)]


def generate_case(seed):
    generator = random.Random(f"run {seed}")
    build = choose_weighted(generator, BUILD_WEIGHTS)
    rank_count = choose_weighted(
        generator, dict(enumerate(RANK_COUNT_WEIGHTS[build.mpi], 1)))
    thread_count = choose_weighted(generator, THREAD_COUNT_WEIGHTS)
    return Case(build, Mode(True, rank_count, thread_count), seed)


def get_seeds(cases):
    return [case.seed for case in cases]


class LoopTester:
    def __init__(self, directory):
        self.directory = directory
        self.source, self.statistics_file, self.reference, self.program = (
            directory / name for name in ("loops.c", "stats.json", "gcc", "parallel"))
        self.counts = Counter()
        self.failed_seeds, self.distributed_seeds = set(), set()

    def check_with_bisection(self, check, cases):
        """Calls `check`, and bisects `cases` to find those on which it fails.
        Returns whether it failed."""
        failure = check(cases)
        if not failure:
            return False
        middle = len(cases) // 2
        halves = [cases[:middle], cases[middle:]] if middle else []
        if not any([self.check_with_bisection(check, half) for half in halves]):
            self.failed_seeds.add(cases[0].seed)
            print(f"seeds {get_seeds(cases)}, {cases[0].build}: {failure}", flush=True)
        return True

    def check_file(self, cases):
        """Returns a description of a failure that precedes the jobs, or None."""
        build, seeds = cases[0].build, get_seeds(cases)
        self.source.write_text(generate_source(seeds))
        run_compiler(["gcc", "-w", self.source, "-o", self.reference])
        objects = [] if build.is_whole_program else [self.source.with_suffix(".o")]
        for input_file, output_file in zip([self.source, *objects],
                                           [*objects, self.program]):
            process = run_command(
                [*get_caching_compiler(build.mpi, self.directory), build.level,
                 input_file, *["-c"] * (output_file in objects), "-o", output_file],
                timeout=1800, errors="replace")
            if not is_translated(process):
                return f"not translated\n{process.stderr[-2000:]}"
        if failure := self.compare(SINGLE_RANK_MODE, cases):
            return failure
        call_counts = Counter()
        for seed, loop in self.read_executed_loops(seeds):
            call_counts[seed] += loop["calls"]
        cases = [case._replace(mode=case.mode._replace(forced=False))
                 if call_counts[case.seed] > MAX_FORCED_CALLS else case
                 for case in cases]
        for _, job in groupby(sorted(cases), lambda case: case.mode):
            self.check_with_bisection(partial(self.check_job, seeds), list(job))
        for mode in COMMON_MODES:
            self.check_with_bisection(partial(self.compare, mode), cases)
        return None

    def check_job(self, seeds_in_file, cases):
        failure = self.compare(cases[0].mode, cases)
        if not failure:
            self.count_loops(self.read_executed_loops(seeds_in_file))
        return failure

    def compare(self, mode, cases):
        """Runs `cases` in one job. Returns a description of the failure, or None."""
        seeds = get_seeds(cases)
        expected = run_command([self.reference, *seeds], check=True, errors="replace")
        actual = run_command(
            [*mode.get_launcher(cases[0].build.mpi), self.program, *seeds], timeout=300,
            environment={**mode.get_environment(), "ADPPG_STATS": self.statistics_file},
            errors="replace")
        if actual.returncode:
            return f"{mode}: exit status {actual.returncode}\n{actual.stderr[-2000:]}"
        return f"{mode}: wrong stdout" if actual.stdout != expected.stdout else None

    def read_executed_loops(self, seeds_in_file):
        """Returns the last job's loops, each with its program's seed."""
        start_lines = find_program_start_lines(self.source.read_text())
        return [(seeds_in_file[bisect(start_lines, loop["line"]) - 1], loop)
                for loop in read_statistics(self.statistics_file)["loops"]
                if loop["calls"]]

    def count_loops(self, loops):
        self.counts["loops"] += len(loops)
        for kind in ("split", "threaded", "tiled"):
            self.counts[kind] += sum(loop[f"{kind}_calls"] > 0 for _, loop in loops)
        self.distributed_seeds |= {seed for seed, loop in loops if loop["split_calls"]}

    def check_seeds(self, seeds):
        self.counts["programs"] += len(seeds)
        for _, group in groupby(sorted(map(generate_case, seeds)),
                                lambda case: case.build):
            cases = list(group)
            file_count = -(-len(cases) // MAX_PROGRAMS_PER_FILE)
            size = -(-len(cases) // file_count)
            for start in range(0, len(cases), size):
                self.check_with_bisection(self.check_file, cases[start:start + size])

    def __str__(self):
        counts = self.counts
        return (f"{counts['programs']} programs, {len(self.failed_seeds)} failed, "
                f"{len(self.distributed_seeds)} distributed a loop; of "
                f"{counts['loops']} parallel loops that ran, {counts['split']} "
                f"distributed, {counts['threaded']} threaded, {counts['tiled']} tiled")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="0 prints that seed's program")
    options = parser.parse_args()
    if options.count == 0:
        print(f"// {generate_case(options.first)}")
        print(generate_source([options.first]), end="")
        return
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as directory:
        tester = LoopTester(Path(directory))
        for start in range(0, len(seeds), SEEDS_PER_REPORT):
            tester.check_seeds(seeds[start:start + SEEDS_PER_REPORT])
            print(tester, flush=True)
    sys.exit(bool(tester.failed_seeds))


if __name__ == "__main__":
    main()
