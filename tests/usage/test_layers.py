# SPDX-License-Identifier: MIT
"""The folders are the layers that docs/architecture.md says they are."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["common/clprim", "common/runtime", "common/image", "common/fusion", "common/ops"]
LAYERS += ["gst/cl", "gst/filters/base", "gst/filters/elements", "gst/command"]


def sources(folder):
    return sorted((ROOT / folder).rglob("*.[ch]"))


def included(path):
    names = re.findall(r'^#include ["<](.*)[">]', path.read_text(), re.MULTILINE)
    places = [folder / name for name in names for folder in (path.parent, ROOT, ROOT / "common")]
    return [place for place in places if place.exists()]


def module_of(path):
    return path.with_name(path.stem.removesuffix("-private"))


class Layers(unittest.TestCase):
    def test_a_folder_uses_only_those_before_it(self):
        allowed = set()
        for layer in LAYERS:
            self.assertTrue(sources(layer), layer)
            allowed.update(sources(layer))
            for path in sources(layer):
                self.assertEqual(set(included(path)) - allowed, set(), path)

    def test_no_modules_include_each_other(self):
        uses = {}
        for path in sources("common"):
            others = {module_of(other) for other in included(path)} - {module_of(path)}
            uses.setdefault(module_of(path), set()).update(others)
        try:
            graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as error:
            self.fail(" < ".join(str(module.relative_to(ROOT)) for module in error.args[1]))

    def test_elements_make_no_opencl_call(self):
        for path in sources("gst/filters"):
            self.assertNotRegex(path.read_text(), r"\bcl[A-Z]\w+\(.", path)


if __name__ == "__main__":
    unittest.main()
