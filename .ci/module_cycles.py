"""Fails if sibling modules of a crate import each other, directly or through others.

A module's imports are the paths that start with `crate` or `super`, in it and in the modules below it.
A name that a parent re-exports stands for the child that defines it. Comments and unit tests do not count.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

COMMENT = re.compile(r"//.*")
UNIT_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod tests.*", re.MULTILINE | re.DOTALL)
USE = re.compile(r"\buse ([^;]+);")
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")
INNERMOST_BRACES = re.compile(r"((?:\w+::)*)\{([^{}]*)\}")


def read_modules(source_folder: Path) -> dict[Module, str]:
    modules = {}
    for file in source_folder.rglob("*.rs"):
        parts = file.relative_to(source_folder).with_suffix("").parts
        if parts != ("main",):
            module = parts[:-1] if parts[-1] in ("lib", "mod") else parts
            modules[module] = COMMENT.sub("", UNIT_TESTS.sub("", file.read_text()))
    return modules


def used_paths(code: str) -> Iterator[list[str]]:
    def spread(braces: re.Match[str]) -> str:
        return ",".join(braces[1] + item.strip() for item in braces[2].split(",") if item.strip())

    for tree in USE.findall(code):
        while INNERMOST_BRACES.search(tree):
            tree = INNERMOST_BRACES.sub(spread, tree)
        yield from (path.split(" as ")[0].strip().split("::") for path in tree.split(","))


def defining_module(modules: dict[Module, str], start: Module, path: list[str]) -> Module | None:
    """None for a path into another crate."""
    if path[0] not in ("crate", "super", "self") and (*start, path[0]) not in modules:
        return None
    module = start
    for name in path:
        if name == "crate":
            module = ()
        elif name == "super":
            module = module[:-1]
        elif (*module, name) in modules:
            module = (*module, name)
        elif name != "self":
            imported = next((used for used in used_paths(modules[module]) if used[-1] == name), None)
            return defining_module(modules, module, imported) if imported else module
    return module


def sibling_imports(modules: dict[Module, str]) -> dict[Module, set[Module]]:
    imports: dict[Module, set[Module]] = {}
    for module, code in modules.items():
        inline_paths = (path.split("::") for path in INLINE_PATH.findall(USE.sub("", code)))
        for path in (*used_paths(code), *inline_paths):
            target = defining_module(modules, module, path) or ()
            for depth, (ours, theirs) in enumerate(zip(module, target, strict=False), start=1):
                if ours != theirs:
                    imports.setdefault(module[:depth], set()).add(target[:depth])
                    break
    return imports


def cycles(imports: dict[Module, set[Module]]) -> Iterator[list[Module]]:
    while True:
        try:
            TopologicalSorter(imports).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            imports[cycle[0]].remove(cycle[1])
            yield cycle


def main(source_folders: list[Path]) -> int:
    status = 0
    for folder in source_folders:
        for cycle in cycles(sibling_imports(read_modules(folder))):
            print(f"{folder}: " + " imports ".join("::".join(module) for module in cycle))
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main([Path(folder) for folder in sys.argv[1:]]))
