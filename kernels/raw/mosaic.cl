/* SPDX-License-Identifier: MIT */
/* Part of debayer.cl: from a mosaic's samples to balanced values of 0 to 1. A *cell* is 2x2 samples
 * at even coordinates, and its *places* are numbered in reading order. A lane holds a cell. */
#include "lib/mirror.cl"
#include "raw/gains.cl"

#define PLACE_OF(dx, dy) (((dy)&1) * 2 + ((dx)&1))
#define BLUE_PLACE (3 - RED_PLACE)
#define IS_GREEN(place) ((place) != RED_PLACE && (place) != BLUE_PLACE)

/* As in common/ops/raw/debayer.c. */
typedef struct {
  float4 matrix[3];
  float2 gains; /* red's and blue's */
  float gain, black, span;
  uint keeps_bytes; /* 8-bit samples are the output's levels as they are */
} Params;

typedef struct {
  const Image *image;
  const Params *params;
  float scale[4]; /* by place */
  bool lifts;     /* a gain is below 1 */
} Sensor;

INLINE void open_sensor(Sensor *sensor, Image *image, const Params *params,
                        __global const Measured *measured) {
  float2 gains = gains_in_use(params->gains, measured) * params->gain;
  /* The white level does the clamping. */
  image->maximum = 0xffff;
  image->shift = 0;
  sensor->image = image;
  sensor->params = params;
  UNROLLED_FOR (place, 4)
    sensor->scale[place] = (IS_GREEN(place)      ? params->gain
                            : place == RED_PLACE ? gains.x
                                                 : gains.y) /
                           params->span;
  sensor->lifts = gains.x < 1 || gains.y < 1 || params->gain < 1;
}

/* Each colour clips at 1 after its gain, which keeps highlights from turning pink. */
INLINE void balance_cells(const Sensor *sensor, bool lifts, const Uints *samples, Reals *values) {
  const Params *p = sensor->params;
  Reals clipped[4];
  UNROLLED_FOR (place, 4) {
    /* A GPU's own conversion to floats is several times slower. */
    Reals level = as_reals(samples[place] | as_uint(0x1p23f)) - (0x1p23f + p->black);
    clipped[place] = level >= p->span ? (Reals)1 : (Reals)0;
    values[place] =
        clamp_to_one((lifts ? lesser(level, (Reals)p->span) : level) * sensor->scale[place]);
  }
  if (lifts)
    lift_clipped(4, clipped, values);
}

#define SAMPLE_AT(column) load_level(image, MOSAIC_FORM, 0, column, row)

INLINE Uints gather_samples(const Image *image, Ints columns, int row) {
  return (Uints)EACH_LANE(SAMPLE_AT, columns);
}

#define MIRRORED_COLUMN(column) mirrored(column, image->width)

/* Mirroring about the first and last sample keeps each colour in its places. */
INLINE Ints mirrored_columns(const Image *image, Ints columns) {
  return (Ints)EACH_LANE(MIRRORED_COLUMN, columns);
}
