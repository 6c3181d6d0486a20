# SPDX-License-Identifier: MIT
"""Times clfilters and each peer that is installed, in turns, and checks that their outputs agree.

The exit status is 1 if a row failed or outputs differed. A missed target does not change it.
"""

import argparse
import fnmatch
import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import native
import report
from worker import BenchError, Worker


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    modes = parser.add_mutually_exclusive_group()
    for mode, words in (
        ("short", "only the main targets"),
        ("smoke", "tiny frames, checked and not timed"),
    ):
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=words)
    parser.set_defaults(mode="full")
    parser.add_argument("--device", help="as the elements' property; the default is $GST_CL_DEVICE")
    parser.add_argument(
        "--only",
        action="append",
        metavar="ROWS",
        help="comma-separated names or patterns, such as calls,fusion/pool,'*/chain'",
    )
    parser.add_argument("--list", action="store_true", help="name the rows and stop")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    return parser.parse_args()


def selected(names: list[str], only: list[str] | None) -> list[str]:
    """A table's name stands for all its rows."""
    patterns = ",".join(only or ["*"]).split(",")
    patterns = [pattern if re.search("[/*]", pattern) else pattern + "/*" for pattern in patterns]
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            sys.exit(f"No row matches '{pattern}'. --list names them.")
    return [name for name in names if any(fnmatch.fnmatch(name, p) for p in patterns)]


def processor() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def run_rows(worker: Worker, arguments: argparse.Namespace) -> list[dict]:
    compilers = native.compile_cuda_peers() if arguments.mode != "smoke" else {}
    run = worker.call("describe", arguments.mode) | {"host": processor(), "rows": []}
    names = selected(run.pop("names"), arguments.only)
    # CUB compiles slowly and serves one row, so with cores to spare the others need not wait.
    late = compilers.pop("cub", None) if len(os.sched_getaffinity(0)) >= 8 else None
    for compiler in compilers.values():
        compiler.wait()
    if arguments.list:
        print("\n".join(names))
        return []
    print(f"device: {run['device']}, {run['driver']}\nhost: {run['host']}")
    print("OpenCV:", ", ".join(run["opencv"]) or "none")
    for name in names:
        began = time.monotonic()
        if late and name in ("calls/scan", names[-1]):
            late.wait()
        try:
            result = worker.call("run", arguments.mode, name, patience=180)
        except BenchError as error:
            result = {"title": name, "failures": [str(error)]}
            worker.stop()  # a failure sticks to its OpenCL context
        run["rows"].append({"name": name, **result, "took_s": time.monotonic() - began})
        print(report.console_lines(run), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(run, indent=1) + "\n")
    print(report.summary(run))
    return run["rows"]


def main() -> int:
    arguments = parse_arguments()
    if arguments.device:
        os.environ["GST_CL_DEVICE"] = arguments.device
    os.environ["GST_PLUGIN_PATH"] = str(native.BUILD / "gst" / "filters")
    os.environ.setdefault("GST_REGISTRY", str(native.BUILD / "tests" / "registry.bin"))
    # NumPy's idle threads spin, on the cores that are being timed.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    worker = Worker("measure")
    with tempfile.TemporaryDirectory(prefix="clfilters-bench-") as os.environ["BENCH_SCRATCH"]:
        try:
            return int(any(row.get("failures") for row in run_rows(worker, arguments)))
        except BenchError as error:
            sys.exit(str(error))
        finally:
            worker.stop()


if __name__ == "__main__":
    sys.exit(main())
