"""Compares the --plain-mpi translation of a C program with its gcc build.

The translation must draw no warning, unless one is expected, and must build
with the MPI wrapper alone. Stdout, files and exit status must agree.
"""
import argparse
import tempfile
from pathlib import Path

from execution import (describe_difference, expect, read_invocation, run_compiler,
                       run_program)


def forbid_running_alone(translation: Path) -> None:
    """Rank 0 alone gives the right answer, which would hide a fault."""
    translation.write_bytes(translation.read_bytes().replace(
        b"= MPI_COMM_SELF", b"= (__builtin_abort(), MPI_COMM_SELF)"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", default="1,2,3,4")
    parser.add_argument("--mpi", default="openmpi",
                        choices=["mpich", "openmpi"])
    parser.add_argument("--warns", action="store_true")
    parser.add_argument("--may-run-alone", action="store_true",
                        help="let a run-time test leave a loop to rank 0")
    parser.add_argument("source", type=Path)
    parser.add_argument("arguments", nargs="*", help="if it has no NAME.args")
    options = parser.parse_args()
    source, mpi = options.source.resolve(), options.mpi
    invocation = read_invocation(source, options.arguments)
    with tempfile.TemporaryDirectory() as directory:
        reference, translation, program = (
            Path(directory, name) for name in ("gcc", "a.cpp", "plain"))
        run_compiler(["gcc", "-w", source, "-o", reference, "-lm"])
        expected = run_program([reference], invocation, Path(directory, "expected"))
        diagnostics = run_compiler(
            ["adppg-cc", "--plain-mpi", "--emit", source, "-o", translation])
        expect(("[-Wadppg" in diagnostics) == options.warns,
               diagnostics or "no warning")
        if not options.may_run_alone:
            forbid_running_alone(translation)
        run_compiler([f"mpicxx.{mpi}", translation, "-o", program])
        for rank_count in options.ranks.split(","):
            actual = run_program([f"mpirun.{mpi}", "-n", rank_count, program],
                                 invocation, Path(directory, rank_count))
            difference = describe_difference(actual, expected)
            expect(not difference, f"{rank_count} ranks: {difference}")


if __name__ == "__main__":
    main()
