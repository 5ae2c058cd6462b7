#!/usr/bin/env python3
"""Measures compiled programs on simulated networks (docs/benchmarks/scaling.md)."""
import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from plot import COLOURS, line, text

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
KERNELS = ["jacobi2d", "matmul", "cg", "floyd"]
ADPPG_CC = ["adppg-cc", "--mpicxx=smpicxx"]


def build(compiler: list[str], sources: list[Path], program: Path) -> Path:
    subprocess.run([*compiler, "-O3", "-march=native", *sources, "-o",
                    program], check=True)
    return program


def simulate(arguments: list[str | Path], figure: str,
             **variables: str) -> tuple[float, float]:
    """The program's checksum, and the figure that it reports on stderr."""
    result = subprocess.run(
        [HERE / "simulate.py", *arguments], text=True, capture_output=True,
        env={**os.environ, "OMP_NUM_THREADS": "1", **variables})
    found = re.search(rf"{figure} ([\d.]+)", result.stderr)
    if result.returncode != 0 or not found:
        sys.exit(f"{arguments} failed:\n{result.stderr}")
    return float(result.stdout), float(found[1])


def compare(options: argparse.Namespace, work: Path) -> None:
    def run(compiler: list[str], name: str) -> tuple[float, float]:
        source = work / name
        code = (EXAMPLES / "bench" / name).read_text()
        source.write_text(code.replace("seconds %.3f", "seconds %.6f"))
        program = build(compiler, [source], source.with_suffix(""))
        return simulate([options.network, *["--compute"] * options.compute,
                         "--", program], "seconds")

    speedups = []
    print("kernel, hand-written ms, adppg-cc ms, speed-up (all simulated)")
    for kernel in options.kernels:
        wanted, theirs = run(["smpicc"], f"{kernel}.mpi.c")
        got, ours = run(ADPPG_CC, f"{kernel}.c")
        if not math.isclose(got, wanted, rel_tol=1e-6):
            sys.exit(f"{kernel} printed {got}, not {wanted}")
        speedups.append(theirs / ours)
        print(f"{kernel}, {theirs * 1e3:.1f}, {ours * 1e3:.1f}, "
              f"{speedups[-1]:.2f}", flush=True)
    print(f"geometric mean, , , {statistics.geometric_mean(speedups):.2f}")


def figure(efficiencies: dict[int, float]) -> Iterator[str]:
    def x(nodes: int) -> float:
        return 60 + 400 * math.log(nodes) / math.log(max(2, *efficiencies))

    def y(efficiency: float) -> float:
        return 240 - 200 * efficiency

    yield ('<svg xmlns="http://www.w3.org/2000/svg" width="490" height="270" '
           'font-family="sans-serif" font-size="12">')
    yield '<rect width="490" height="270" fill="white"/>'
    yield text(60, 22, "Jacobi, simulated: weak-scaling efficiency by nodes",
               "start")
    for percent in range(0, 101, 10):
        yield line([(60, y(percent / 100)), (460, y(percent / 100))], "#ddd")
        yield text(55, y(percent / 100) + 4, f"{percent}%", "end")
    for nodes in efficiencies:
        yield text(x(nodes), 256, str(nodes))
    yield line([(x(nodes), y(each)) for nodes, each in
                sorted(efficiencies.items())], COLOURS["adppg"], 2)
    yield "</svg>"


def grow(options: argparse.Namespace, work: Path) -> None:
    folder = EXAMPLES / "weak-scaling"
    # Apart, or the compiler would see that it is not const.
    spend = build([*ADPPG_CC, "-c"], [folder / "spend.c"], work / "spend.o")
    program = build(ADPPG_CC, [folder / "jacobi.c", spend], work / "jacobi")
    efficiencies = {}
    print("network, efficiency (simulated)")
    for network in options.networks:
        nodes = math.prod(map(int, re.findall(r"\d+", network)))
        _, efficiencies[nodes] = simulate(
            [network, "--overhead", options.overhead, "--", program,
             str(nodes)], "efficiency", ADPPG_SPLIT="always")
        print(f"{network}, {efficiencies[nodes]:.3f}", flush=True)
    if options.plot:
        options.plot.write_text("\n".join(figure(efficiencies)) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    kernels = commands.add_parser("kernels", help="against hand-written MPI")
    kernels.add_argument("network")
    kernels.add_argument("kernels", nargs="*", default=KERNELS)
    kernels.add_argument("--compute", action="store_true",
                         help="charge this machine's time for computation")
    kernels.set_defaults(perform=compare)
    weak = commands.add_parser("weak", help="Jacobi's weak scaling")
    weak.add_argument("networks", nargs="+")
    weak.add_argument("--overhead", default="0", metavar="US",
                      help="what each send costs the processor")
    weak.add_argument("--plot", type=Path, metavar="SVG")
    weak.set_defaults(perform=grow)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        options.perform(options, Path(work))


if __name__ == "__main__":
    main()
