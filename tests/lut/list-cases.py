#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Prints a cases.json as C initializers for test-cases.c."""

import json
import sys
from pathlib import Path

for case in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
    fields = (
        f".{key} = " + (f"{{{str(value)[1:-1]}}}" if isinstance(value, list) else json.dumps(value))
        for key, value in case.items()
    )
    print("{" + ", ".join(fields) + "},")
