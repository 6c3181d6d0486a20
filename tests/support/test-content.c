/* SPDX-License-Identifier: MIT */
#include "test-content.h"

/* 16 random bits. GRand would take most of the time that a large frame costs. */
static int next_random(guint64 *state) {
  *state = *state * G_GUINT64_CONSTANT(6364136223846793005) + 1442695040888963407;
  return (int)(*state >> 48);
}

static int random_below(guint64 *state, int limit) {
  return (int)((gint64)next_random(state) * limit >> 16);
}

/* A level from 0 to 65535. */
static int photo_level(int x, int y, int base, guint64 *state) {
  const int patch = (x / 37 + 3 * (y / 23)) % 7;
  if (patch == 3)
    return base;
  const int ramp = ABS((x * 41 + y * 67 + base) % 60000 - 30000);
  return 4000 + ramp + patch * patch * 700 + random_below(state, 2500);
}

static void fill_component(TestComponent *component, int maximum, TestContent content,
                           guint64 *state) {
  const int base = 8192 + random_below(state, 40000);
  const int shift = 16 - (int)g_bit_storage(maximum);
  const int spread = maximum == 255 ? 12 : 170;
  guint16 *sample = component->samples;

  for (int y = 0; y < component->height; y++) {
    for (int x = 0; x < component->width; x++, sample++) {
      if (content == TEST_CONTENT_NOISE)
        *sample = next_random(state) >> shift;
      else if (content == TEST_CONTENT_PHOTO)
        *sample = photo_level(x, y, base, state) >> shift;
      else
        *sample = base >> shift;
      for (int die = 0; content == TEST_CONTENT_NARROW && die < 2; die++)
        *sample += random_below(state, maximum == 1023 ? 40 : spread);
    }
  }
}

void test_image_fill(TestImage *image, TestContent content, guint32 seed) {
  guint64 state = seed;
  next_random(&state);
  for (int c = 0; c < image->n_components; c++)
    fill_component(&image->components[c], image->maximum,
                   c < image->n_colours ? content : TEST_CONTENT_NOISE, &state);
}

void test_image_fill_level(TestImage *image, int level) {
  for (int c = 0; c < image->n_colours; c++)
    for (gsize i = 0; i < test_component_size(&image->components[c]); i++)
      image->components[c].samples[i] = level;
}

TestImage *test_image_generate(GstVideoFormat format, int width, int height, TestContent content,
                               guint32 seed) {
  TestImage *image = test_image_new(format, width, height);
  test_image_fill(image, content, seed);
  return image;
}
