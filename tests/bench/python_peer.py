# SPDX-License-Identifier: MIT
"""What the peers that Python calls share: their frames, their clock, and a thread for each core."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from frames import ROTATION, Frames

CORES = len(os.sched_getaffinity(0))
_threads = ThreadPoolExecutor(CORES)


class Job:
    """`call` takes one frame's planes, and writes `out` or returns a tuple of planes."""

    call: Callable

    def __init__(self, source: Frames, result: Frames, path: str, way: str):
        self.source, self.result = source, result
        self.strips = CORES if way == "strips" else 1
        frames = np.fromfile(path, source.dtype).reshape(ROTATION, -1)
        self.frames = [source.planes(frame) for frame in frames]
        # One output for all frames stays in the cache, as an element's recycled one does.
        self.buffer = np.zeros(result.size, "u1").view(result.dtype)
        self.out = result.planes(self.buffer)

    def each_part(self, function: Callable) -> list:
        """Calls `function` for each strip, with a function from a length to the strip's slice."""

        def run(i: int):
            return function(lambda n: slice(n * i // self.strips, n * (i + 1) // self.strips))

        others = [_threads.submit(run, i) for i in range(1, self.strips)]
        return [run(0), *(other.result() for other in others)]

    def each(self, function: Callable, *arrays: np.ndarray) -> list:
        """Calls `function` on each strip of the arrays' rows."""
        return self.each_part(lambda part: function(*(a[part(len(a))] for a in arrays)))

    def begin(self):
        pass

    def finish(self):
        pass

    def seconds(self, first: int, count: int) -> float:
        self.begin()
        for calls in range(first, first + 1), range(first + 1, first + 1 + count):
            began = time.perf_counter()
            for index in calls:
                self.call(*self.frames[index % ROTATION])
            self.finish()
        return time.perf_counter() - began

    def output(self, index: int) -> bytes:
        planes = self.call(*self.frames[index])
        planes = planes if isinstance(planes, tuple) else self.out
        arrays = (plane if isinstance(plane, np.ndarray) else plane.get() for plane in planes)
        return b"".join(array.astype(self.result.dtype).tobytes() for array in arrays)

    def close(self):
        pass
