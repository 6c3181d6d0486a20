# SPDX-License-Identifier: MIT
"""Words for the benchmark's results."""

TABLES = {
    "calls": "libclprim calls, frames on the device",
    "elements": "Elements, frames on the device",
    "pipeline": "Pipelines, host to host",
    "transfers": "The chain, host to host, against the bare transfers",
    "fusion": "Fusion",
    "scaling": "Growth with the frame",
    "formats": "Other formats, per byte touched",
    "frames": "Other contents and sizes",
    "process": "Start-up, memory and CPU use",
}


def table_of(row: dict) -> str:
    return row["name"].split("/")[0]


def number(value: float | None, suffix: str = "") -> str:
    if value is None:
        return ""
    decimals = (abs(value) < 100) + (abs(value) < 10) if value else 0
    return f"{value:.{decimals}f}{suffix}"


def verdict(row: dict) -> str:
    target = row.get("at_least") or row.get("at_most")
    if target is None:
        return ""
    outcome = {True: "met", False: "MISSED", None: "no peer"}[row.get("met")]
    return (
        f"{'at most ' * (not row.get('at_least'))}{target:g}{'x' * ('unit' not in row)}: {outcome}"
    )


def _checked(row: dict) -> str:
    if row.get("failures"):
        return "FAILED: " + "; ".join(row["failures"])
    return "ran" if "agrees_with" not in row else "agrees" if row["agrees_with"] else "unchecked"


def _columns(name, ours, peer, ratio, target, copies, rest) -> str:
    return f"{name:35}{ours:>8}{peer:>9}{ratio:>8}  {target:22}{copies:>7}  {rest}".rstrip()


def console_lines(run: dict) -> str:
    """The latest row, under a heading if it begins a table."""
    row, lines = run["rows"][-1], []
    if len(run["rows"]) == 1 or table_of(run["rows"][-2]) != table_of(row):
        lines += ["", f"{TABLES[table_of(row)]} [{run['device']}]"]
        if "ours_us" in row:
            lines.append(
                _columns("", "ours us", "peer us", "ratio", "target", "/copy", "output, peer")
            )
    if "value" in row:
        value = f"{number(row['value'])} {row['unit']}"
        lines.append(f"{row['name']:35}{value:>25}  {verdict(row):22}{row['note']}")
    else:
        rest = [_checked(row), row.get("peer")]
        if len(row.get("peers_us", {})) > 1:
            rest[1] = "; ".join(f"{peer} {number(us)}" for peer, us in row["peers_us"].items())
        figures = [
            number(row.get("ours_us")),
            number(row.get("peer_us")),
            number(row.get("ratio"), "x"),
        ]
        copies = number(row.get("copies"), "x")
        lines.append(
            _columns(row["name"], *figures, verdict(row), copies, ", ".join(filter(None, rest)))
        )
    return "\n".join(lines)


def summary(run: dict) -> str:
    rows = run["rows"]
    missed = [row["name"] for row in rows if row.get("met") is False]
    failed = [row["name"] for row in rows if row.get("failures")]
    met = sum(row.get("met") is True for row in rows)
    return (
        f"\n{len(rows)} rows in {sum(row['took_s'] for row in rows):.0f} s, {met} targets met\n"
        f"missed: {' '.join(missed) or 'none'}\nfailed: {' '.join(failed) or 'none'}"
    )
