/* SPDX-License-Identifier: MIT */
/* Tables on RGB that walk.cl cannot apply, as it sees one plane at a time. */
#include "lib/tables.cl"

KERNEL void map_pixels(IMAGE_PARAMS(in, IN_PLANES), IMAGE_PARAMS(out, OUT_PLANES) TABLE_PARAMS) {
  OPEN_IMAGE(in, IN_PLANES);
  OPEN_IMAGE(out, OUT_PLANES);
  OPEN_TABLES;
  FOR_EACH_BLOCK (x, y, 1, in.width, in.height) {
    Levels pixel;
    read_block(&in, IN_FORM, &tables, 1, x, y, &pixel);
    write_block(&out, OUT_FORM, &tables, 1, x, y, &pixel, &pixel);
  }
}
