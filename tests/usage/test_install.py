# SPDX-License-Identifier: MIT
"""Installs the last commit, deletes its source and build trees, and uses what was installed."""

import shlex
import shutil
import unittest

from usage import SOURCE, UsageTest

EXAMPLES = {
    "primitives": ("clprim", "after: levels 0 to 255"),
    "appsink-kernel": ("gstreamer-cl-1.0 gstreamer-app-1.0 gstreamer-video-1.0", "white pixels"),
}


@unittest.skipUnless((SOURCE / ".git").exists(), "the source is not a git checkout")
class Install(UsageTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "my prefix"
        self.lib = self.prefix / "lib"
        for variable in ("GST_PLUGIN_PATH", "LD_LIBRARY_PATH"):
            self.env.pop(variable, None)
        self.run_command("git", "clone", "--quiet", "--depth=1", SOURCE.as_uri(), "clone")

    def configure(self, tree):
        options = [
            f"--prefix={self.prefix}",
            "--libdir=lib",
            "--buildtype=plain",
            "-Dtests=disabled",
        ]
        self.run_command("meson", "setup", f"{tree}/build", tree, *options)

    def install_and_delete(self, tree):
        self.configure(tree)
        self.run_command("meson", "install", "-C", f"{tree}/build")
        shutil.copytree(self.folder / tree / "pipelines" / "examples", self.folder / "examples")
        shutil.rmtree(self.folder / tree)

    def assert_usable(self):
        for library in ("libclprim.so", "libgstcl-1.0.so"):
            self.assertIn(f"[{library}.1]", self.run_command("readelf", "-d", self.lib / library))

        self.env["GST_PLUGIN_PATH"] = str(self.lib / "gstreamer-1.0")
        self.env["GST_REGISTRY"] = str(self.folder / "registry.bin")
        self.assertIn(str(self.lib), self.run_command("gst-inspect-1.0", "clfilters"))
        self.run_main_job(self.make_clip("in.avi").name)
        masks = self.read_luma("out.avi", 320, 240)
        self.assertEqual(len(masks), 10)
        self.assertGreater(masks[:, :40].min(), 250)
        self.assertLess(masks[:, -40:].max(), 5)

        search = ":".join([str(self.lib / "pkgconfig"), self.env.get("PKG_CONFIG_PATH", "")])
        for name, (packages, expected) in EXAMPLES.items():
            flags = self.run_command(
                "pkg-config", "--cflags", "--libs", *packages.split(), PKG_CONFIG_PATH=search
            )
            self.run_command("cc", "-Werror", f"examples/{name}.c", "-o", name, *shlex.split(flags))
            self.assertIn(expected, self.run_command(f"./{name}", LD_LIBRARY_PATH=str(self.lib)))

    def test_from_a_clone(self):
        self.install_and_delete("clone")
        self.assert_usable()

    def test_from_the_tarball(self):
        self.configure("clone")
        self.run_command("meson", "dist", "-C", "clone/build", "--no-tests", "--formats=gztar")
        (tarball,) = self.folder.glob("clone/build/meson-dist/*.tar.gz")
        self.run_command("tar", "-xf", tarball)
        shutil.rmtree(self.folder / "clone")
        self.install_and_delete(tarball.name.removesuffix(".tar.gz"))
        self.assert_usable()


if __name__ == "__main__":
    unittest.main()
