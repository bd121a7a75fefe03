"""Every `console` block of the docs runs, and prints what it shows.

A block runs in a folder of its own, which holds `datasets/` and `examples/`. A line that starts with `$ ` is a command for bash, and
a backslash continues it. Its PATH has only `bineval` and `mkdir`.

- A command must exit with 0, unless the next is `echo $?`, which shows the status.
- If lines follow a command, they are its whole standard output. A line of `...` stands for any number of lines.
- Without a GPU adapter, a block that needs one is skipped. If the variable `CI` is set, it fails.

Other blocks are not run, so a `bineval` command in one needs a `# comment` that says why it cannot be.
"""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "datasets/README.md", *sorted(ROOT.glob("docs/*.md"))]

FENCE = re.compile(
    r"^ *(?P<mark>```+|~~~+) *(?P<language>\S*)[^\n]*\n(?P<text>.*?)^ *(?P=mark)", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
SHOW_STATUS = "echo $?"


class Block(NamedTuple):
    place: str
    language: str
    text: str


def fenced_blocks(page):
    markdown = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(markdown):
        line = markdown.count("\n", 0, fence.start()) + 1
        yield Block(f"{page.relative_to(ROOT)}:{line}", fence["language"], textwrap.dedent(fence["text"]))


BLOCKS = [block for page in PAGES for block in fenced_blocks(page)]
CONSOLE_BLOCKS = [block for block in BLOCKS if block.language == "console"]


def matches(shown, printed):
    lines = (r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), printed) is not None


@pytest.fixture
def check(binary, tmp_path):
    """Runs the text of a console block, and asserts the rules above."""
    programs, folder = tmp_path / "bin", tmp_path / "work"
    programs.mkdir()
    (programs / "bineval").symlink_to(binary.resolve(strict=True))
    (programs / "mkdir").symlink_to(shutil.which("mkdir"))
    # A copy, so that no example can write to the repository.
    for name in ("datasets", "examples"):
        shutil.copytree(ROOT / name, folder / name)

    def run(command, last_status):
        line = [shutil.which("bash"), "-o", "pipefail", "-c", f"(exit {last_status}); {command}"]
        return subprocess.run(
            line,
            cwd=folder,
            env=os.environ | {"PATH": str(programs)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def check_block(text):
        before, *parts = COMMAND.split(text)
        assert parts and not before, "a console block must start with `$ `"
        commands, outputs, status = parts[::2], parts[1::2], 0
        for command, shown, following in zip(commands, outputs, [*commands[1:], None], strict=True):
            done = run(command, status)
            status = done.returncode
            if "no GPU adapter was found" in done.stderr and status != 0 and "CI" not in os.environ:
                pytest.skip("there is no GPU adapter")
            assert status == 0 or following == SHOW_STATUS, f"{command}\nexited with {status}:\n{done.stderr}"
            assert not shown or matches(shown, done.stdout), f"{command}\nprinted:\n{done.stdout}"

    return check_block


@pytest.mark.parametrize("block", CONSOLE_BLOCKS, ids=lambda block: block.place)
def test_a_console_block(block, check):
    check(block.text)


def test_no_example_is_left_out():
    assert CONSOLE_BLOCKS
    unexplained = re.compile(r"^(?:\$ )?bineval [a-z-][^#\n]*$", re.MULTILINE)
    others = [block for block in BLOCKS if block.language != "console"]
    assert [block.place for block in others if unexplained.search(block.text.replace("\\\n", ""))] == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("bineval --version\n", "must start with"),
        ("$ pip --version\n", "exited with 127"),
        ("$ bineval eval absent.csv --label a --score b\n", "exited with 2"),
        ("$ false | true\n", "exited with 1"),
        ("$ false\n$ echo $?\n2\n", "printed"),
        ("$ echo a; echo b\na\n", "printed"),
        ("$ echo a; echo b\nb\n...\n", "printed"),
        ("$ echo a; echo b\n...\nb\n...\na\n", "printed"),
    ],
)
def test_a_wrong_block_fails(text, complaint, check):
    with pytest.raises(AssertionError, match=complaint):
        check(text)
