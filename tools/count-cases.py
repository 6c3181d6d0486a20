# SPDX-License-Identifier: MIT
"""Sums up `./run test`: a line for each stage, then "N passed, N failed, N skipped".

usage: count-cases.py RESULTS-FOLDER STAGE:EXIT-STATUS:SECONDS...

Meson counts programs, so the cases inside them are read from gst-check's and unittest's summaries.
Any other program, and a stage that runs none, counts as one case.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def cases_in(output: str) -> Counter[str]:
    ran = failed = skipped = 0
    for match in re.finditer(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", output):
        ran += int(match[1])
        failed += int(match[2]) + int(match[3])
    for match in re.finditer(r"^Ran (\d+) tests? in .*\n\n(.*)", output, re.MULTILINE):
        ran += int(match[1])
        failed += sum(map(int, re.findall(r"(?:failures|errors)=(\d+)", match[2])))
        skipped += sum(map(int, re.findall(r"skipped=(\d+)", match[2])))
    # gst-check has no skips: a case that prints SKIP and returns is among its passes.
    skipped += len(re.findall(r"^SKIP: ", output, re.MULTILINE))
    return Counter(passed=max(ran - failed - skipped, 0), failed=failed, skipped=skipped)


def count_program(record: dict[str, str]) -> Counter[str]:
    if record["result"] == "SKIP":
        return Counter(skipped=1)
    output = f"{record.get('stdout', '')}\n{record.get('stderr', '')}"
    counts = cases_in(output)
    # The leak tracer only logs, after the exit status is settled.
    leaks = re.findall(r"object-alive, type-name=\(string\)\w.*", output)
    if leaks:
        print(f"{record['name']} leaked {len(leaks)} objects:", *leaks[:10], sep="\n  ")
    if leaks or record["result"] != "OK":
        counts["failed"] = max(counts["failed"], 1)
    return counts if any(counts.values()) else Counter(passed=1)


def count_stage(log: Path, succeeded: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    if log.exists():
        for line in log.read_text(encoding="utf-8").split("\n"):
            if line:
                counts += count_program(json.loads(line))
    elif succeeded:
        counts["passed"] = 1
    if not succeeded:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def describe(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def main() -> int:
    total: Counter[str] = Counter()
    rows = []
    for outcome in sys.argv[2:]:
        stage, status, seconds = outcome.split(":")
        counts = count_stage(Path(sys.argv[1], f"{stage}.json"), status == "0")
        rows.append(f"{stage:<14}{seconds:>5} s  {describe(counts)}")
        total += counts
    print("", *rows, describe(total), sep="\n")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
