# SPDX-License-Identifier: MIT
"""Puts the benchmark's results into docs/performance.md and draws its chart.

Give one --json file for each device. Several files of one device are joined, later rows winning.
"""

import argparse
import itertools
import json
import re
import sys
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from report import TABLES, number, table_of, verdict

DOCS = Path(__file__).resolve().parents[2] / "docs"
RESULTS = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
HEADLINE = {"gpu": "calls", "cpu": "pipeline"}
AGAINST_OURSELVES = ("transfers", "fusion", "scaling", "formats")


def load(paths: list[Path]) -> list[dict]:
    runs = {}
    for path in paths:
        run = json.loads(path.read_text())
        earlier = runs.get(run["device"], {}).get("rows", [])
        rows = {row["name"]: row for row in earlier + run["rows"]}
        tables = list(dict.fromkeys([HEADLINE[run["class"]], *TABLES]))
        run["rows"] = sorted(rows.values(), key=lambda row: tables.index(table_of(row)))
        runs[run["device"]] = run
    for row in (row for run in runs.values() for row in run["rows"]):
        if row.get("failures") or not ("ours_us" in row or "value" in row):
            sys.exit(f"{row['name']} failed or was not timed. Run it again, and add that file.")
    return list(runs.values())


def cells(row: dict) -> dict[str, str]:
    target = verdict(row).replace("MISSED", "**missed**")
    if "value" in row:
        value = f"{number(row['value'])} {row['unit']}"
        return {"measure": row["title"], "value": value, "target": target, "detail": row["note"]}
    against = "against" if table_of(row) in AGAINST_OURSELVES else "peer"
    judged = row.get("peer", "")
    others = [f"{peer} {number(us)}" for peer, us in row["peers_us"].items() if peer != judged]
    return {
        "work": row["title"],
        "ours, µs": number(row["ours_us"]),
        against: judged,
        f"{against}, µs": number(row.get("peer_us")),
        "cost" if row["at_most"] else "speed-up": number(row.get("ratio"), "x"),
        "target": target,
        "over copy": number(row["copies"], "x"),
        "also timed, µs": "" if table_of(row) == "frames" else "; ".join(others),
    }


def table(rows: list[dict]) -> str:
    body = [cells(row) for row in rows]
    columns = [column for column in body[0] if any(line[column] for line in body)]
    lines = [columns, ["---"] * len(columns), *([line[c] for c in columns] for line in body)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def section(run: dict) -> str:
    parts = [f"## {run['class'].upper()}: {run['device']}", f"{run['driver']}, with {run['host']}."]
    for name, rows in itertools.groupby(run["rows"], table_of):
        parts += [f"### {TABLES[name]}", table(list(rows))]
    return "\n\n".join(parts)


def draw_bars(axes, run: dict, rows: list[dict]):
    ratios, places = [row["ratio"] for row in rows], range(len(rows))
    # On a logarithmic scale a bar starts at parity, so a loss points left.
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, height=0.6, color="#2a78b5")
    axes.scatter(
        [row["at_least"] for row in rows], places, 160, "#d95f02", "|", label="target", zorder=3
    )
    for place, row in enumerate(rows):
        end = max(row["ratio"], row["at_least"], 1) * 1.06
        axes.text(end, place, f"{number(row['ratio'], 'x')}  {row['peer']}", va="center", size=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(*ratios, 0.8) / 1.1, max(*ratios, 5) * 4)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(places, [row["title"] for row in rows], size=9)
    axes.invert_yaxis()
    axes.set_title(f"{run['device']}\n{TABLES[HEADLINE[run['class']]]}", size=10, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False, fontsize=8)


def draw(runs: list[dict], path: Path):
    panels = []
    for run in runs:
        main = [row for row in run["rows"] if table_of(row) == HEADLINE[run["class"]]]
        if rows := [row for row in main if row["at_least"] and "ratio" in row]:
            panels.append((run, rows))
    if not panels:
        sys.exit("No row of a main table has a peer, so there is nothing to draw.")
    heights = [len(rows) + 3 for _, rows in panels]
    figure = Figure((9, 0.27 * sum(heights) + 0.4), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, gridspec_kw={"height_ratios": heights})
    for axes, panel in zip(grid[:, 0], panels, strict=True):
        draw_bars(axes, *panel)
    grid[-1, 0].set_xlabel("the peer's time over ours")
    with mpl.rc_context({"svg.hashsalt": "clfilters"}):
        figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--page", type=Path, default=DOCS / "performance.md")
    parser.add_argument("--chart", default="performance.svg", help="beside the page; .svg or .png")
    options = parser.parse_args()
    runs, page = load(options.results), options.page.read_text()
    if not RESULTS.search(page):
        sys.exit(f"{options.page} has no <!-- results --> and <!-- end of results --> lines.")
    draw(runs, options.page.parent / options.chart)
    chart = f"![The peer's time over ours, for each main target]({options.chart})"
    text = "\n\n".join([chart, *map(section, runs)]) + "\n"
    options.page.write_text(RESULTS.sub(lambda _: text, page))


if __name__ == "__main__":
    main()
