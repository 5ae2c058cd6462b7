"""Runs compilers and built programs for the differential testers."""
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

WHOLE_PROGRAM_BUILD = "$CC $OPT $SRC -o prog -lm"
EXCERPT_LENGTH = 200

# `stdin` is bytes.
Invocation = namedtuple("Invocation", "arguments stdin", defaults=((), b""))
# `files` maps the name of each file that the program created to its bytes.
Result = namedtuple("Result", "exit_status stdout files")


class Mode(namedtuple("Mode", "forced rank_count thread_count shared",
                      defaults=(False,))):
    """How a program runs. `forced` sets ADPPG_SPLIT=always, `shared` sets
    ADPPG_MEMORY=shared, and a `rank_count` of 0 starts the program without a
    launcher."""

    def get_launcher(self, mpi):
        return [f"mpirun.{mpi}", "-n", self.rank_count] if self.rank_count else []

    def get_environment(self):
        return {"ADPPG_SPLIT": "always" if self.forced else None,
                "ADPPG_MEMORY": "shared" if self.shared else None,
                "OMP_NUM_THREADS": self.thread_count}

    def __str__(self):
        policy = "forced" if self.forced else "default"
        if not self.rank_count:
            return f"{policy}-threads({self.thread_count})"
        threads = f"x{self.thread_count}" if self.thread_count > 1 else ""
        memory = "shared" if self.shared else "ranks"
        return f"{policy}-{memory}({self.rank_count}{threads})"


def get_basic_modes(rank_count, thread_count):
    """Returns forced-ranks, forced-threads, default-ranks, default-threads and
    forced-shared."""
    return [*(Mode(forced, *shape) for forced in (True, False)
              for shape in ((rank_count, 1), (0, thread_count))),
            Mode(True, rank_count, 1, shared=True)]


def get_caching_compiler(mpi, cache_directory):
    """Returns an adppg-cc command that compiles the runtime's sources only once."""
    return ["env", f"MPI_WRAPPER=mpicxx.{mpi}", f"OBJECT_CACHE={cache_directory}",
            "adppg-cc", f"--mpicxx={Path(__file__).with_name('caching-mpicxx')}"]


def is_translated(process):
    """Whether an adppg-cc process succeeded with its translation. A translation
    that does not compile is built as plain C, which would hide every other fault."""
    return not process.returncode and "could not compile" not in process.stderr


def choose_weighted(generator, weights):
    return generator.choices(list(weights), list(weights.values()))[0]


def expect(condition, message):
    if not condition:
        sys.exit(message)


def run_command(command, timeout=600, environment=None, **options):
    """Runs `command` and captures its output; `options` go to subprocess.run.

    `environment` is added to the current one, and a value of None unsets its
    variable. The return code is 128 + n after signal n, and 124 or 137 after
    `timeout` seconds.
    """
    variables = {**os.environ, **(environment or {})}
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    process = subprocess.run(
        ["timeout", "--kill-after=5", str(timeout), *map(str, command)],
        env={name: str(value) for name, value in variables.items()
             if value is not None},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})
    if process.returncode < 0:
        process.returncode = 128 - process.returncode
    return process


def run_compiler(command, expected_status=0, **options):
    """Returns the compiler's diagnostics."""
    process = run_command(command, errors="replace", **options)
    expect(process.returncode == expected_status,
           f"{shlex.join(map(str, command))} exited with {process.returncode}:\n"
           f"{process.stderr}")
    return process.stderr


def build_program(command, compiler, options, source, directory):
    """Runs the shell `command`, with $CC, $OPT and $SRC set, in the new `directory`."""
    directory.mkdir()
    return run_command(["sh", "-c", command], cwd=directory, errors="replace",
                       environment={"CC": compiler, "OPT": options, "SRC": source})


def read_header(source, key, default=None):
    """Returns VALUE of the source's line `// KEY: VALUE`."""
    match = re.search(rf"(?m)^// {key}: (.*)$", source.read_text(errors="replace"))
    return match[1] if match else default


def read_invocation(source, default_arguments=()):
    """Reads NAME.args and NAME.stdin beside the source NAME.c."""
    stdin, arguments = source.with_suffix(".stdin"), source.with_suffix(".args")
    return Invocation(
        shlex.split(arguments.read_text()) if arguments.exists()
        else default_arguments,
        stdin.read_bytes() if stdin.exists() else b"")


def run_program(command, invocation, directory, timeout=60, stderr=None, **options):
    """Runs `command` in `directory`, which is created if it is missing."""
    directory.mkdir(exist_ok=True)
    existing_paths = set(directory.rglob("*"))
    process = run_command([*command, *invocation.arguments], timeout, cwd=directory,
                          input=invocation.stdin, stderr=stderr, **options)
    return Result(process.returncode, process.stdout,
                  {str(path.relative_to(directory)): path.read_bytes()
                   for path in directory.rglob("*")
                   if path not in existing_paths and path.is_file()})


def run_built_program(build_directory, launcher, invocation, **options):
    """Runs ./prog in a new directory with hard links to `build_directory`'s files."""
    directory = build_directory.with_name("run")
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(build_directory, directory, copy_function=os.link)
    return run_program([*launcher, "./prog"], invocation, directory, **options)


def describe_difference(actual, expected):
    """Returns None if the two Results are equal."""
    for field, actual_value, expected_value in zip(Result._fields, actual, expected):
        if actual_value != expected_value:
            texts = repr(actual_value), repr(expected_value)
            start = max(len(os.path.commonprefix(texts)) - EXCERPT_LENGTH // 2, 0)
            actual_text, expected_text = (
                text[start:start + EXCERPT_LENGTH] for text in texts)
            return (f"wrong {field}:\n    actual {actual_text}\n"
                    f"  expected {expected_text}")
    return None


def read_statistics(path):
    """Reads an ADPPG_STATS file."""
    return json.loads(path.read_text())
