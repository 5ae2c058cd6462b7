"""Builds and runs a set of mutants, with gcc or adppg-cc."""
import shutil

from execution import build_program, run_built_program
from mutant_batch import combine_mutants, find_mutants_at, get_selection
from mutant_generator import is_standalone_seed


class MutantBuilder:
    """Handles one standalone mutant, or subsets of the mutants of one batch."""

    def __init__(self, mutant, directory):
        self.program, self.configuration = mutant.program, mutant.configuration
        self.is_standalone = is_standalone_seed(mutant.seed)
        self.directory = directory
        self.source_path = directory / "mutant.c"

    def write_source(self, mutants):
        text = mutants[0].get_text() if self.is_standalone else combine_mutants(mutants)
        self.source_path.write_bytes(text.encode("latin-1"))

    def build(self, name, compiler, mutants, command=None):
        """Builds the executable `name` and returns the compiler's process."""
        self.write_source(mutants)
        shutil.rmtree(self.directory / name, ignore_errors=True)
        return build_program(command or self.program.build_command, compiler,
                             self.configuration.options, self.source_path,
                             self.directory / name)

    def run(self, name, mutants, launcher=(), environment=None, **options):
        """Runs `mutants` in one process of the executable `name`."""
        return run_built_program(
            self.directory / name, launcher, self.program.invocation,
            environment={**get_selection(mutants), **(environment or {})}, **options)

    def find_mutants_at(self, mutants, lines):
        if self.is_standalone:
            return mutants * len(lines)
        return find_mutants_at(mutants, lines)
