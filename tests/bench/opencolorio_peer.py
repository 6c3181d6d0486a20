# SPDX-License-Identifier: MIT
"""OpenColorIO's 3D table on RGBA."""

import reference
from frames import Frames
from python_peer import Job
from worker import AbsentError


def open_job(side: str, source: Frames, result: Frames, path: str, way: str) -> Job:
    try:
        import PyOpenColorIO as ocio
    except ImportError as error:
        raise AbsentError("OpenColorIO") from error
    file = str(reference.cube_file(int(side)))
    transform = ocio.FileTransform(file, interpolation=ocio.INTERP_TETRAHEDRAL)
    depth = ocio.BIT_DEPTH_UINT8
    processor = ocio.Config.CreateRaw().getProcessor(transform)
    processor = processor.getOptimizedCPUProcessor(depth, depth, ocio.OPTIMIZATION_DEFAULT)

    def image(pixels):
        rows, columns, _ = pixels.shape
        return ocio.PackedImageDesc(pixels, columns, rows, 4, depth, 1, 4, 4 * columns)

    job = Job(source, result, path, way)
    job.call = lambda src: job.each(lambda a, b: processor.apply(image(a), image(b)), src, *job.out)
    return job
