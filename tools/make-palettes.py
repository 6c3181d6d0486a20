#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Prints common/ops/tone/palette-data.h from Matplotlib's colour maps."""

import matplotlib

HEADER = """\
/* SPDX-License-Identifier: CC0-1.0 AND Apache-2.0 */
/* Colours as 0xRRGGBB, in ClpPalette's order. Written by tools/make-palettes.py.
 * Inferno, magma, plasma and viridis: Nathaniel Smith, Stefan van der Walt, Eric Firing (CC0).
 * Turbo: Anton Mikhailov, copyright 2019 Google LLC (Apache-2.0). */
#pragma once

#include <glib.h>

static const guint32 listed_palettes[][256] = {"""

print(HEADER)
for name in ("inferno", "magma", "plasma", "viridis", "turbo"):
    colours = [
        "0x" + "".join(f"{round(part * 255):02x}" for part in colour) + ","
        for colour in matplotlib.colormaps[name].colors
    ]
    print(f"    /* {name} */\n    {{")
    for start in range(0, 256, 9):
        print("        " + " ".join(colours[start : start + 9]))
    print("    },")
print("};")
