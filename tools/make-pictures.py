#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Makes the before-and-after pictures in docs/pictures/, after `./run build`.

The photographs are scikit-image's CC0 ones; docs/pictures.md credits them.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageOps
from scipy import ndimage
from skimage import data

ROOT = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT = 300, 200


def photograph(name: str, black: int = 0, white: int = 255) -> Image.Image:
    """With its levels squeezed between `black` and `white`."""
    image = Image.fromarray(getattr(data, name)()).convert("RGB")
    image = ImageOps.fit(image, (WIDTH, HEIGHT), centering=(0.5, 0.25))
    return image.point(lambda level: black + level * (white - black) // 255)


def tinted(image: Image.Image) -> Image.Image:
    return Image.blend(image, Image.new("RGB", image.size, (20, 90, 200)), 0.45)


def through_barrel(image: Image.Image) -> Image.Image:
    """With a grid drawn on it, as a lens with k1=-0.13 shows it."""
    width, height = image.size
    for line in range(10, width, 40):
        ImageDraw.Draw(image).line([(line, 0), (line, height)], fill="white")
        ImageDraw.Draw(image).line([(0, line + 10), (width, line + 10)], fill="white")
    centre = np.reshape([height - 1, width - 1], (2, 1, 1)) / 2
    bent = ray = (np.indices((height, width)) - centre) / np.hypot(*centre)
    for _ in range(50):
        ray = bent / (1 - 0.13 * (ray**2).sum(0))
    places = ray * np.hypot(*centre) + centre
    planes = [
        ndimage.map_coordinates(np.asarray(plane), places, order=1) for plane in image.split()
    ]
    return Image.fromarray(np.dstack(planes))


def under_a_bulb(image: Image.Image) -> Image.Image:
    return ImageChops.multiply(image, Image.new("RGB", image.size, (250, 215, 150)))


def as_a_sensor_sees(image: Image.Image) -> Image.Image:
    """An RGGB mosaic of linear light, in which red and blue are weaker than green."""
    light = (np.asarray(image) / 255) ** 2.2 * (0.55, 1, 0.7)
    y, x = np.indices((HEIGHT, WIDTH))
    mosaic = np.take_along_axis(light, (y % 2 + x % 2)[..., None], 2)[..., 0]
    return Image.fromarray((mosaic * 255).round().astype("u1")).convert("RGB")


def shaded_page() -> Image.Image:
    page = Image.new("L", (WIDTH // 2, HEIGHT // 2), 255)
    text = (
        "One threshold cannot\nread a page that lies\nhalf in the shade. A\n"
        "local one can: it asks\nonly the neighbours."
    )
    ImageDraw.Draw(page).multiline_text((9, 12), text, fill=90)
    light = Image.linear_gradient("L").rotate(90).resize((WIDTH, HEIGHT))
    shade = light.point(lambda level: 50 + level * 3 // 4)
    lit = Image.composite(page.resize((WIDTH, HEIGHT)), Image.new("L", light.size), shade)
    return lit.convert("RGB")


def run(image: Image.Image, filters: str) -> tuple[Image.Image, str]:
    """The filtered image, and the pipeline's messages."""
    video_format = {"clstats": "RGB", "cldebayer": "GRAY8"}.get(filters.split()[0], "NV12")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(image.tobytes())
        line = (
            f"filesrc location={folder}/in ! rawvideoparse format=rgb width={WIDTH} "
            f"height={HEIGHT} ! clconvertscale ! video/x-raw,format={video_format} ! {filters} ! "
            f"clconvertscale ! video/x-raw,format=RGB ! filesink location={folder}/out"
        )
        messages = subprocess.check_output(["gst-launch-1.0", "-m", *line.split()], text=True)
        return Image.frombytes("RGB", image.size, Path(folder, "out").read_bytes()), messages


def histogram_chart(messages: str) -> Image.Image:
    chart = Image.new("RGB", (WIDTH, HEIGHT), "white")
    field = messages.replace("(uint)", "").partition("histogram=")[2].partition("\n")[0]
    lists = [[int(n) for n in row.split(",")] for row in re.findall(r"<([\d, ]+)>", field)]
    peak = max(n for counts in lists for n in counts)
    for counts, colour in zip(lists, ("red", "green", "blue"), strict=True):
        step = (WIDTH - 20) / (len(counts) - 1)
        points = [
            (10 + i * step, (HEIGHT - 10) - (HEIGHT - 20) * n / peak) for i, n in enumerate(counts)
        ]
        ImageDraw.Draw(chart).line(points, fill=colour, width=2)
    return chart


def main() -> None:
    os.chdir(ROOT)
    os.environ.setdefault("GST_PLUGIN_PATH", "build/gst/filters")
    folder = Path("docs/pictures")
    folder.mkdir(exist_ok=True)
    for before, filters in (
        (shaded_page(), "clthreshold method=sauvola"),
        (
            photograph("chelsea"),
            "cllut curve=cubic points=0:0,64:40,160:200,255:255 blue-points=0:50,255:230 "
            "level-bits=8",
        ),
        (photograph("camera", 90, 140), "clhisteq"),
        (photograph("coffee", 0, 60), "cllevels auto=true channels=brightness"),
        (tinted(photograph("chelsea")), "cllevels auto=true channels=rgb"),
        (photograph("camera"), "clclahe clip-limit=3 tiles-x=4 tiles-y=4"),
        (photograph("camera"), "clcolormap palette=inferno"),
        (photograph("chelsea"), "clstats bins=32"),
        (photograph("coffee"), "clkernel location=pipelines/kernels/sobel.cl"),
        (through_barrel(photograph("chelsea")), "clwarp k1=-0.13"),
        (photograph("coffee"), "clwarp corners=70,0;250,10;290,200;20,190 angle=8"),
        (photograph("chelsea"), "clblur method=median size=9"),
        (photograph("chelsea"), "clsharpen amount=2 sigma=1.5"),
        (photograph("coffee"), "clmorphology operation=close shape=ellipse size=13 channels=luma"),
        (photograph("coffee"), "cledges method=canny"),
        (
            as_a_sensor_sees(photograph("coffee")),
            "cldebayer pattern=rggb red-gain=1.82 blue-gain=1.43 method=directional transfer=srgb",
        ),
        (under_a_bulb(photograph("camera")), "clbalance white-balance=auto contrast=1.1"),
    ):
        element = filters.split()[0]
        after, messages = run(before, filters)
        pair = Image.new("RGB", (2 * WIDTH + 4, HEIGHT), "white")
        pair.paste(before)
        pair.paste(histogram_chart(messages) if element == "clstats" else after, (WIDTH + 4, 0))
        name = element + "-rgb" * ("channels=rgb" in filters) + "-corners" * ("corners=" in filters)
        pair.save(folder / f"{name}.jpg", quality=80, optimize=True)


if __name__ == "__main__":
    main()
