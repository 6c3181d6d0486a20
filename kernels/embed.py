#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the C file that holds the kernels' text: embed.py OUTPUT.c DEPFILE KERNEL.cl..."""

import re
import sys
from pathlib import Path

from builtin_functions import declarations_for

ROOT = Path(__file__).resolve().parent
INCLUDE = re.compile(r'#include "(.+)"')
# What a file of kernels/lib defines: macros, functions and types.
DEFINITION = re.compile(
    r"^(?:#define (\w+)|INLINE [^(\n]*?(\w+)\(|(?:\}|typedef \w+) (\w+)[ ;])", re.MULTILINE
)
# This one shares its namespace with a user's text.
SHARED_WITH_USER = "custom/custom.cl"


def expand(name: str) -> str:
    """The file with its includes in place, keeping line numbers true for build logs."""
    lines = [f'#line 1 "{name}"']
    for number, line in enumerate((ROOT / name).read_text(encoding="utf-8").splitlines(), 1):
        included = INCLUDE.match(line)
        if included:
            lines.append(expand(included[1]))
            lines.append(f'#line {number + 1} "{name}"')
        else:
            lines.append(line)
    return "\n".join(lines) + "\n"


def hide_library(text: str) -> str:
    """Prefixes the names that kernels/lib defines, to leave them free for a user's own."""
    library = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "lib").glob("*.cl"))
    names = {"".join(groups) for groups in DEFINITION.findall(library)}
    names |= {name.rstrip("1234") for name in names}  # which a macro pastes a number to
    names.remove("KERNEL")  # which the host looks for; custom.cl undefines it
    return re.sub(
        r'^#line.*|"[^"\n]*"|\w+',
        lambda word: f"clk_{word[0]}" if word[0] in names else word[0],
        text,
        flags=re.MULTILINE,
    )


def source_of(name: str) -> str:
    return hide_library(expand(name)) if name == SHARED_WITH_USER else expand(name)


def c_string(text: str) -> str:
    """One literal per line, with anything unusual as octal."""
    plain = set(range(32, 127)) - set(b'"\\?')
    return "\n".join(
        '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in line) + '"'
        for line in text.encode().splitlines(keepends=True)
    )


def look_up(function: str, texts: dict[str, str]) -> str:
    """A C function that gives each file's text."""
    cases = "".join(
        f'  if (strcmp(file, "{name}") == 0)\n    return {c_string(text)};\n'
        for name, text in texts.items()
    )
    return (
        f"\nconst char *{function}(const char *file) {{\n{cases}"
        '  g_error("%s is not an embedded kernel", file);\n}\n'
    )


def main() -> None:
    output, depfile, *kernels = map(Path, sys.argv[1:])
    every_file = (str(path).replace(" ", "\\ ") for path in ROOT.rglob("*.cl"))
    depfile.write_text(f"{output}: {' '.join(every_file)}\n", encoding="utf-8")
    names = (path.resolve().relative_to(ROOT).as_posix() for path in kernels)
    sources = {name: source_of(name) for name in names}
    builtins = {name: declarations_for(source) for name, source in sources.items()}
    output.write_text(
        '#include "common/runtime/program.h"\n\n#include <string.h>\n'
        + look_up("clp_kernel_source", sources)
        + look_up("clp_kernel_builtins", builtins),
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
