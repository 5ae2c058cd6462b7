"""Compares the adppg-cc build of valid mutants with their gcc results."""
import re
from collections import namedtuple
from subprocess import DEVNULL

from execution import (Result, describe_difference, get_caching_compiler, is_translated,
                       read_statistics)
from mutant_batch import split_output
from rounding import is_within_rounding

RUN_TIMEOUT = 60

Difference = namedtuple("Difference", "mutant mode actual")


class MutantComparison:
    """`expected` maps each seed to its Result."""

    def __init__(self, builder, mutant_filter, expected, cache_directory):
        self.builder, self.filter, self.expected = builder, mutant_filter, expected
        self.mpi = builder.configuration.mpi
        self.compiler = " ".join([*get_caching_compiler(self.mpi, cache_directory),
                                  builder.configuration.level])
        # The messages of the failures, by seed.
        self.failures = {}
        self.regrouped_seeds = set()
        # The seeds that ran a loop in parallel, by Mode.forced.
        self.parallel_seeds = {True: set(), False: set()}

    def report(self, mutant, message):
        self.failures.setdefault(mutant.seed, f"FAIL {mutant.describe()}\n  {message}")

    def run(self, mutants, mode):
        statistics_file = self.builder.directory / "statistics.json"
        statistics_file.unlink(missing_ok=True)
        result = self.builder.run(
            "parallel", mutants, mode.get_launcher(self.mpi),
            {**mode.get_environment(), "ADPPG_STATS": statistics_file},
            timeout=RUN_TIMEOUT, stderr=DEVNULL)
        if statistics_file.exists() and statistics_file.stat().st_size:
            lines = [loop["line"] for loop in read_statistics(statistics_file)["loops"]
                     if loop["split_calls"] or loop["threaded_calls"]]
            self.parallel_seeds[mode.forced].update(
                mutant.seed for mutant in self.builder.find_mutants_at(mutants, lines))
        return result

    def join_expected(self, mutants):
        if len(mutants) == 1:
            return self.expected[mutants[0].seed]
        return Result(
            0, b"".join(self.expected[mutant.seed].stdout for mutant in mutants), {})

    def group_into_jobs(self, mutants):
        """Mutants share a process if that does not change their results under gcc."""
        def returns_normally(mutant):
            exit_status, stdout, files = self.expected[mutant.seed]
            return not exit_status and not files and split_output(stdout) == [stdout]

        shared = list(filter(returns_normally, mutants))
        if len(shared) < 2 or self.join_expected(shared) != self.builder.run(
                "reference", shared, timeout=RUN_TIMEOUT, stderr=DEVNULL):
            shared = []
        return [shared] * bool(shared) + [
            [mutant] for mutant in mutants if mutant not in shared]

    def find_differences(self, mutants, mode):
        actual = self.run(mutants, mode)
        if actual == self.join_expected(mutants):
            return []
        if len(mutants) == 1:
            return [Difference(mutants[0], mode, actual)]
        outputs = split_output(actual.stdout)
        if len(outputs) == len(mutants) and actual == Result(0, b"".join(outputs), {}):
            return [Difference(mutant, mode, Result(0, output, {}))
                    for mutant, output in zip(mutants, outputs)
                    if output != self.expected[mutant.seed].stdout]
        middle = len(mutants) // 2
        differences = (self.find_differences(mutants[:middle], mode) +
                       self.find_differences(mutants[middle:], mode))
        if not differences:
            self.report(mutants[0], f"{mode}, only in one process with the seeds up to "
                        f"{mutants[-1].seed}: "
                        f"{describe_difference(actual, self.join_expected(mutants))}")
        return differences

    def build_and_compare(self, mutants):
        """Returns the Differences. A build that fails is bisected."""
        process = self.builder.build("parallel", self.compiler, mutants)
        if is_translated(process):
            return [difference for job in self.group_into_jobs(mutants)
                    for mode in self.builder.configuration.modes
                    for difference in self.find_differences(job, mode)]
        failure_count, middle, differences = len(self.failures), len(mutants) // 2, []
        if middle:
            differences = (self.build_and_compare(mutants[:middle]) +
                           self.build_and_compare(mutants[middle:]))
        if len(self.failures) == failure_count:
            errors = re.findall(r".*error.*", process.stderr) or [process.stderr[-999:]]
            self.report(mutants[0], f"not translated, in a file of {len(mutants)} "
                        f"mutants: {errors[0]}")
        return differences

    def triage(self, mutants, differences):
        """A difference is a regrouped sum only if it is within rounding and
        disappears under --reproducible."""
        is_built = not self.builder.build(
            "parallel", f"{self.compiler} --reproducible", mutants).returncode
        for mode in self.builder.configuration.modes:
            in_mode = [difference for difference in differences
                       if difference.mode == mode and difference.mutant in mutants
                       and difference.mutant.seed not in self.failures]
            if not in_mode:
                continue
            remaining = [difference.mutant for difference in in_mode]
            if is_built:
                remaining = [difference.mutant
                             for job in self.group_into_jobs(remaining)
                             for difference in self.find_differences(job, mode)]
            for mutant, _, actual in in_mode:
                expected = self.expected[mutant.seed]
                if mutant not in remaining and is_within_rounding(
                        actual, expected, mutant.get_text()):
                    self.regrouped_seeds.add(mutant.seed)
                else:
                    outcome = "differs" if mutant in remaining else "agrees"
                    self.report(mutant, f"{mode} (--reproducible {outcome}): "
                                f"{describe_difference(actual, expected)}")

    def compare(self, mutants):
        """Returns the seeds of the `mutants` that are still valid afterwards."""
        differences = self.build_and_compare(mutants)
        seeds = {difference.mutant.seed for difference in differences}
        confirmed = self.filter.select_reproduced(
            [mutant for mutant in mutants if mutant.seed in seeds], self.expected)
        if confirmed:
            self.triage(confirmed, differences)
        return ({mutant.seed for mutant in mutants} - seeds
                | {mutant.seed for mutant in confirmed})
