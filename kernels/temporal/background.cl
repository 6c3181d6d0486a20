/* SPDX-License-Identifier: MIT */
/* The model of a still scene that motion is found against: see common/ops/temporal/motion.h.
 *
 * Each pixel's luma has a *state*, and so have the two colour differences of each 2x2 pixels. All
 * values are on a scale of 255 from black to the maximum, whatever the format. */
#include "measure/mask.cl"

/* States in a vector. */
#if HAVE_AVX2 && defined(__AVX512BW__)
#define LANES 16
#else
#define LANES (TUNE_CPU ? 8 : 4)
#endif
#define CHANNELS (IS_GRAY(IN_FORM) ? 4 : 6)

/* Added to the luma, so that a ratio of two is defined at black. */
#define PEDESTAL 4
#define HIGHEST_VALUE 511

/* A pixel this near to white may have been brighter still. */
#define CLIPPING 0.96f

/* From the top bit down, a state is the mean in 32nds, the variance as a short float, and the age:
 * for how long the sample has differed from the mean. */
#define MEAN_SHIFT 18
#define MEAN_STEPS 32
#define VARIANCE_SHIFT 7
#define VARIANCE_BITS 0x7ffu
#define DROPPED_BITS 17 /* of a float */
#define LEAST_VARIANCE 0x1p-12f
#define OLDEST 0x7fu

/* As in motion.c. */
typedef struct {
  float gain;  /* of the frame's exposure over the model's */
  float noise; /* the deviation of the frame's luma */
  uint lit_up; /* the model is black and the frame is not, so no gain leads from one to the other */
} Exposure;

typedef struct {
  float scale, black; /* a level's value is level * scale - black */
  float white;        /* as a value */
  float rate;         /* 0 in the first frame, which is simply taken as the scene */
  float quick_rate;   /* on edges */
  float ageing;       /* what a frame adds to an age */
  float threshold, least_noise;
  float dither; /* 0 to 1: rounding that varies by frame lets small steps add up */
  uint is_first;
  uint left, top, right, bottom; /* of the visible part; the last two lie just outside it */
} Learning;

/* Which vector holds `channel` for a block of 2 * LANES by 2 pixels. Channels 0 to 3 are the even
 * and the odd pixels of the upper row, and then those of the lower. */
INLINE uint vector_of(uint width, uint channels, uint x, uint y, uint channel) {
  uint blocks = (width + 2 * LANES - 1) / (2 * LANES), block = x / (2 * LANES);
  return TUNE_CPU ? (y / 2 * blocks + block) * channels + channel
                  : (y / 2 * channels + channel) * blocks + block;
}
