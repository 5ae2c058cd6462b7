"""Maps a seed to a mutant: a test program, one change, and how it is built and run.

Seeds come in groups of GROUP_SIZE. The first of a group is built as a program of
its own. The others share a program and a Configuration, so that they can share a
translation unit.
"""
import platform
import random
import re
from collections import namedtuple
from functools import cached_property

from c_source import CSource
from execution import (WHOLE_PROGRAM_BUILD, choose_weighted, get_basic_modes,
                       read_header, read_invocation)
from mutation_operators import (CALLS_WITH_GNU_SIBLINGS, COMPILER_OPTIONS,
                                OPERATOR_WEIGHTS, find_sites)

GROUP_SIZE = 50
# Optimizing takes three times as long.
LEVEL_WEIGHTS = {"-O0": 22, "-O1": 3, "-O2": 10, "-O3": 4, "-Os": 1}
# MPICH starts sooner, but spins when ranks outnumber cores.
LAUNCH_WEIGHTS = {("mpich", 2): 6, ("openmpi", 3): 3, ("openmpi", 4): 1}

# A call without a prototype is undefined if a mutation changes an argument's type,
# and neither gcc nor its sanitizers report that.
UNPROTOTYPED_DECLARATION = re.compile(r"(?m)^\w[\w *]*[ *]\w+\(\);")
# With a mutated argument, these calls could affect other processes or their files.
UNSAFE_CALLS = re.compile(
    r"\b(kill|killpg|tgkill|sigqueue|ptrace|syscall|prlimit|system|popen|v?fork|clone|"
    r"exec[lv]p?e?|posix_spawnp?|socket|unlink|remove|rename|shmctl)\s*\(")
# Mutants that make these calls usually need one process each, which costs more.
PROCESS_STATE_CALLS = re.compile(
    r"\b(_?[eE]xit|atexit|abort|rand|f?scanf|fgets|fopen|signal|sigaction)\s*\(")

# `options` is a string of compiler options.
Configuration = namedtuple("Configuration", "level options mpi modes")
Edit = namedtuple("Edit", "start end replacement")


class Program:
    """A test program from which mutants are derived."""

    def __init__(self, path, default_arguments=()):
        self.path = path
        self.name = f"{path.parent.name}/{path.name}"
        self.text = path.read_bytes().decode("latin-1")
        self.invocation = read_invocation(path, default_arguments)
        self.build_command = read_header(path, "BUILD", WHOLE_PROGRAM_BUILD)
        options = [option for option in read_header(path, "OPT", "").split()
                   if not option.startswith("-O")]
        if CALLS_WITH_GNU_SIBLINGS.search(self.text):
            options.append("-D_GNU_SOURCE=")
        if platform.machine() != "x86_64":
            options.append("-ffp-contract=off")
        self.options = " ".join(options)

    @cached_property
    def source(self):
        return CSource(self.text)

    @cached_property
    def sites(self):
        return find_sites(self.source)

    def is_mutable(self):
        return ("DOALL" in self.text and not UNSAFE_CALLS.search(self.text)
                and not UNPROTOTYPED_DECLARATION.search(self.text))


class Mutant(namedtuple("Mutant", "seed program configuration edit block")):
    """`edit` is None if the mutation is a compiler option. Only the directives of
    `block` are kept, or all if it is None."""

    def get_text(self, *extra_edits):
        """Returns the source, which has as many lines as the program's."""
        text = self.program.text
        edits = [*extra_edits, *[self.edit] * bool(self.edit)]
        edits += [Edit(token.start, token.end, "")
                  for block in self.program.source.blocks
                  if self.block and block != self.block for token in block.directives]
        for start, end, replacement in sorted(edits, reverse=True):
            newlines = "\n" * text.count("\n", start, end)
            text = text[:start] + replacement + newlines + text[end:]
        return text

    def describe(self):
        configuration, text = self.configuration, self.program.text
        flags = f"{configuration.level} {configuration.options}".strip()
        summary = f"seed {self.seed}: {self.program.name} {flags} {configuration.mpi}"
        if not self.edit:
            return summary
        start, end, replacement = self.edit
        before = text[text.rfind("\n", 0, start) + 1:start].lstrip()
        after = text[end:].partition("\n")[0].rstrip()
        line = text.count("\n", 0, start) + 1
        return (f"{summary}\n  line {line}: "
                f"{before}[-{text[start:end]}-]{{+{replacement}+}}{after}")


def rank_programs(key, programs, is_standalone):
    """Orders `programs` at random, the cheaper ones more likely first. This is
    rendezvous hashing, so adding a program changes the first for few keys."""
    def get_priority(program):
        weight = len(program.text) ** -0.5
        if not is_standalone and PROCESS_STATE_CALLS.search(program.text):
            weight /= 4
        # Few mutants of these have a parallel loop.
        if program.path.parent.name == "sequential":
            weight /= 4
        return random.Random(f"{key} {program.name}").expovariate(weight)

    return sorted(programs, key=get_priority)


def choose_configuration(generator, program, adds_option):
    mpi, rank_count = choose_weighted(generator, LAUNCH_WEIGHTS)
    modes = get_basic_modes(rank_count, generator.choice([2, 3, 4]))
    option = generator.choice(COMPILER_OPTIONS) if adds_option else ""
    return Configuration(choose_weighted(generator, LEVEL_WEIGHTS),
                         f"{program.options} {option}".strip(), mpi, modes)


def choose_edit(generator, program, block):
    """Prefers the code of `block` and of its callees."""
    ranges = [(0, len(program.text))]
    if block and generator.random() < 0.85:
        ranges = program.source.find_reachable_ranges(block)
    sites = {operator: [site for site in all_sites
                        if any(start <= site.start < end for start, end in ranges)]
             for operator, all_sites in program.sites.items()}
    # An operator with few sites would repeat its mutants.
    weights = {operator: weight * min(len(sites[operator]), 4)
               for operator, weight in OPERATOR_WEIGHTS.items()}
    if not any(weights.values()):
        return choose_edit(generator, program, None)
    site = generator.choice(sites[choose_weighted(generator, weights)])
    return Edit(site.start, site.end, generator.choice(site.replacements))


def is_standalone_seed(seed):
    return seed % GROUP_SIZE == 0


def generate_mutants(seeds, programs, is_batchable):
    """Returns the mutants of `seeds`: one standalone seed, or others of one group.
    The predicate `is_batchable` restricts the programs of the latter."""
    is_standalone = is_standalone_seed(seeds[0])
    key = f"seed {seeds[0]}" if is_standalone else f"group {seeds[0] // GROUP_SIZE}"
    program = next(program for program in rank_programs(key, programs, is_standalone)
                   if is_standalone or is_batchable(program))
    generator = random.Random(key)
    adds_option = generator.random() < (0.3 if is_standalone else 0.2)
    configuration = choose_configuration(generator, program, adds_option)
    mutants = []
    for seed in seeds:
        generator = random.Random(seed)
        block = generator.choice(program.source.blocks or [None])
        edit = choose_edit(generator, program, block)
        # Data stays distributed between blocks, so some mutants keep them all.
        keeps_all_blocks = is_standalone or generator.random() < 0.1
        mutants.append(Mutant(seed, program, configuration,
                              None if is_standalone and adds_option else edit,
                              None if keeps_all_blocks else block))
    return mutants
