# SPDX-License-Identifier: MIT
"""libclprim's installed headers against its exports, and from C++."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["CLFILTERS_SOURCE_DIR"])
BUILD = Path(os.environ["CLFILTERS_BUILD_DIR"])
LIBRARY = BUILD / "common" / "libclprim.so"


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def installed_headers():
    installed = json.loads((BUILD / "meson-info" / "intro-installed.json").read_text())
    return [Path(source) for source, to in installed.items() if Path(to).parent.name == "clprim"]


def declared_functions():
    text = "".join(header.read_text() for header in installed_headers())
    return set(re.findall(r"\b(clp_\w+)\(", re.sub(r"/\*.*?\*/", "", text, flags=re.S)))


def exports():
    rows = (line.split() for line in output("nm", "-D", "--defined-only", LIBRARY).splitlines())
    return [name for _, kind, name in rows if kind != "A"]


class Interface(unittest.TestCase):
    def test_only_clp_names_are_exported(self):
        self.assertEqual([name for name in exports() if not name.startswith("clp_")], [])

    def test_the_public_version_holds_exactly_the_declared_functions(self):
        public = {name.split("@")[0] for name in exports() if re.search(r"@CLPRIM_\d+$", name)}
        self.assertIn("clp_scan", public)
        self.assertEqual(public, declared_functions())

    def test_the_private_versions_name_the_release(self):
        project = json.loads((BUILD / "meson-info" / "intro-projectinfo.json").read_text())
        needed = output("readelf", "-V", BUILD / "gst" / "filters" / "libgstclfilters.so")
        self.assertEqual(
            set(re.findall(r"Name: ((?:CLPRIM|GSTCL)_PRIVATE\S*)", needed)),
            {f"{library}_PRIVATE_{project['version']}" for library in ("CLPRIM", "GSTCL")},
        )

    def test_the_library_needs_no_gstreamer(self):
        self.assertNotIn("libgst", output("readelf", "-d", LIBRARY))

    def test_every_header_is_installed_and_states_its_thread_safety(self):
        headers = installed_headers()
        self.assertCountEqual(headers, (SOURCE / "common" / "clprim").glob("*.h"))
        umbrella = (SOURCE / "common" / "clprim" / "clprim.h").read_text()
        for header in headers:
            with self.subTest(header.name):
                self.assertIn("Thread safety:", header.read_text())
                self.assertTrue(header.name == "clprim.h" or f"/{header.name}>" in umbrella)

    def test_the_manual_names_every_function(self):
        manual = (SOURCE / "docs" / "libclprim.md").read_text()
        self.assertEqual(set(re.findall(r"\bclp_\w+", manual)), declared_functions())

    @unittest.skipUnless(shutil.which("c++"), "there is no C++ compiler")
    def test_each_header_stands_alone_in_cxx_and_every_function_links(self):
        flags = output("pkg-config", "--cflags", "--libs", "glib-2.0", "OpenCL").split()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            shutil.copytree(SOURCE / "common" / "clprim", folder / "clprim")
            for header in installed_headers():
                (folder / f"{header.stem}.cpp").write_text(f"#include <clprim/{header.name}>\n")
            uses = "".join(f"auto *use_{name} = &{name};\n" for name in declared_functions())
            (folder / "main.cpp").write_text(f"#include <clprim/clprim.h>\n{uses}int main() {{}}\n")
            output(
                *("c++", "-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{folder}"),
                *(*folder.glob("*.cpp"), LIBRARY, *flags, "-o", folder / "program"),
                "-Wl,--allow-shlib-undefined",
            )


if __name__ == "__main__":
    unittest.main()
