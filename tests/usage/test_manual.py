# SPDX-License-Identifier: MIT
"""Holds the README and docs/ to the product: their links, pictures and launch lines."""

import re
import shlex
import unittest

import gi
from usage import SOURCE, UsageTest

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

Gst.init(None)
PAGES = {path: path.read_text() for path in (SOURCE / "README.md", *SOURCE.glob("docs/*.md"))}
ELEMENTS = {each.name for each in Gst.Registry.get().get_feature_list_by_plugin("clfilters")}
# Tests have no camera and no display, and every stream must end.
STAND_INS = {
    r"v4l2src( device=\S+)?": "videotestsrc num-buffers=3",
    r"videotestsrc(?![^!]*num-buffers)": "videotestsrc num-buffers=3",
    r"imagefreeze": "imagefreeze num-buffers=3",
    r"autovideosink|xvimagesink": "checksumsink",
    r"file:///path/to/video.mp4": "file://FOLDER/in.mp4",
}


def links(text):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]


def anchors(text):
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def launch_lines():
    """Each page's name with each of its gst-launch-1.0 commands, as the arguments of that."""
    for path, text in PAGES.items():
        joined = text.replace("\\\n", "")
        for line in re.findall(r"^    (?:\w+=\S+ )*gst-launch-1\.0 (.*)", joined, re.MULTILINE):
            for real, stand_in in STAND_INS.items():
                line = re.sub(real, stand_in, line)
            yield path.name, shlex.split(line, comments=True)


def snippets():
    """What stands between backticks, starts with one of our elements and goes on."""
    for path, text in PAGES.items():
        for snippet in re.findall(r"`(cl\w+ [^`]+)`", text):
            if snippet.split()[0] in ELEMENTS and "..." not in snippet:
                yield path.name, shlex.split(snippet)


class ManualTest(UsageTest):
    def parse(self, words):
        """Fails on an unknown property or value, or a link that cannot be made."""
        context = Gst.ParseContext.new()
        words = [word for word in words if not word.startswith("-")]
        try:
            Gst.parse_launchv_full(words, context, Gst.ParseFlags.FATAL_ERRORS)
        except GLib.Error as error:
            missing = context.get_missing_elements()
            if missing and not any(name.startswith("cl") for name in missing):
                self.skipTest(f"there is no {missing[0]}")
            self.fail(error.message)


class Text(ManualTest):
    def test_links_lead_somewhere(self):
        for path, text in PAGES.items():
            for link in links(text):
                name, _, anchor = link.partition("#")
                target = (path.parent / name).resolve() if name else path
                with self.subTest(page=path.name, link=link):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(PAGES[target]))

    def test_the_readme_lists_every_page_and_every_picture_is_shown(self):
        linked = {
            path: {(path.parent / link.partition("#")[0]).resolve() for link in links(text)}
            for path, text in PAGES.items()
        }
        self.assertEqual(set(SOURCE.glob("docs/*.md")) - linked[SOURCE / "README.md"], set())
        self.assertEqual(set(SOURCE.glob("docs/pictures/*")).difference(*linked.values()), set())

    def test_every_element_has_a_launch_line_and_a_picture(self):
        parts = re.split(r"^### (\w+)\n", PAGES[SOURCE / "docs/elements.md"], flags=re.MULTILINE)
        sections = dict(zip(parts[1::2], parts[2::2], strict=True))
        self.assertEqual(set(sections), ELEMENTS)
        for name, text in sections.items():
            self.assertRegex(text, rf"(?s)gst-launch-1\.0 .*! {name}\b.*\(pictures/{name}\.jpg\)")
        self.assertIn(f"{len(ELEMENTS)} GStreamer video filters", PAGES[SOURCE / "README.md"])

    def test_launch_lines_and_snippets_parse(self):
        lines = [*launch_lines(), *snippets()]
        self.assertGreater(len(lines), 2 * len(ELEMENTS))
        for page, words in lines:
            with self.subTest(page=page, line=shlex.join(words)):
                self.parse(words)


class LaunchLines(ManualTest):
    """Slow, since every line compiles its kernels."""

    def make_files(self):
        clip = "videotestsrc num-buffers=3 pattern=ball ! video/x-raw,width=320,height=240,format="
        self.launch(f"{clip}I420 ! x264enc ! mp4mux ! filesink location=in.mp4")
        self.launch(f"{clip}GRAY16_BE ! pngenc snapshot=true ! filesink location=frame.png")
        self.launch(
            f"{clip}I420_10LE,colorimetry=bt2100-hlg ! x264enc ! mp4mux ! filesink location=hlg.mp4"
        )
        upright = clip.replace("width=320,height=240", "width=180,height=320")
        self.launch(f"{upright}I420 ! x264enc ! mp4mux ! filesink location=phone.mp4")
        corners = "".join(f"{n & 1} {n >> 1 & 1} {n >> 2}\n" for n in range(8))
        for name, text in {
            "film.cube": f"LUT_3D_SIZE 2\n{corners}",
            "hlg-to-709.cube": f"LUT_3D_SIZE 2\n{corners}",
            "camera.yml": re.search(r"(?s)```json(.*?)```", PAGES[SOURCE / "docs/clwarp.md"])[1],
            "mirror.cl": re.search(r"(?s)```c(.*?)```", PAGES[SOURCE / "docs/clkernel.md"])[1],
        }.items():
            (self.folder / name).write_text(text)
        (self.folder / "pipelines").symlink_to(SOURCE / "pipelines")

    def test_each_runs_with_no_warning(self):
        self.make_files()
        for page, words in launch_lines():
            with self.subTest(page=page, line=shlex.join(words)):
                words = [word.replace("FOLDER", str(self.folder)) for word in words]
                self.parse(words)
                self.assertNotIn("WARNING", self.run_command("gst-launch-1.0", *words))


if __name__ == "__main__":
    unittest.main()
