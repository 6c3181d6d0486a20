# SPDX-License-Identifier: MIT
"""Puts the benchmark's results into docs/performance.md and the README, and draws the chart.

Give --json files of a GPU and of a CPU. Several of one device are joined, later rows winning.
"""

import argparse
import itertools
import json
import re
import sys
import textwrap
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from report import TABLES, number, table_of

ROOT = Path(__file__).resolve().parents[2]
RESULTS = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
CHARTED = ("tone", "geometry", "raw", "neighbourhoods")
# The README's lines, each with the rows that may stand for it.
HEADLINES = {
    "threshold": "tone/threshold/4k",
    "table": "tone/table/4k",
    "equalize, curve and threshold": "tone/chain/4k",
    "CLAHE": "tone/clahe/4k",
    "3D LUT on RGBA": "tone/cube33/4k",
    "NV12 to RGB": "geometry/nv12-(rgb|bgrx)/4k",
    "RGB to 720p, bilinear": "geometry/(rgb|bgrx)-bilinear/4k",
    "1080p NV12 to a 640x640 tensor": "geometry/tensor/1080p",
    "Gaussian blur, 19 taps": "neighbourhoods/gaussian19/4k",
    "Canny": "neighbourhoods/canny/4k",
    "16-bit Bayer to 4:2:0": "raw/develop/4k",
    "undistort": "geometry/undistort-gray8/4k",
}


def load(paths: list[Path]) -> list[dict]:
    runs = {}
    for path in paths:
        run = json.loads(path.read_text())
        earlier = runs.get(run["device"], {}).get("rows", [])
        rows = {row["name"]: row for row in earlier + run["rows"] if not row.get("skipped")}
        run["rows"] = sorted(rows.values(), key=lambda row: list(TABLES).index(table_of(row)))
        runs[run["device"]] = run
    for row in (row for run in runs.values() for row in run["rows"]):
        if row.get("failures") or not ("us" in row or "value" in row):
            sys.exit(f"{row['name']} failed or was not timed. Run it again, and add that file.")
    if sorted(run["class"] for run in runs.values()) != ["cpu", "gpu"]:
        sys.exit("Give the results of one GPU and one CPU.")
    return sorted(runs.values(), key=lambda run: run["class"], reverse=True)


def cells(row: dict) -> dict[str, str]:
    if "value" in row:
        value = f"{number(row['value'])} {row['unit']}"
        return {"measure": row["title"], "value": value, "detail": row["note"]}
    ratios = row.get("ratios", {})
    return {
        "work": row["title"],
        "size": row["size"].replace("k", "K").replace("64m", "2^26"),
        "element, µs": number(row["us"].get("element")),
        "call, µs": number(row["us"].get("call")),
        "against": row.get("peer", ""),
        "its µs": number(row.get("peer_us")),
        "cost": number(row.get("cost"), "x"),
        "speed-up": number(ratios.get("element"), "x"),
        "call's speed-up": number(ratios.get("call"), "x"),
        "over copy": number(row.get("copies"), "x"),
    }


def table(body: list[dict[str, str]]) -> str:
    columns = [column for column in body[0] if any(line[column] for line in body)]
    lines = [columns, ["---"] * len(columns), *([line[c] for c in columns] for line in body)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def section(run: dict) -> str:
    feed = {"gpu": "Frames stay on the device unless a table says", "cpu": "Elements run"}
    parts = [
        f"## {run['class'].upper()}: {run['device']}",
        f"{run['driver']}, with {run['host']}.\n{feed[run['class']]} host to host.",
    ]
    for name, rows in itertools.groupby(run["rows"], table_of):
        parts += [f"### {TABLES[name]}", table([cells(row) for row in rows])]
    return "\n\n".join(parts)


def library_of(peer: str) -> str:
    if peer.startswith("OpenCV"):
        return "OpenCV on OpenCL" if "UMat" in peer else "OpenCV"
    return "NPP" if peer.lower().startswith("npp") else peer.split()[0]


def headline(gpu: dict, cpu: dict) -> str:
    def find(run: dict, pattern: str) -> dict | None:
        return next((row for row in run["rows"] if re.fullmatch(pattern, row["name"])), None)

    def speed_up(row: dict | None, side: str) -> str:
        ratio = row and row.get("ratios", {}).get(side)
        return f"{ratio:#.2g}".rstrip(".") + f"x {library_of(row['peer'])}" if ratio else ""

    body = [
        {
            "work": title,
            f"{gpu['device']}: element": speed_up(find(gpu, pattern), "element"),
            "library call": speed_up(find(gpu, pattern), "call").split(" ")[0],
            f"{cpu['host']}: element": speed_up(find(cpu, pattern), "element"),
        }
        for title, pattern in HEADLINES.items()
        if find(gpu, pattern) or find(cpu, pattern)
    ]
    pool, own = (find(gpu, f"transfers/{name}/4k") for name in ("chain", "chain-own"))
    if not pool or not own:
        sys.exit("The README needs the GPU's transfers.")
    words = (
        f"Host to host through the GPU, the three-element chain takes "
        f"{pool['us']['element'] / 1000:.2f} ms a frame if upstream uses our buffer pool, and "
        f"{own['us']['element'] / 1000:.2f} ms if it brings its own memory, as decoders and "
        f"`appsrc` often do. The bare transfers take {pool['peer_us'] / 1000:.2f} ms."
    )
    return f"{table(body)}\n\n{textwrap.fill(words, 100)}"


def draw_bars(axes, run: dict, rows: list[dict]):
    ratios, places = [row["ratios"]["element"] for row in rows], range(len(rows))
    calls = [row["ratios"].get("call", float("nan")) for row in rows]
    # On a logarithmic scale a bar starts at parity, so a loss points left.
    lengths = [ratio - 1 for ratio in ratios]
    axes.barh(places, lengths, left=1, height=0.6, color="#2a78b5", label="element")
    axes.scatter(calls, places, 160, "#d95f02", "|", label="library call", zorder=3)
    for place, row in enumerate(rows):
        words = ", ".join(f"{side} {number(ratio, 'x')}" for side, ratio in row["ratios"].items())
        words = f"{library_of(row['peer'])}: {words}"
        axes.text(max(*row["ratios"].values(), 1) * 1.06, place, words, va="center", size=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(places, [row["title"] for row in rows], size=9)
    axes.invert_yaxis()
    axes.set_title(f"{run['class'].upper()}: {run['device']}", size=10, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False, fontsize=8)


def draw(runs: list[dict], path: Path):
    def charted(row: dict) -> bool:
        return table_of(row) in CHARTED and row["size"] == "4k" and "ratios" in row

    panels = [(run, list(filter(charted, run["rows"]))) for run in runs]
    ratios = [ratio for _, rows in panels for row in rows for ratio in row["ratios"].values()]
    heights = [len(rows) + 3 for _, rows in panels]
    figure = Figure((9, 0.27 * sum(heights) + 0.4), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, gridspec_kw={"height_ratios": heights})
    for axes, panel in zip(grid[:, 0], panels, strict=True):
        draw_bars(axes, *panel)
        axes.set_xlim(min(*ratios, 0.8) / 1.1, max(ratios) * 6)
    grid[-1, 0].set_xlabel("the peer's time over ours, at 4K")
    with mpl.rc_context({"svg.hashsalt": "clfilters"}):
        figure.savefig(path, metadata={"Date": None})


def fill(page: Path, text: str):
    filled, count = RESULTS.subn(lambda _: text + "\n", page.read_text())
    if not count:
        sys.exit(f"{page} has no <!-- results --> and <!-- end of results --> lines.")
    page.write_text(filled)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--chart", default="performance.svg", help="in docs/; .svg or .png")
    options = parser.parse_args()
    runs = load(options.results)
    fill(ROOT / "README.md", headline(*runs))
    draw(runs, ROOT / "docs" / options.chart)
    chart = f"![The peer's time over ours, at 4K]({options.chart})"
    fill(ROOT / "docs" / "performance.md", "\n\n".join([chart, *map(section, runs)]))


if __name__ == "__main__":
    main()
