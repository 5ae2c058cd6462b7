"""Discards the mutants that have no single correct result, using gcc alone."""
import re
import resource
import signal
from collections import Counter
from subprocess import DEVNULL

# These warnings indicate a constraint violation or undefined behaviour.
WARNING_OPTIONS = ("-Wformat -Wsequence-point -Wreturn-type -Wno-overflow "
                   "-Wno-format-overflow -Wno-format-truncation "
                   "-ftrack-macro-expansion=0 -fdiagnostics-plain-output")
# The two builds fill uninitialized variables and allocations differently.
REFERENCE_COMPILER = f"gcc {WARNING_OPTIONS} -ftrivial-auto-var-init=zero"
SANITIZING_COMPILER = (
    "gcc -w -fsanitize=address,undefined,float-cast-overflow "
    "-fsanitize-undefined-trap-on-error -ftrivial-auto-var-init=pattern")
SANITIZER_ENVIRONMENT = {
    "ASAN_OPTIONS": "exitcode=117:symbolize=0:detect_leaks=0:malloc_context_size=0:"
                    "max_malloc_fill_size=268435456:max_allocation_size_mb=256"}

BATCH_CPU_LIMIT_MS, STANDALONE_CPU_LIMIT_MS = 100, 400
SANITIZER_SLOWDOWN = 10
# A batch is cut short once its reference runs have used this much CPU time.
MAX_REFERENCE_SECONDS = 0.4
TIMEOUT_STATUSES = (124, 137, 128 + signal.SIGPROF)


def get_child_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class MutantFilter:
    """`counts` receives the number of mutants discarded for each reason."""

    def __init__(self, builder, cpu_limit_tool, counts):
        self.builder, self.cpu_limit_tool, self.counts = builder, cpu_limit_tool, counts

    def keep(self, mutants, predicate, reason):
        kept = [mutant for mutant in mutants if predicate(mutant)]
        self.counts[reason] += len(mutants) - len(kept)
        return kept

    def count_diagnostics(self, mutants):
        """Returns (warning count, error count), each a Counter by seed."""
        command = None if self.builder.is_standalone else "$CC $OPT -fsyntax-only $SRC"
        stderr = self.builder.build(
            "reference", REFERENCE_COMPILER, mutants, command).stderr
        return [Counter(mutant.seed for mutant in self.builder.find_mutants_at(
            mutants, [*map(int, re.findall(rf"mutant\.c:(\d+):\d+: {kind}", stderr))]))
            for kind in ("warning", "error")]

    def filter_by_diagnostics(self, mutants):
        original = mutants[0]._replace(edit=None)
        allowed_count = self.count_diagnostics([original])[0][original.seed]
        warning_counts, error_counts = self.count_diagnostics(mutants)
        return self.keep(mutants, lambda mutant: not error_counts[mutant.seed]
                         and warning_counts[mutant.seed] <= allowed_count, "rejected")

    def build(self, name, compiler, mutants):
        """Returns `mutants`, or none of them if the build fails."""
        is_built = mutants and not self.builder.build(
            name, compiler, mutants).returncode
        return self.keep(mutants, lambda mutant: is_built, "rejected")

    def run(self, name, mutant, slowdown=1):
        limit_ms = slowdown * (STANDALONE_CPU_LIMIT_MS if self.builder.is_standalone
                               else BATCH_CPU_LIMIT_MS)
        return self.builder.run(name, [mutant], [self.cpu_limit_tool, limit_ms],
                                SANITIZER_ENVIRONMENT, timeout=10, stderr=DEVNULL)

    def select_valid(self, mutants):
        """Returns the valid mutants, and the expected Result of each by seed."""
        first_seeds = {mutant.edit: mutant.seed for mutant in reversed(mutants)}
        mutants = self.keep(
            mutants, lambda mutant: first_seeds[mutant.edit] == mutant.seed, "skipped")
        mutants = self.build("reference", REFERENCE_COMPILER,
                             self.filter_by_diagnostics(mutants))
        expected = {}
        deadline = get_child_cpu_seconds() + MAX_REFERENCE_SECONDS
        for mutant in mutants:
            if get_child_cpu_seconds() < deadline:
                expected[mutant.seed] = self.run("reference", mutant)
        mutants = self.keep(mutants, lambda mutant: mutant.seed in expected, "skipped")
        mutants = self.keep(mutants, lambda mutant: expected[mutant.seed].exit_status
                            not in TIMEOUT_STATUSES, "timed_out")
        mutants = self.build("sanitized", SANITIZING_COMPILER, mutants)
        return self.keep(mutants, lambda mutant: expected[mutant.seed] == self.run(
            "sanitized", mutant, SANITIZER_SLOWDOWN), "undefined"), expected

    def select_reproduced(self, mutants, expected):
        """Returns the mutants whose result gcc reproduces at their -O level. This
        third build is made only for mutants on which adppg-cc differs."""
        compiler = f"gcc -w {self.builder.configuration.level}"
        return self.keep(self.build("optimized", compiler, mutants),
                         lambda mutant: expected[mutant.seed] == self.run(
                             "optimized", mutant, SANITIZER_SLOWDOWN), "undefined")
