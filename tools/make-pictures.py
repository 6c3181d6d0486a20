#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Makes the pictures in docs/pictures/, after `./run build`: all of them, or those named.

A picture shows what the launch line above it in docs/elements.md does to a scene from this file.
The photographs are scikit-image's, and that page credits them.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps
from scipy import ndimage
from skimage import data

ROOT = Path(__file__).resolve().parents[1]
SIZE = WIDTH, HEIGHT = 300, 200
GAP = 4
# What stands between a line's decoder and its sink, and the name of the picture below.
ILLUSTRATED = re.compile(
    r"gst-launch-1\.0 .*?(?:decodebin|imagefreeze) +! (.*) ! \w+sink.*\n\n"
    r"!\[.*\]\(pictures/(.*)\.jpg\)"
)
# The columns of the README's picture.
OVERVIEW = {
    "night": "denoise and brighten",
    "clwarp": "correct a lens",
    "clblobs": "find and measure objects",
    "clredact": "hide a face",
}

Clip = list[Image.Image]


def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSans.ttf", size)


def photograph(name: str, black: int = 0, white: int = 255) -> Image.Image:
    """With its levels squeezed between `black` and `white`."""
    image = Image.fromarray(getattr(data, name)()).convert("RGB")
    image = ImageOps.fit(image, SIZE, centering=(0.5, 0.1))
    return image.point(lambda level: black + level * (white - black) // 255)


def tinted(image: Image.Image) -> Image.Image:
    return Image.blend(image, Image.new("RGB", SIZE, (20, 90, 200)), 0.45)


def through_barrel(image: Image.Image) -> Image.Image:
    """With a grid drawn on it, as a lens with k1=-0.13 shows it."""
    for line in range(10, WIDTH, 40):
        ImageDraw.Draw(image).line([(line, 0), (line, HEIGHT)], fill="white")
        ImageDraw.Draw(image).line([(0, line + 10), (WIDTH, line + 10)], fill="white")
    centre = np.reshape([HEIGHT - 1, WIDTH - 1], (2, 1, 1)) / 2
    bent = ray = (np.indices((HEIGHT, WIDTH)) - centre) / np.hypot(*centre)
    for _ in range(50):
        ray = bent / (1 - 0.13 * (ray**2).sum(0))
    places = ray * np.hypot(*centre) + centre
    planes = [
        ndimage.map_coordinates(np.asarray(plane), places, order=1) for plane in image.split()
    ]
    return Image.fromarray(np.dstack(planes))


def under_a_bulb(image: Image.Image) -> Image.Image:
    return ImageChops.multiply(image, Image.new("RGB", SIZE, (250, 215, 150)))


def as_a_sensor_sees(image: Image.Image) -> Image.Image:
    """An RGGB mosaic of linear light, in which red and blue are weaker than green."""
    light = (np.asarray(image) / 255) ** 2.2 * (0.55, 1, 0.7)
    y, x = np.indices((HEIGHT, WIDTH))
    mosaic = np.take_along_axis(light, (y % 2 + x % 2)[..., None], 2)[..., 0]
    return Image.fromarray((mosaic * 255).round().astype("u1"))


def shaded_page() -> Image.Image:
    page = Image.new("L", SIZE, 255)
    text = (
        "One threshold cannot\nread a page that lies\nhalf in the shade. A\n"
        "local one can: it asks\nonly the neighbours."
    )
    ImageDraw.Draw(page).multiline_text((18, 20), text, fill=90, font=font(24), spacing=10)
    light = Image.linear_gradient("L").rotate(90).resize(SIZE)
    shade = light.point(lambda level: 50 + level * 3 // 4)
    return Image.composite(page, Image.new("L", SIZE), shade).convert("RGB")


def noisy(image: Image.Image, deviation: float) -> Clip:
    """A second of a still camera's video."""
    noise = np.random.default_rng(0).normal(0, deviation, (30, HEIGHT, WIDTH, 3))
    frames = (np.asarray(image) + noise).round().clip(0, 255).astype("u1")
    return [Image.fromarray(frame) for frame in frames]


def horse_walking_in() -> Clip:
    horse = ImageOps.mirror(Image.fromarray(~data.horse()).convert("L").resize((120, 98)))
    clip = noisy(photograph("rocket", 40), 3)
    for index, frame in enumerate(clip):
        frame.paste((235, 215, 180), (WIDTH - 10 * index, 96), horse)
    return clip


def scenes() -> dict[str, Clip]:
    cat, coffee, photographer = (photograph(name) for name in ("chelsea", "coffee", "camera"))
    stills = {
        "clbalance": under_a_bulb(photographer),
        "clblobs": photograph("hubble_deep_field"),
        "clblur": cat,
        "clclahe": photographer,
        "clcolormap": photographer,
        "clconvertscale": photograph("rocket").transpose(Image.Transpose.ROTATE_180),
        "cldebayer": as_a_sensor_sees(coffee),
        "cledges": coffee,
        "clhisteq": photograph("camera", 90, 140),
        "clkernel": coffee,
        "cllevels": photograph("coffee", 0, 60),
        "cllevels-rgb": tinted(cat),
        "cllut": cat,
        "clmorphology": coffee,
        "clredact": photograph("astronaut"),
        "clsharpen": cat,
        "clstats": cat,
        "cltensor": coffee,
        "clthreshold": shaded_page(),
        "clwarp": through_barrel(cat.copy()),
        "clwarp-corners": coffee,
    }
    return {name: [still] for name, still in stills.items()} | {
        "cldenoise": noisy(cat, 25),
        "clmotion": horse_walking_in(),
        "night": noisy(photograph("coffee", 4, 60), 5),
    }


def run(clip: Clip, filters: str) -> tuple[bytes, str]:
    """The output, and the pipeline's messages. Colour reaches the filters as NV12."""
    stored, fed = ("gray8", "GRAY8") if clip[0].mode == "L" else ("rgb", "NV12")
    if not filters.startswith("cltensor"):
        filters += (
            f" ! clconvertscale ! video/x-raw,format=RGB,width={WIDTH},height={HEIGHT},"
            "pixel-aspect-ratio=1/1"
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(b"".join(frame.tobytes() for frame in clip))
        line = (
            f"filesrc location={folder}/in ! rawvideoparse format={stored} width={WIDTH} "
            f"height={HEIGHT} ! videoconvert dither=none ! video/x-raw,format={fed} ! {filters} ! "
            f"identity eos-after={len(clip) + 1} ! filesink location={folder}/out"
        )
        messages = subprocess.check_output(["gst-launch-1.0", "-m", *shlex.split(line)], text=True)
        return Path(folder, "out").read_bytes(), messages


def arrays_in(messages: str, field: str) -> list[list[int]]:
    """A message's array of integers, or its array of such arrays."""
    value = messages.replace("(uint)", "").partition(f" {field}=")[2].partition("=")[0]
    return [[int(n) for n in row.split(",")] for row in re.findall(r"<([\d, ]+)>", value)]


def last_frame(output: bytes, _messages: str) -> Image.Image:
    return Image.frombytes("RGB", SIZE, output[-WIDTH * HEIGHT * 3 :])


def histogram_chart(_output: bytes, messages: str) -> Image.Image:
    chart = Image.new("RGB", SIZE, "white")
    histograms = zip(arrays_in(messages, "histogram"), ("black", "blue", "red"), strict=True)
    for index, (counts, colour) in enumerate(histograms):
        xs = np.linspace(10, WIDTH - 10, len(counts))
        ys = HEIGHT - 10 - (HEIGHT - 20) * np.divide(counts, max(counts))
        ImageDraw.Draw(chart).line(list(zip(xs, ys, strict=True)), fill=colour, width=2)
        ImageDraw.Draw(chart).text((WIDTH - 30, 10 + 20 * index), "YUV"[index], colour, font(16))
    return chart


def boxed_objects(output: bytes, messages: str) -> Image.Image:
    image = last_frame(output, messages)
    sides = (arrays_in(messages, field)[0] for field in ("x", "y", "width", "height"))
    for x, y, width, height in zip(*sides, strict=True):
        box = x - 2, y - 2, x + width + 1, y + height + 1
        ImageDraw.Draw(image).rectangle(box, outline=(80, 255, 80))
    return image


def tensor_planes(output: bytes, _messages: str) -> Image.Image:
    """Red, green and blue, each behind the next."""
    floats = np.frombuffer(output, "f4")
    side = round((floats.size / 3) ** 0.5)
    image = Image.new("RGB", SIZE, "white")
    for index, plane in enumerate(floats.reshape(3, side, side)):
        levels = np.zeros((side, side, 3), "u1")
        levels[..., index] = (plane * 255).round()
        image.paste(Image.fromarray(levels).resize((140, 140)), (4 + 76 * index, 30 * index))
    return image


DRAWINGS: dict[str, Callable[[bytes, str], Image.Image]] = {
    "clblobs": boxed_objects,
    "clstats": histogram_chart,
    "cltensor": tensor_planes,
}


def save(name: str, rows: list[Clip], titles: tuple[str, ...] = ()) -> None:
    top = 32 if titles else 0
    size = len(rows[0]) * (WIDTH + GAP) - GAP, top + len(rows) * (HEIGHT + GAP) - GAP
    sheet = Image.new("RGB", size, "white")
    for y, row in enumerate(rows):
        for x, image in enumerate(row):
            sheet.paste(image, (x * (WIDTH + GAP), top + y * (HEIGHT + GAP)))
    for x, title in enumerate(titles):
        ImageDraw.Draw(sheet).text((x * (WIDTH + GAP) + 4, 4), title, "black", font(20))
    sheet.save(f"docs/pictures/{name}.jpg", quality=80, optimize=True)


def main() -> None:
    os.chdir(ROOT)
    os.environ.setdefault("GST_PLUGIN_PATH", "build/gst/filters")
    page = Path("docs/elements.md").read_text().replace("\\\n", "")
    lines = {name: filters for filters, name in ILLUSTRATED.findall(page)}
    clips, pairs = scenes(), {}
    for name in sys.argv[1:] or lines:
        after = DRAWINGS.get(name, last_frame)(*run(clips[name], lines[name]))
        pairs[name] = [clips[name][-1], after]
        save(name, [pairs[name]])
    if pairs.keys() >= OVERVIEW.keys():
        rows = [[pairs[name][row] for name in OVERVIEW] for row in (0, 1)]
        save("overview", rows, tuple(OVERVIEW.values()))


if __name__ == "__main__":
    main()
