# SPDX-License-Identifier: MIT
"""Runs the tests of an unpacked tools/pack-for-gpu archive, where there is no Meson build."""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SKIP_STATUS = 77
LOG_LINES = 12


def matches(test: dict[str, Any], patterns: list[str]) -> bool:
    names = [test["name"], *(suite.split(":")[-1] for suite in test["suite"])]
    return any(fnmatch(name, pattern) for name in names for pattern in patterns)


def run(test: dict[str, Any], timeout: float | None, logs: Path) -> tuple[str, str]:
    """The outcome, and the lines that report it."""
    program, *arguments = test["cmd"]
    if Path(program).name.startswith("python"):
        program = sys.executable
    environment = os.environ | test["env"]
    # The packed libraries must stay in reach, whatever path Meson gave the test.
    paths = (test["env"].get("LD_LIBRARY_PATH"), os.environ.get("LD_LIBRARY_PATH"))
    environment["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
    path, began = logs / f"{test['name'].replace('/', '-')}.log", time.monotonic()
    with path.open("w") as log:
        try:
            status = subprocess.run(
                [program, *arguments],
                env=environment,
                cwd=test["workdir"] or ROOT / "build",
                stdout=log,
                stderr=log,
                timeout=timeout or test["timeout"],
                check=False,
            ).returncode
            outcome = {0: "ok", SKIP_STATUS: "skip"}.get(status, "FAIL")
        except subprocess.TimeoutExpired:
            outcome = "TIMEOUT"
        except OSError as error:
            outcome = "FAIL"
            print(error, file=log)
    lines = [f"{outcome:8}{time.monotonic() - began:5.1f} s  {test['name']}"]
    if outcome.isupper():
        lines += path.read_text(errors="replace").splitlines()[-LOG_LINES:]
    return outcome, "\n    ".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run test", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of test or suite names")
    parser.add_argument("--skip", action="append", default=[], metavar="PATTERN")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, help="seconds for each test, in place of its own")
    parser.add_argument("--logs", type=Path, default=ROOT / "logs", help="folder for their output")
    options = parser.parse_args()
    tests = json.loads((ROOT / "tests.json").read_text().replace("@RT@", str(ROOT)))
    tests = [t for t in tests if matches(t, options.patterns) and not matches(t, options.skip)]
    if not tests:
        parser.error("no test matches")
    options.logs.mkdir(parents=True, exist_ok=True)
    subprocess.run(["clinfo", "--list"], check=False)
    failures = 0
    for parallel, jobs in (True, options.jobs), (False, 1):
        batch = [test for test in tests if test["is_parallel"] == parallel]
        with ThreadPoolExecutor(jobs) as pool:
            runs = [pool.submit(run, test, options.timeout, options.logs) for test in batch]
            for done in as_completed(runs):
                outcome, lines = done.result()
                failures += outcome.isupper()
                print(lines, flush=True)
    print(f"{len(tests)} tests, {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
