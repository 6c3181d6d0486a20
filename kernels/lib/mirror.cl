/* SPDX-License-Identifier: MIT */
/* The border that most filters have, which OpenCV calls BORDER_REFLECT_101. */
#include "lib/base.cl"

/* The place that stands for `i` when `size` places are mirrored about their end ones. */
INLINE int mirrored(int i, int size) {
  int period = 2 * size - 2;
  i = max(i, -i); /* Oclgrind cannot run what a comparison compiles to */
  if (RARELY(i > period))
    i = period ? i % period : 0;
  return i < size ? i : period - i;
}
