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
    add = parser.add_argument
    add("--device", help="as the elements' property; the default is $GST_CL_DEVICE")
    add(
        "--only",
        action="append",
        metavar="ROWS",
        help="comma-separated tables, works, rows or patterns: geometry,chain,'tone/cube*'",
    )
    add("--size", help="only the rows of this size, such as 4k or 1080p")
    add("--no-peers", action="store_true", help="time and check only ours")
    add("--against", type=Path, metavar="BUILD", help="also time another build's, in turns")
    add("--smoke", action="store_true", help="tiny frames, checked and not timed")
    add("-v", "--verbose", action="store_true", help="every contender's time and difference")
    add("--list", action="store_true", help="name the rows and stop")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    arguments = parser.parse_args()
    if arguments.against and not any(arguments.against.glob("gst/filters/*.so")):
        parser.error(f"{arguments.against} is no build folder with the plugin in it")
    return arguments


def selected(names: list[str], only: list[str] | None, size: str | None) -> list[str]:
    """A name is table/work/size, and a pattern stands for one or more whole parts of it."""
    names = [name for name in names if not size or name.endswith(f"/{size.lower()}")]
    chosen = set()
    for pattern in ",".join(only or ["*"]).split(","):
        matches = [name for name in names if fnmatch.fnmatch(f"/{name}/", f"*/{pattern}/*")]
        if not matches:
            sys.exit(
                f"No row matches '{pattern}'{f' at {size}' if size else ''}. --list names them."
            )
        chosen.update(matches)
    return [name for name in names if name in chosen]


def processor() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def run_rows(worker: Worker, arguments: argparse.Namespace) -> list[dict]:
    if not arguments.smoke and not arguments.no_peers:
        native.compile_cuda_peers()
    run = worker.call("describe") | {"host": processor(), "rows": []}
    names = selected(run.pop("names"), arguments.only, arguments.size)
    against = arguments.against and str(arguments.against.resolve())
    if arguments.list:
        print("\n".join(names))
        return []
    print(f"device: {run['device']}, {run['driver']}\nhost: {run['host']}")
    print("OpenCV:", ", ".join(run["opencv"]) or "none")
    for name in names:
        began = time.monotonic()
        try:
            result = worker.call("run", name, against, patience=180)
        except BenchError as error:
            result = {"title": name, "failures": [str(error)]}
            worker.stop()  # a failure sticks to its OpenCL context
        run["rows"].append({"name": name, **result, "took_s": time.monotonic() - began})
        print(report.console_lines(run, arguments.verbose), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(run, indent=1) + "\n")
    print(report.summary(run, bool(against)))
    return run["rows"]


def main() -> int:
    arguments = parse_arguments()
    if arguments.device:
        os.environ["GST_CL_DEVICE"] = arguments.device
    os.environ |= native.product_environment(native.BUILD)
    os.environ["BENCH_SMOKE"] = "1" * arguments.smoke
    os.environ["BENCH_ALONE"] = "1" * arguments.no_peers
    os.environ.setdefault("GST_REGISTRY", str(native.BUILD / "tests" / "registry.bin"))
    # Idle threads spin, on the cores that are being timed. OpenMP's may do so between two frames.
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "GOMP_SPINCOUNT": "20000"}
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
