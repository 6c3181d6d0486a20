# SPDX-License-Identifier: MIT
"""tests/bench/publish.py fills the pages from the benchmark's results, and hides no loss."""

import json
import shutil
import sys
import unittest

from usage import SOURCE, UsageTest

PAGES = "README.md", "docs/performance.md"


def row(name, us, peer, **more):
    _, work, size = name.split("/")
    return {"name": name, "title": work, "size": size, "us": {"element": us}, "peer": peer, **more}


def contest(name, us, ratio):
    return row(name, us, "OpenCV 5.1.0", ratios={"element": ratio})


class Publish(UsageTest):
    def publish(self, gpu, cpu, status=0):
        (self.folder / "docs").mkdir()
        for page in PAGES:
            shutil.copy(SOURCE / page, self.folder / page)
        for kind, rows in ("gpu", gpu), ("cpu", cpu):
            run = {"class": kind, "device": kind, "driver": "1", "host": "host"}
            run |= {"npp": [], "opencv": []}
            (self.folder / kind).write_text(json.dumps(run | {"rows": rows}))
        script = SOURCE / "tests/bench/publish.py"
        self.run_command(sys.executable, "-B", script, "gpu", "cpu", "--into", ".", status=status)
        return [(self.folder / page).read_text() for page in PAGES]

    def test_every_loss_shows(self):
        readme, page = self.publish(
            gpu=[
                row("jobs/night/1080p", 200, "pinned up", cost=1.9),
                row("formats/cheap/4k", 10, "gray", cost=1.2),
                row("formats/dear/4k", 30, "gray", cost=2.8),
                contest("neighbourhoods/dilate5/4k", 10, 0.7),
                contest("neighbourhoods/dilate5-mask/4k", 10, 16),
                row("process/decoded/4k", 0, "", routes={"latency": [6, 9.5, 5]}),
            ],
            cpu=[
                contest("jobs/night/1080p", 5000, 0.8),
                contest("tone/threshold/4k", 400, 0.999),
                contest("tone/threshold/1080p", 100, 0.4),
                contest("tone/table/4k", 900, 2.5),
                contest("contents/flat/4k", 900, 0.7),
            ],
        )
        for text in readme, page:
            self.assertIn("| night camera | 5.00 ms | **0.80x** OpenCV | 0.20 ms | 1.9x |", text)
        losses = "3 of 4 on the CPU (down to 0.40x) and in 1 of 1 on the GPU"
        self.assertIn(losses, " ".join(readme.split()))
        self.assertIn("| latency, at 4K | 6.00 | 9.50 | 5.00 |", page)
        self.assertIn("| threshold | OpenCV | 400 (**0.99x**) | 100 (**0.40x**) |", page)
        self.assertIn("flat (**0.70x**)", " ".join(page.split()))
        self.assertIn("| dear | gray | 30.0 (2.8x) |", page)
        self.assertNotIn("| cheap |", page)

    def test_a_wrong_output_publishes_nothing(self):
        wrong = contest("tone/table/4k", 900, 2.5) | {"failures": ["element is off"]}
        pages = self.publish([], [wrong], status=1)
        self.assertEqual(pages, [(SOURCE / page).read_text() for page in PAGES])


if __name__ == "__main__":
    unittest.main()
