# SPDX-License-Identifier: MIT
"""Puts the benchmark's results into docs/performance.md and the README.

Give --json files of a GPU and of a CPU. Several of one device are joined, later rows winning.
"""

import argparse
import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path

from report import TABLES, number, table_of

ROOT = Path(__file__).resolve().parents[2]
JOBS = {
    "night": "night camera",
    "raw-camera": "raw camera",
    "inspection": "inspection",
    "detector": "detector feed",
    "thermal": "thermal",
    "hdr": "HDR to SDR",
}
# The README's lines, each with the rows that may stand for it.
HEADLINES = {
    "threshold": "tone/threshold/4k",
    "equalize, curve and threshold": "tone/chain/4k",
    "statistics": "tone/clstats/4k",
    "CLAHE": "tone/clahe/4k",
    "3D LUT on RGBA": "tone/cube33/4k",
    "NV12 to RGB": "geometry/nv12-(rgb|bgrx)/4k",
    "RGB to 720p, bilinear": "geometry/(rgb|bgrx)-bilinear/4k",
    "Gaussian blur, 19 taps": "neighbourhoods/gaussian19/4k",
    "Canny": "neighbourhoods/canny/4k",
    "16-bit Bayer to 4:2:0": "raw/develop/4k",
    "undistort": "geometry/undistort-gray8/4k",
}
SIZE_NAMES = {"4k": "4K", "8k": "8K", "64m": "2^26 elements"}
DEAR_FORMAT = 1.5  # a format that costs this many times as much as gray gets a line of its own


def load(paths: list[Path]) -> list[dict]:
    """The GPU's run, and then the CPU's."""
    runs = {}
    for path in paths:
        run = json.loads(path.read_text())
        earlier = runs.get(run["device"], {}).get("rows", [])
        run["rows"] = list({row["name"]: row for row in earlier + run["rows"]}.values())
        runs[run["device"]] = run
    for run in runs.values():
        for row in run["rows"]:
            if row.get("skipped"):
                print(f"{row['name']} was skipped on {run['device']}, and is left out.")
            elif row.get("failures") or not ("us" in row or "value" in row):
                sys.exit(f"{row['name']} failed or was not timed. Run it again, and add that file.")
        run["rows"] = [row for row in run["rows"] if not row.get("skipped")]
        run["rows"].sort(key=lambda row: list(TABLES).index(table_of(row)))
    if sorted(run["class"] for run in runs.values()) != ["cpu", "gpu"]:
        sys.exit("Give the results of one GPU and one CPU.")
    return sorted(runs.values(), key=lambda run: run["class"], reverse=True)


def place_of(row: dict) -> str:
    """The part of the page that shows a row."""
    if "routes" in row:
        return "decoder"
    if table_of(row) in ("jobs", "process", "contents"):
        return table_of(row)
    return "costs" if "cost" in row and not row["peer"].startswith("a copy") else "device"


def rows_in(run: dict, place: str) -> list[dict]:
    return [row for row in run["rows"] if place_of(row) == place]


def find(run: dict, pattern: str) -> dict | None:
    return next((row for row in run["rows"] if re.fullmatch(pattern, row["name"])), None)


def grouped(rows: Iterable[dict], key: Callable[[dict], str]) -> dict[str, list[dict]]:
    groups = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def paired(gpu: dict, cpu: dict, place: str) -> list[tuple[dict, dict | None, dict | None]]:
    """For each name: either device's row, the GPU's and the CPU's."""
    rows = {row["name"]: row for run in (gpu, cpu) for row in rows_in(run, place)}
    return [
        (row, *(find(run, re.escape(name)) for run in (gpu, cpu))) for name, row in rows.items()
    ]


def table(header: list[str], body: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *body]
    return "\n".join(f"| {' | '.join(line + [''] * (len(header) - len(line)))} |" for line in lines)


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def factor(ratio: float) -> str:
    """Near 1 it has two decimals, so that rounding hides no loss."""
    if ratio < 1:
        return f"{min(ratio, 0.99):.2f}x"
    return f"{ratio:.{2 if ratio < 1.1 else 1 if ratio < 9.95 else 0}f}x"


def speed_up(ratio: float) -> str:
    return f"**{factor(ratio)}**" if ratio < 1 else factor(ratio)


def library_of(peer: str) -> str:
    if peer.startswith("OpenCV"):
        return "OpenCV on OpenCL" if "UMat" in peer else "OpenCV"
    if peer.startswith("OpenColorIO"):
        return "OpenColorIO"
    if peer.startswith("cub::"):
        return "CUB"
    return "NPP" if peer.lower().startswith("npp") else peer


def against_peer(row: dict | None, side: str = "element") -> str:
    ratio = row and row.get("ratios", {}).get(side)
    return f"{speed_up(ratio)} {library_of(row['peer'])}" if ratio else ""


def titled(row: dict, *implied_sizes: str) -> str:
    if row["size"] in implied_sizes:
        return row["title"]
    return f"{row['title']}, at {SIZE_NAMES.get(row['size'], row['size'])}"


def name_of(run: dict) -> str:
    return run["device"] if run["class"] == "gpu" else run["host"]


def milliseconds(microseconds: float) -> str:
    return number(microseconds / 1000, " ms")


def jobs(gpu: dict, cpu: dict) -> str:
    body = []
    for row, on_gpu, on_cpu in paired(gpu, cpu, "jobs"):
        times = [milliseconds(each["us"]["element"]) if each else "" for each in (on_cpu, on_gpu)]
        cost = factor(on_gpu["cost"]) if on_gpu else ""
        title = JOBS.get(row["name"].split("/")[1], row["title"])
        body.append([title, times[0], against_peer(on_cpu), times[1], cost])
    return table(["job", name_of(cpu), "speed-up", name_of(gpu), "over the bare transfers"], body)


def work_line(title: str, rows: list[dict]) -> list[str]:
    """One work at its sizes. A size other than 1080p takes the place of 4K."""

    def cell(side: str, small: bool) -> str:
        row = next((r for r in rows if (r["size"] == "1080p") == small and side in r["us"]), None)
        if not row:
            return ""
        ratio = row.get("ratios", {}).get(side)
        return number(row["us"][side]) + (f" ({speed_up(ratio)})" if ratio else "")

    peers = " or ".join(dict.fromkeys(library_of(row["peer"]) for row in rows if "ratios" in row))
    copies = f"; {factor(rows[0]['copies'])} a copy" if "copies" in rows[0] else ""
    cells = [cell(side, small) for side in ("element", "call") for small in (False, True)]
    return [title, peers or f"none{copies}", *cells]


def other_contents(run: dict) -> str:
    rows = [row for row in rows_in(run, "contents") if "ratios" in row]
    if not rows:
        return ""
    ratios = [ratio for row in rows for ratio in row["ratios"].values()]
    losses = [
        f"{titled(row, '4k')} ({speed_up(lowest)})"
        for row in rows
        if (lowest := min(row["ratios"].values())) < 1
    ]
    return paragraph(
        "On flat frames, on noise and at 8K, the table, the chain and CLAHE have speed-ups from "
        f"{factor(min(ratios))} to {factor(max(ratios))}."
        + (f" The losses there: {'; '.join(losses)}." if losses else "")
    )


def device(run: dict) -> str:
    body = []
    # A call that is timed against a copy is also in its element's row.
    shown = [row for row in rows_in(run, "device") if "element" in row["us"] or "cost" not in row]
    for name, rows in grouped(shown, table_of).items():
        body.append([f"*{TABLES[name]}*"])
        works = grouped(rows, lambda row: titled(row, "4k", "1080p"))
        body += [work_line(*work) for work in works.items()]
    feed = "Elements run host to host"
    if run["class"] == "gpu":
        feed = f"Frames stay on the device, and the host is {run['host']}"
    libraries = [*run["npp"], *(f"OpenCV {release}" for release in run["opencv"])]
    versions = f"The OpenCL driver is {run['driver']}. Peers include {' and '.join(libraries)}."
    parts = [
        f"## {run['class'].upper()}: {name_of(run)}",
        paragraph(f"{feed}. {versions}"),
        table(["work", "peer", "element, 4K", "1080p", "call, 4K", "1080p"], body),
        other_contents(run),
    ]
    return "\n\n".join(filter(None, parts))


def costs(gpu: dict, cpu: dict) -> str:
    def cell(row: dict | None) -> str:
        if not row:
            return ""
        return f"{number(row['us'].get('element') or row['us']['call'])} ({factor(row['cost'])})"

    def cheap_format(row: dict, *on_each: dict | None) -> bool:
        dear = any(each and each["cost"] >= DEAR_FORMAT for each in on_each)
        return table_of(row) == "formats" and not dear

    body = [
        [titled(row, "4k"), row["peer"], *map(cell, on_each)]
        for row, *on_each in paired(gpu, cpu, "costs")
        if not cheap_format(row, *on_each)
    ]
    formats = paragraph(
        "The threshold, the table and equalization are timed on NV12, YUY2, RGBA and GRAY16. Those "
        f"that are not listed cost less than {DEAR_FORMAT}x as much for each byte as GRAY8."
    )
    return f"{table(['work', 'compared with', 'GPU', 'CPU'], body)}\n\n{formats}"


def process(gpu: dict, cpu: dict) -> str:
    def cell(row: dict | None) -> str:
        if not row:
            return ""
        value = f"{number(row['value'])} {row['unit']}".replace(" %", "%")
        return f"{value}: {row['note']}" if row["note"] else value

    body = [[row["title"], *map(cell, on_each)] for row, *on_each in paired(gpu, cpu, "process")]
    return table(["measure", "GPU", "CPU"], body)


def decoder(gpu: dict) -> str:
    body = [
        [titled(row | {"title": measure}), *(f"{time:.2f}" for time in times)]
        for row in rows_in(gpu, "decoder")
        for measure, times in row["routes"].items()
    ]
    return table(["measure", "CUDA memory", "host route", "the decoder alone"], body)


def losses(run: dict) -> str:
    rows = rows_in(run, "device") + rows_in(run, "contents")
    # NPP has a faster call than its general mask, and other rows count that.
    rows = [
        row for row in rows if "element" in row.get("ratios", {}) and "-mask/" not in row["name"]
    ]
    lost = [row["ratios"]["element"] for row in rows if row["ratios"]["element"] < 1]
    worst = f" (down to {factor(min(lost))})" if lost else ""
    return f"{len(lost)} of {len(rows)} on the {run['class'].upper()}{worst}"


def headlines(gpu: dict, cpu: dict) -> str:
    body = []
    for title, pattern in HEADLINES.items():
        on_gpu, on_cpu = find(gpu, pattern), find(cpu, pattern)
        if on_gpu or on_cpu:
            body.append([title, against_peer(on_cpu), against_peer(on_gpu)])
    words = paragraph(
        "Of all comparisons of an element with its fastest peer, at any size, ours is slower in "
        f"{losses(cpu)} and in {losses(gpu)}."
    )
    header = ["element's work at 4K", "CPU, host to host", "GPU, frames on the device"]
    return f"{table(header, body)}\n\n{words}"


def filled(page: str, **parts: str) -> str:
    """Each part goes between the page's <!-- name --> and <!-- end --> lines."""
    for name, text in parts.items():
        before, mark, rest = page.partition(f"<!-- {name} -->\n")
        _, end, after = rest.partition("<!-- end -->")
        if not end:
            sys.exit(f"A page lacks its <!-- {name} --> or <!-- end --> line.")
        page = f"{before}{mark}{text}\n{end}{after}"
    return page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--into", type=Path, default=ROOT, help="the folder of the README")
    options = parser.parse_args()
    runs = load(options.results)
    pages = {
        "README.md": {"jobs": jobs(*runs), "elements": headlines(*runs)},
        "docs/performance.md": {
            "jobs": jobs(*runs),
            "devices": "\n\n".join(map(device, runs)),
            "costs": costs(*runs),
            "process": process(*runs),
            "decoder": decoder(runs[0]),
        },
    }
    for name, parts in pages.items():
        page = options.into / name
        page.write_text(filled(page.read_text(), **parts))


if __name__ == "__main__":
    main()
