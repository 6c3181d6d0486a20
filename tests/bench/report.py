# SPDX-License-Identifier: MIT
"""Words for the benchmark's results."""

TABLES = {
    "tone": "Thresholds, tables and measurements",
    "geometry": "Conversion, scaling, turns, warps and tensors",
    "raw": "Raw cameras",
    "neighbourhoods": "Blurs, morphology and edges",
    "video": "Denoising and redaction",
    "objects": "Objects and motion",
    "thermal": "16-bit thermal frames",
    "library": "Calls that have no element",
    "jobs": "Whole jobs",
    "transfers": "Host to host, against the bare transfers",
    "fusion": "Fusion",
    "growth": "Growth with the frame",
    "formats": "Other formats, per byte touched",
    "channels": "Colour that follows the brightness, and R, G and B in YUV",
    "contents": "Other contents and sizes",
    "process": "Start-up, memory and CPU use",
}
NOISE = 1.1  # a row counts as slower than another build's beyond this


def table_of(row: dict) -> str:
    return row["name"].split("/")[0]


def number(value: float | None, suffix: str = "") -> str:
    if value is None:
        return ""
    decimals = (abs(value) < 100) + (abs(value) < 10) if value else 0
    return f"{value:.{decimals}f}{suffix}"


def _changes(row: dict) -> dict[str, float]:
    """Our times over the other build's."""
    us = row.get("us", {})
    return {side: us[side] / us[f"{side} before"] for side in us if f"{side} before" in us}


def _remarks(row: dict, verbose: bool) -> list[str]:
    remarks = [f"{t['text']}: {'met' if t['met'] else 'MISSED'}" for t in row.get("targets", [])]
    remarks += [f"{side} takes {times:.2f}x as long" for side, times in _changes(row).items()]
    if row.get("value_before") is not None:
        remarks.append(f"before: {number(row['value_before'])}")
    remarks += [f"SKIPPED {why}" for why in row.get("skipped", [])]
    remarks += [f"FAILED: {why}" for why in row.get("failures", [])]
    if row.get("off_by") == {}:
        remarks.append("unchecked")
    remarks = ["; ".join(filter(None, [row.get("peer"), row.get("note"), *remarks]))]
    for label in (row.get("us", {}) | row.get("off_by", {})) if verbose else ():
        off = row["off_by"].get(label)
        checked = f"off by up to {off[0]:.3g}, {off[1]:.3g} on average" if off else ""
        remarks.append(f"    {label:45}{number(row.get('us', {}).get(label)):>8}  {checked}")
    return remarks


def _columns(name: str, *cells: str) -> str:
    return f"{name:34}" + "".join(f"{cell:>8}" for cell in cells) + "  "


def console_lines(run: dict, verbose: bool) -> str:
    """The latest row, under a heading if it begins a table."""
    row, lines = run["rows"][-1], []
    if len(run["rows"]) == 1 or table_of(run["rows"][-2]) != table_of(row):
        lines += ["", f"{TABLES[table_of(row)]} [{run['device']}]"]
        if "us" in row:
            ratios = ("cost", "") if "cost" in row else ("element", "call")
            lines.append(_columns("us, then ratios:", "element", "call", "peer", *ratios, "/copy"))
    cells = [f"{number(row['value'])} {row['unit']}"] if "value" in row else []
    if "us" in row:
        ratios = row.get("ratios", {"element": row.get("cost")})
        times = row["us"].get("element"), row["us"].get("call"), row.get("peer_us")
        factors = ratios.get("element"), ratios.get("call"), row.get("copies")
        cells = [*map(number, times), *(number(factor, "x") for factor in factors)]
    lines.append(_columns(row["name"], *cells) + "\n".join(_remarks(row, verbose)))
    return "\n".join(line.rstrip() for line in lines)


def summary(run: dict, compared: bool) -> str:
    rows = run["rows"]
    met = [target["met"] for row in rows for target in row.get("targets", [])]
    lists = {
        "missed": lambda row: not all(target["met"] for target in row.get("targets", [])),
        "skipped": lambda row: row.get("skipped"),
        "failed": lambda row: row.get("failures"),
    }
    if compared:
        lists["slower"] = lambda row: max(_changes(row).values(), default=0) > NOISE
    took = sum(row["took_s"] for row in rows)
    lines = [f"\n{len(rows)} rows in {took:.0f} s, {sum(met)} of {len(met)} targets met"]
    for word, holds in lists.items():
        lines.append(f"{word}: {' '.join(row['name'] for row in rows if holds(row)) or 'none'}")
    return "\n".join(lines)
