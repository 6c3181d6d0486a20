# SPDX-License-Identifier: MIT
"""The set-up script installs the right things, and the checks around the tests can fail."""

import json
import shutil
import sys
import unittest

from usage import SOURCE, UsageTest


class SetUp(UsageTest):
    """Runs a copy of ./run with stand-ins, which only print, for the programs that it calls."""

    def setUp(self):
        super().setUp()
        shutil.copy(SOURCE / "run", self.folder)
        shutil.copytree(SOURCE / "tools", self.folder / "tools")
        self.env["PATH"] = str(self.folder / "bin")
        (self.folder / "bin").mkdir()
        for program in ("bash", "dirname", "fold", "sed"):
            (self.folder / "bin" / program).symlink_to(shutil.which(program))
        for program in ("meson", "ninja", "../build/pipelines/demo"):
            self.stand_in(program)

    def stand_in(self, program, script='echo "ran ${0##*/} $*"'):
        path = self.folder / "bin" / program
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def as_a_debian_user(self, *installed):
        self.stand_in("apt-get")
        self.stand_in("id", "echo 1000")
        self.stand_in("dpkg-query", f"case $4 in {'|'.join(installed)}) echo installed;; esac")

    def test_the_demo_installs_only_what_it_lacks_through_sudo(self):
        self.as_a_debian_user("meson")
        self.stand_in("sudo")
        output = self.run_command("./run", "demo", "my clip.mp4")
        self.assertRegex(output, "Installing with sudo apt-get: .*pocl-opencl-icd")
        (install,) = (line for line in output.splitlines() if "apt-get install" in line)
        self.assertRegex(install, "^ran sudo .*pocl-opencl-icd")
        self.assertNotRegex(install, "meson|opencv|clang|oclgrind")
        self.assertIn("ran demo my clip.mp4", output)

    def test_nothing_missing_needs_no_sudo(self):
        self.as_a_debian_user("*")
        self.assertNotIn("apt-get", self.run_command("./run", "build"))

    def test_without_sudo_it_says_what_root_must_run(self):
        self.as_a_debian_user("meson")
        self.assertRegex(self.run_command("./run", "build", status=1), "apt-get install .*libpng")

    def test_elsewhere_it_lists_the_packages_and_builds(self):
        self.assertRegex(self.run_command("./run", "build"), "(?s)pocl-opencl-icd.*ran ninja")


class Counting(UsageTest):
    def last_line(self, result, output, status):
        record = {"name": "a test", "result": result, "stdout": output}
        (self.folder / "stage.json").write_text(json.dumps(record) + "\n")
        script = SOURCE / "tools" / "count-cases.py"
        outcome = f"stage:{int(result != 'OK')}:1"
        return self.run_command(sys.executable, script, ".", outcome, status=status).splitlines()[
            -1
        ]

    def test_cases_of_both_frameworks(self):
        check = "SKIP: no camera\n80%: Checks: 10, Failures: 1, Errors: 1\n"
        self.assertEqual(self.last_line("FAIL", check, 1), "7 passed, 2 failed, 1 skipped")
        python = "Ran 5 tests in 0.1s\n\nOK (skipped=2)\n"
        self.assertEqual(self.last_line("OK", python, 0), "3 passed, 0 failed, 2 skipped")

    def test_a_crash_or_a_leak_after_the_summary_fails(self):
        check = "100%: Checks: 3, Failures: 0, Errors: 0\n"
        self.assertEqual(self.last_line("FAIL", check, 1), "3 passed, 1 failed")
        leak = "TRACE GST_TRACER :0:: object-alive, type-name=(string)GstCaps\n"
        self.assertEqual(self.last_line("OK", check + leak, 1), "3 passed, 1 failed")


@unittest.skipUnless(shutil.which("oclgrind"), "Oclgrind is not installed")
class Oclgrind(UsageTest):
    def run_kernel(self, statement, status):
        (self.folder / "k.cl").write_text(
            f"float4 pixel(Frame frame, int x, int y) {{ {statement} return 0; }}"
        )
        line = (
            "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=4,height=2 ! "
            "clkernel location=k.cl ! filesink location=raw"
        )
        wrapper = SOURCE / "tools" / "under-oclgrind"
        return self.run_command(
            wrapper, "gst-launch-1.0", *line.split(), status=status, GST_CL_DEVICE="oclgrind"
        )

    def test_only_a_faulty_kernel_fails(self):
        self.run_kernel("", 0)
        self.assertIn("data race", self.run_kernel("*frame.clk_in->plane[0] = x;", 1))


if __name__ == "__main__":
    unittest.main()
