"""Tests of the compiler. Run them with build/bin/adppg-lit."""
import os
import platform
import shlex
from pathlib import Path

import lit.formats

build = Path(lit_config.params["build"])
tests = Path(__file__).parent

config.name = "adppg"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".test"]
config.excludes = ["Inputs", "unit"]
config.available_features.add(platform.machine())
sanitizer_options = lit_config.params["sanitizer_options"]
if sanitizer_options:
    config.available_features.add("sanitized")
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

# adppg-cc, FileCheck, not, count and split-file are found by name.
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), os.environ["PATH"], lit_config.params["llvm_tools"]])
config.environment.update(
    (name, value) for name, value in os.environ.items()
    if name.startswith(("ASAN_", "OMPI_", "PYTHON", "UBSAN_")))
config.environment["ADPPG_CACHE_DIR"] = str(build / "test" / "cache")
config.environment["ADPPG_MPICXX"] = "mpicxx.openmpi"
config.environment["ADPPG_SPLIT"] = "always"
config.environment["OMP_NUM_THREADS"] = "1"

config.substitutions += [
    # For programs built with --mpicxx=mpicxx.mpich, which start sooner.
    ("%mpirun-mpich", "timeout 60 mpirun.mpich"),
    ("%mpirun", "timeout 60 mpirun.openmpi"),
    ("%gcc", "gcc"),
    ("%same-in-cxx", shlex.quote(str(tests / "Dialect/Inputs/same-in-cxx"))),
    ("%check-program",
     shlex.join(["python3", str(tests / "support" / "check_program.py")])),
    ("%check-plain",
     shlex.join(["python3", str(tests / "support" / "check_plain.py")])),
    # For programs that crash on purpose.
    ("%may-crash", "-fno-sanitize=null,integer-divide-by-zero"),
    # For linking the runtime without adppg-cc.
    ("%sanitize", sanitizer_options),
    ("%root", shlex.quote(str(tests.parent))),
    ("%build", shlex.quote(str(build))),
]
