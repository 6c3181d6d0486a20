# SPDX-License-Identifier: MIT
"""`clfilters` says what the elements really do, and leaves them nothing to compile."""

import os
import shutil
import unittest

from usage import BUILD, SOURCE, UsageTest

COMMAND = BUILD / "gst" / "command" / "clfilters"
SOURCE_OF = "videotestsrc {} ! video/x-raw,format=GRAY8,width=64,height=48"


class CommandTest(UsageTest):
    def setUp(self):
        super().setUp()
        self.env.pop("GST_CL_DEVICE", None)
        self.env["OCL_ICD_VENDORS"] = "pocl.icd"

    def clfilters(self, line="", **options):
        return self.run_command(COMMAND, *line.split(), **options)

    def empty_the_caches(self):
        self.env.pop("POCL_CACHE_DIR", None)
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")


class Devices(CommandTest):
    def test_it_names_the_plugin_and_the_device_that_elements_take(self):
        printed = self.clfilters()
        self.assertIn(f"Plugin: {BUILD}/gst/filters/libgstclfilters.so\n", printed)
        self.assertIn('"auto" takes device 0, because it is the only device.\n', printed)
        self.assertIn("No GPU is listed", printed)
        line = f"{SOURCE_OF.format('num-buffers=1')} ! clthreshold ! fakesink"
        log = self.run_command("gst-launch-1.0", *line.split(), GST_DEBUG="clfilter:4")
        name = log.partition("running on ")[2].partition("\n")[0]
        self.assertIn(f"  0: {name}, a CPU\n", printed)

    def test_among_equals_the_first_unless_the_variable_names_another(self):
        printed = self.clfilters("devices", POCL_DEVICES="pthread pthread", GST_CL_DEVICE="1")
        self.assertIn('"auto" takes device 0, because it rates the same as device 1', printed)
        self.assertIn('"1" takes device 1, because no other device matches.', printed)

    def test_what_would_stop_an_element_is_an_error(self):
        for words, variables in {
            "No OpenCL device was found": {"OCL_ICD_VENDORS": str(self.folder)},
            'No OpenCL device matches "gpu"': {"GST_CL_DEVICE": "gpu"},
            "cannot start: CLPRIM_TUNING": {"CLPRIM_TUNING": "abacus"},
            "does not find the plugin": {
                "GST_PLUGIN_PATH": "",
                "GST_PLUGIN_SYSTEM_PATH": "",
                "GST_REGISTRY": str(self.folder / "registry.bin"),
            },
        }.items():
            with self.subTest(words):
                self.assertIn(words, self.clfilters(status=1, **variables))


class Check(CommandTest):
    def test_every_device_or_those_named(self):
        self.env["POCL_DEVICES"] = "pthread pthread"
        self.assertRegex(self.clfilters("check"), r"^0: .* passed\.\n1: .* passed\.\n$")
        self.assertRegex(self.clfilters("check 1"), r"^1: .* passed\.\n$")
        self.assertIn("No OpenCL device matches", self.clfilters("check 2", status=1))

    def test_a_remembered_pass_does_not_hide_a_failure(self):
        self.clfilters("check")
        printed = self.clfilters("check", status=1, POCL_EXTRA_BUILD_FLAGS="-Dsums=1")
        self.assertRegex(printed, "(?s)0: .* failed.*did not build.*1 of 1 devices failed")


class Warm(CommandTest):
    def machine_code(self):
        return set((self.folder / "cache").rglob("*.so"))

    def test_the_line_then_compiles_nothing(self):
        self.empty_the_caches()
        line = f"{SOURCE_OF} ! clhisteq ! queue ! clthreshold ! checksumsink"
        pasted = "gst-launch-1.0 -m " + line.format("is-live=true num-buffers=9000")
        printed = self.clfilters(f"warm {pasted}")
        self.assertIn("Compiling for clhisteq0\n", printed)
        compiled = self.machine_code()
        # The self-check is no element's.
        self.assertIn(f"Kernels compiled: {len(compiled) - 1}.", printed)
        self.launch(line.format("num-buffers=5"))
        self.assertEqual(self.machine_code(), compiled)
        in_quotes = self.run_command(COMMAND, "warm", line.format("num-buffers=5"))
        self.assertIn("Kernels compiled: 0.", in_quotes)

    def test_a_line_that_cannot_run_is_an_error(self):
        source, empty = (SOURCE_OF.format(f"num-buffers={count}") for count in (1, 0))
        for words, line in {
            'no element "clabacus"': f"{source} ! clabacus ! fakesink",
            'no property "beads"': f"{source} ! clthreshold beads=3 ! fakesink",
            "links no element of clfilters": f"{source} ! fakesink",
            "a whole launch line": "clthreshold",
            "missing.cube": f"{source} ! cllut location=missing.cube ! fakesink",
            "ended before a frame came through clthreshold0": f"{empty} ! clthreshold ! fakesink",
        }.items():
            with self.subTest(words):
                self.assertIn(words, self.clfilters(f"warm {line}", status=1))

    def test_so_is_a_cache_that_cannot_be_written(self):
        line = f"warm {SOURCE_OF.format('num-buffers=1')} ! clthreshold ! fakesink"
        printed = self.clfilters(line, status=1, XDG_CACHE_HOME="/dev/null", TMPDIR="/dev/null")
        self.assertIn("Set XDG_CACHE_HOME", printed)

    @unittest.skipUnless(os.environ.get("CLFILTERS_TEST_THOROUGH"), "it waits for 20 seconds")
    def test_it_gives_up_on_a_silent_source(self):
        printed = self.clfilters("warm appsrc ! clthreshold ! fakesink", status=1)
        self.assertIn("No frame came through clthreshold0", printed)


class Usage(CommandTest):
    def test_wrong_arguments_get_the_usage(self):
        usage = self.clfilters("--help")
        for line in ("abacus", "warm", "check 0 1", "devices 0"):
            self.assertEqual(self.clfilters(line, status=2), usage)

    @unittest.skipUnless(shutil.which("man"), "man is not installed")
    def test_the_man_page_has_every_form(self):
        page = self.run_command("man", "--warnings", "-l", SOURCE / "gst/command/clfilters.1")
        self.assertNotIn("warning:", page)
        for line in self.clfilters("--help").removeprefix("usage:").splitlines():
            form = line.strip().partition("   ")[0]
            self.assertIn(form.lower(), page)


if __name__ == "__main__":
    unittest.main()
