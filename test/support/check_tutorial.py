"""Runs each `$ command` in a page's code blocks, in a copy of a folder.

The lines under a command must be its output. A line of `...` stands for any
lines, and runs of blanks count as one.
"""
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from execution import expect


def squeezed(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines()]


def matches(shown: str, output: str) -> bool:
    pattern = "".join("(?:.*\n)*?" if line == "..." else re.escape(line) + "\n"
                      for line in squeezed(shown))
    actual = "".join(line + "\n" for line in squeezed(output))
    return re.fullmatch(pattern, actual) is not None


def main() -> None:
    page, examples = map(Path, sys.argv[1:])
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", page.read_text())
    expect(blocks, "the page has no code blocks")
    with tempfile.TemporaryDirectory() as work:
        shutil.copytree(examples, work, dirs_exist_ok=True)
        for block in blocks:
            unchecked, *steps = re.split(r"(?m)^\$ ", block)
            expect(not unchecked, f"no command gives this:\n{unchecked}")
            for step in steps:
                command, shown = step.split("\n", 1)
                output = subprocess.check_output(
                    ["timeout", "60", "sh", "-c", command], cwd=work,
                    stdin=subprocess.DEVNULL, text=True)
                expect(matches(shown, output),
                       f"$ {command}\ngave\n{output}\nand not\n{shown}")


if __name__ == "__main__":
    main()
