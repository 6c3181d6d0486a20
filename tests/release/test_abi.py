# SPDX-License-Identifier: MIT
"""Programs that were built against the release still link, run and compile.

abidiff compares the public functions of each library and the types that they reach. What it cannot
see is listed in baseline/names.txt: installed files, macros, and the names and values in headers.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["CLFILTERS_BUILD_DIR"])
BASELINE = Path(__file__).parent / "baseline"
RENEWING = "CLFILTERS_RENEW_BASELINES" in os.environ
OURS = r"(?:clp_|Clp|CLP_|GstCL|gst_(?:is_)?cl_|GST_(?:\w+_)?CL_)\w+"
# Only the library makes a ClpDevice, so that it can grow.
ALLOWED = "[suppress_type]\nname = ClpDevice\nhas_data_member_inserted_at = end\n"


def output(*command, text=None):
    done = subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout


def installed_files():
    plan = json.loads((BUILD / "meson-info" / "intro-install_plan.json").read_text())
    return {Path(path): to["destination"] for kind in plan.values() for path, to in kind.items()}


FILES = installed_files()
HEADERS = {path: to.removeprefix("{includedir}/") for path, to in FILES.items() if to[-2:] == ".h"}
LIBRARIES = {path.name.split(".so")[0]: path for path in FILES if ".so." in path.name}


def public_abi(library):
    """abidw's description, with only what a caller can see."""
    root = ElementTree.fromstring(
        output(
            *("abidw", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--short-locs"),
            *("--no-architecture", "--no-elf-needed", "--no-parameter-names"),
            *("--drop-undefined-syms", "--type-id-style", "hash", library),
        )
    )
    for symbols in root.findall("./*[elf-symbol]"):
        symbols[:] = [symbol for symbol in symbols if "PRIVATE" not in symbol.get("version", "")]

    # abidw would know public headers by their base names, which private ones share.
    headers = "".join(header.read_text() for header in HEADERS)
    spelled_out = re.findall(r"^\} (\w+);", headers, re.M) + re.findall(r"struct (\w+) \{", headers)
    for struct in [*root.iter("class-decl"), *root.iter("union-decl")]:
        if struct.get("name") not in spelled_out and not struct.get("is-anonymous"):
            struct[:] = []
            struct.attrib.pop("size-in-bits", None)
            struct.set("is-declaration-only", "yes")

    # One unit, so that moving code between files changes nothing.
    units = root.findall("abi-instr")
    entries = [entry for unit in units for entry in unit]
    types = {entry.get("id"): entry for entry in entries}
    kept = [entry for entry in entries if "PRIVATE" not in entry.get("elf-symbol-id", "PRIVATE")]
    kept.sort(key=lambda entry: entry.get("name"))
    for entry in kept:
        for part in entry.iter():
            used = (
                types.pop(part.get(link, ""), None) for link in ("type-id", "naming-typedef-id")
            )
            kept.extend(found for found in used if found is not None)
    for unit in units[1:]:
        root.remove(unit)
    units[0][:] = kept
    units[0].set("path", "public")
    ElementTree.indent(root)
    return root


def header_facts(folder):
    for header, name in HEADERS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(header, folder / name)
    flags = output("pkg-config", "--cflags", "gstreamer-video-1.0", "OpenCL").split()
    cc = ("cc", f"-I{folder}", f"-I{folder}/gstreamer-1.0", *flags, "-xc", "-")
    includes = "#include <clprim/clprim.h>\n#include <gst/cl/cl.h>\n"

    macros = output(*cc, "-E", "-dM", text=includes)
    yield from re.findall(rf"^#define {OURS}.*", macros, re.M)
    code = output(*cc, "-E", "-P", text=includes)
    for name in re.findall(rf"\b(?:glib_autoptr_cleanup_)?{OURS}", code):
        yield f"declares {name}"

    constants = re.findall(rf"\b{OURS}", "".join(re.findall(r"\benum\b[^{;]*\{[^}]*", code)))
    prints = "".join(f'printf("enum {name} %d\\n", {name});' for name in constants)
    program = f"{includes}#include <stdio.h>\nint main(void) {{ {prints} }}"
    output(*cc, "-o", folder / "enums", text=program)
    yield from output(folder / "enums").splitlines()


def package_facts():
    for path, destination in FILES.items():
        yield "installs " + re.sub(r"(\.so\.\d+).*", r"\1", destination)
        if path.suffix == ".pc":
            for field, words in re.findall(r"^(Requires|Libs|Cflags):(.*)", path.read_text(), re.M):
                for word in re.findall(r"(?<!\S)[-A-Za-z][^\s,]*", words):
                    yield f"{path.name} {field} {word}"


def field_facts():
    for library in LIBRARIES.values():
        for struct in public_abi(library).iter("class-decl"):
            for member in struct.findall("data-member"):
                name, offset = member[0].get("name"), member.get("layout-offset-in-bits")
                yield f"field {struct.get('name')}.{name} at bit {offset}"


@unittest.skipUnless(shutil.which("abidiff"), "abigail-tools is not installed")
class Released(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for library in LIBRARIES.values():
            if ".debug_info" not in output("readelf", "--sections", "--wide", library):
                self.skipTest("this build type has no debug information")

    def test_functions_and_their_types_are_unchanged(self):
        for name, library in LIBRARIES.items():
            text = ElementTree.tostring(public_abi(library), "unicode")
            ((BASELINE if RENEWING else self.folder) / f"{name}.abi").write_text(text + "\n")
        if RENEWING:
            return
        (self.folder / "allowed").write_text(ALLOWED)
        for name in ("libclprim.abi", "libgstcl-1.0.abi"):
            options = ("--no-added-syms", "--no-default-suppression", "--suppressions", "allowed")
            done = subprocess.run(
                ["abidiff", *options, BASELINE.resolve() / name, name],
                cwd=self.folder,
                capture_output=True,
                text=True,
            )
            with self.subTest(name):
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_names_and_constants_are_unchanged(self):
        facts = {*package_facts(), *header_facts(self.folder), *field_facts()}
        stored = BASELINE / "names.txt"
        if RENEWING:
            stored.write_text("".join(f"{fact}\n" for fact in sorted(facts)))
        self.assertEqual(sorted(set(stored.read_text().splitlines()) - facts), [], "are gone")


if __name__ == "__main__":
    unittest.main()
