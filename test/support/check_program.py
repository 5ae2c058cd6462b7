"""Compares a C program built by adppg-cc with its gcc build.

Stdout, the files written and the exit status must agree, under default settings
and with ADPPG_SPLIT=always, on ranks and on threads without a launcher. The
program's directory says what else must hold:
  rejected/    adppg-cc fails, with an error on the line marked `expect-error`
  sequential/  adppg-cc warns, not before the first directive
  dynamic/     no warning
  fallback/    no warning, though loops run sequentially after a run-time test
  tiled/       as any other, and at -O2 most calls of each loop are tiled in time
  defaults/    nothing, or as any other if it has a line `// EXPECT: parallel`
  any other    no warning, and ADPPG_SPLIT=always distributes every large loop
NAME.stdin and NAME.args beside NAME.c are its input and arguments. A comment
`MAX-BYTES(3): 12000` limits the bytes that move on 3 ranks. In defaults/, a line
`// OPT: FLAGS` replaces -O2, and `// BUILD: COMMAND` replaces
`$CC $OPT $SRC -o prog -lm`.
"""
import argparse
import re
import tempfile
from pathlib import Path

from execution import (WHOLE_PROGRAM_BUILD, Mode, build_program, describe_difference,
                       expect, read_header, read_invocation, read_statistics,
                       run_built_program, run_compiler)

FIRST_DIRECTIVE = rb"(?i)(/\*|//|pragma)\W*(DOALL|DISTANCE \w+\()"
DYNAMIC_SCHEDULE = rb"(?i)DOALL.*P *= *[CGFT]?SS"
MIN_DISTRIBUTED_ITERATIONS = 16

SEPARATE_BUILD = "$CC -c $SRC -o prog.o && $CC prog.o -o prog -lm"

DEFAULT_THREADS = Mode(forced=False, rank_count=0, thread_count=2)
FORCED_THREADS = Mode(forced=True, rank_count=0, thread_count=3)
FORCED_SHARED = Mode(forced=True, rank_count=2, thread_count=1, shared=True)


def get_rank_modes(forced, *rank_counts):
    return [Mode(forced, rank_count, thread_count=1) for rank_count in rank_counts]


def find_line(source, pattern):
    lines = enumerate(source.read_bytes().split(b"\n"), 1)
    return next((number for number, text in lines if re.search(pattern, text)), 1)


def check_rejected(source, work_directory):
    line = find_line(source, b"expect-error")
    diagnostics = run_compiler(
        ["adppg-cc", "-c", source, "-o", work_directory / "a.o"], expected_status=1)
    expect(re.search(rf"{re.escape(source.name)}:{line}:\d+: error", diagnostics),
           f"no error on line {line}:\n{diagnostics}")
    expect(not any(work_directory.iterdir()), "an output file was left behind")


class ProgramTest:
    def __init__(self, source, invocation, work_directory):
        self.source, self.invocation = source, invocation
        self.work_directory = work_directory
        self.category = source.parent.name
        self.build_command = read_header(source, "BUILD", WHOLE_PROGRAM_BUILD)
        self.expects_parallel = (
            read_header(source, "EXPECT") == "parallel" if self.category == "defaults"
            else self.category not in ("sequential", "fallback"))
        self.byte_limits = {
            int(rank_count): int(limit) for rank_count, limit in re.findall(
                rb"MAX-BYTES\((\d+)\): *(\d+)", source.read_bytes())}
        self.build("gcc", "gcc -w", self.build_command)
        self.expected = self.run("gcc", [], {})

    def build(self, name, compiler, command):
        """Builds `name`/prog and returns the diagnostics."""
        # $SRC is not quoted in the commands, so its path must have no spaces.
        source_link = self.work_directory / "source"
        if not source_link.exists():
            source_link.symlink_to(self.source.parent)
        process = build_program(
            command, compiler, read_header(self.source, "OPT", "-O2"),
            source_link / self.source.name, self.work_directory / name)
        expect(process.returncode == 0, f"{compiler} failed:\n{process.stderr}")
        return process.stderr

    def build_parallel(self, mpi, command):
        text = self.source.read_bytes()
        is_openmp = b"pragma omp" in text and b"DOALL" not in text
        compiler = f"adppg-cc --mpicxx=mpicxx.{mpi}" + " --from-openmp" * is_openmp
        return self.build(mpi, compiler, command)

    def run(self, name, launcher, environment):
        return run_built_program(self.work_directory / name, launcher, self.invocation,
                                 environment=environment)

    def check_warnings(self, diagnostics):
        warning = re.search(
            rf"{re.escape(self.source.name)}:(\d+):\d+: warning.*\[-Wadppg",
            diagnostics)
        if self.category == "sequential":
            expect(warning and
                   int(warning[1]) >= find_line(self.source, FIRST_DIRECTIVE),
                   f"no -Wadppg warning in the block:\n{diagnostics}")
        elif self.category != "defaults" or self.expects_parallel:
            expect(not warning, diagnostics)

    def check_distribution(self, statistics, rank_count):
        loops = statistics["loops"]
        first_line = find_line(self.source, FIRST_DIRECTIVE)
        expect(loops and all(len(loop["iterations"]) == rank_count and
                             loop["line"] >= first_line for loop in loops),
               f"these are not the program's loops: {loops}")
        # Under a dynamic schedule one rank may take all chunks of a small loop.
        if self.category == "dynamic" or (
                self.category == "defaults" and
                re.search(DYNAMIC_SCHEDULE, self.source.read_bytes())):
            expect(any(loop["split_calls"] for loop in loops),
                   f"no loop was distributed among {rank_count} ranks")
            return
        single_rank_loops = [loop for loop in loops
                             if max(loop["iterations"]) == sum(loop["iterations"])]
        expect(statistics["bytes"] > 0 and len(single_rank_loops) < len(loops),
               f"no loop was distributed among {rank_count} ranks")
        for loop in single_rank_loops:
            expect(sum(loop["iterations"]) <
                   MIN_DISTRIBUTED_ITERATIONS * max(loop["calls"], 1),
                   f"the loop on line {loop['line']} ran on one of {rank_count} ranks")

    def check_mode(self, mpi, mode):
        statistics_file = self.work_directory / "statistics.json"
        statistics_file.unlink(missing_ok=True)
        is_distributed = mode.forced and mode.rank_count > 1 and not mode.shared
        environment = {**mode.get_environment(),
                       "ADPPG_STATS": statistics_file if is_distributed else None}
        difference = describe_difference(
            self.run(mpi, mode.get_launcher(mpi), environment), self.expected)
        expect(not difference, f"{mode} with {mpi}: {difference}")
        if not is_distributed:
            return
        if self.expects_parallel:
            self.check_distribution(read_statistics(statistics_file), mode.rank_count)
        if mpi == "openmpi" and self.category == "tiled":
            loops = read_statistics(statistics_file)["loops"]
            expect(all(2 * loop["tiled_calls"] > loop["calls"] for loop in loops),
                   f"not tiled: {loops}")
        if mpi == "openmpi" and mode.rank_count in self.byte_limits:
            byte_count = read_statistics(statistics_file)["bytes"]
            expect(byte_count <= self.byte_limits[mode.rank_count],
                   f"{byte_count} bytes moved on {mode.rank_count} ranks: "
                   "over MAX-BYTES")

    def check_all_modes(self, forced_rank_counts):
        # MPICH starts sooner but spins when ranks outnumber cores, so it takes
        # the small rank counts.
        if self.category == "defaults":
            mpich_build = self.build_command
            openmpi_modes = get_rank_modes(False, 2, 3)
            mpich_modes = get_rank_modes(False, 2, 3) + get_rank_modes(True, 2)
            forced_rank_counts = {3}
        else:
            # The second build is unoptimized, and the compiler does not know
            # that it sees the whole program.
            mpich_build = SEPARATE_BUILD
            openmpi_modes = get_rank_modes(False, 3)
            mpich_modes = get_rank_modes(False, 2) + get_rank_modes(True, 1, 2)
        openmpi_modes += get_rank_modes(
            True, *sorted(forced_rank_counts | self.byte_limits.keys()))

        self.check_warnings(self.build_parallel("openmpi", self.build_command))
        for mode in (DEFAULT_THREADS, FORCED_THREADS, *openmpi_modes):
            self.check_mode("openmpi", mode)
        self.build_parallel("mpich", mpich_build)
        for mode in (DEFAULT_THREADS, FORCED_THREADS, FORCED_SHARED, *mpich_modes):
            self.check_mode("mpich", mode)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ranks", default="3,4",
                        help="the rank counts for Open MPI with ADPPG_SPLIT=always")
    parser.add_argument("source", type=Path)
    parser.add_argument("arguments", nargs="*", help="if it has no NAME.args")
    options = parser.parse_args()
    source = options.source.resolve()
    with tempfile.TemporaryDirectory() as directory:
        if source.parent.name == "rejected":
            check_rejected(source, Path(directory))
        else:
            test = ProgramTest(source, read_invocation(source, options.arguments),
                               Path(directory))
            test.check_all_modes({*map(int, options.ranks.split(","))})


if __name__ == "__main__":
    main()
