# SPDX-License-Identifier: MIT
"""Compiles the GPU tuning's programs for an Intel and an AMD GPU, neither of which has to be there.

usage: compile-for-gpus.py PROGRAMS COMPILERS MEMORY

PROGRAMS is a folder that CLPRIM_DUMP has filled. COMPILERS is where ./run unpacked ocloc and AMD's
device libraries. MEMORY is a folder that remembers what has compiled, so a second run is quick.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

INTEL_GPU = "tgllp"  # Iris Xe, which has no doubles and emulates 64-bit integers
AMD_GPU = "gfx1030"  # Radeon RX 6800
LARGEST_GROUP = 256  # that every GPU of theirs takes
LOCAL_MEMORY = 16 << 10


@dataclass(frozen=True)
class Compiler:
    gpu: str
    has_device_fence: bool
    command: Callable[[Path, list[str]], list[str]]


def intel(prefix: Path) -> Compiler:
    ocloc = str(next(prefix.glob("usr/bin/ocloc*")))
    libraries = next(prefix.rglob("libocloc.so*")).parent

    def command(program: Path, options: list[str]) -> list[str]:
        start = ["env", f"LD_LIBRARY_PATH={libraries}", ocloc, "compile", "-device", INTEL_GPU]
        return [*start, "-file", str(program), "-options", " ".join(options)]

    return Compiler(INTEL_GPU, False, command)


def amd(prefix: Path) -> Compiler:
    # The device libraries are bitcode, which an older clang cannot read.
    clang = str(max(Path("/usr/bin").glob("clang-[0-9][0-9]")))
    libraries = next(prefix.rglob("ocml.bc")).parent

    def command(program: Path, options: list[str]) -> list[str]:
        start = [clang, "-target", "amdgcn-amd-amdhsa", f"-mcpu={AMD_GPU}", "-O3", "-S", "-o", "-"]
        return [*start, f"--rocm-device-lib-path={libraries}", *options, str(program)]

    return Compiler(AMD_GPU, True, command)


def options_of(program: Path) -> list[str]:
    return program.read_text(encoding="utf-8").partition("\n")[0].split()[1:]


def as_the_runtime_would(option: str, compiler: Compiler) -> str:
    name, _, value = option.partition("=")
    if name == "-DGROUP":
        return f"{name}={min(int(value), LARGEST_GROUP)}"
    if name == "-DHAVE_DEVICE_FENCE":
        return f"{name}={int(compiler.has_device_fence)}"
    return option


def find_problem(compiler: Compiler, memory: Path, program: Path) -> str | None:
    options = [as_the_runtime_would(option, compiler) for option in options_of(program)]
    command = compiler.command(program, options)
    # A program's name is its checksum.
    record = memory / hashlib.sha256(" ".join(command).encode()).hexdigest()
    if record.exists():
        return None
    with tempfile.TemporaryDirectory() as scratch:
        run = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    label = f"{program} for {compiler.gpu} ({' '.join(options)})"
    if run.returncode != 0:
        return f"{label} gave status {run.returncode}:\n{run.stdout[-2000:]}{run.stderr[-2000:]}"
    used = re.search(r"\.group_segment_fixed_size: (\d+)", run.stdout)
    if used and int(used[1]) > LOCAL_MEMORY:
        return f"{label} needs {used[1]} bytes of local memory, of {LOCAL_MEMORY} that it may use"
    record.touch()
    return None


def main() -> int:
    folder, prefix, memory = (Path(argument).resolve() for argument in sys.argv[1:])
    memory.mkdir(exist_ok=True)
    programs = [path for path in folder.glob("*.cl") if "-DTUNE_CPU=0" in options_of(path)]
    failed = False
    for compiler in (amd(prefix), intel(prefix)):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            problems = [*filter(None, pool.map(partial(find_problem, compiler, memory), programs))]
        summary = f"{len(programs) - len(problems)} of {len(programs)} programs compile"
        print(*problems, f"{compiler.gpu}: {summary}", sep="\n", flush=True)
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
