/* SPDX-License-Identifier: MIT */
/* NPP and libclprim side by side: each has a copy of the source, and a place for its result. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <clprim/clprim.h>
#include <npp.h>

#define WIDTH 640
#define HEIGHT 200
#define BYTES ((size_t)WIDTH * HEIGHT)
#define GRAY_SIZE ((NppiSize){WIDTH, HEIGHT})
#define GRAY_RECT ((NppiRect){0, 0, WIDTH, HEIGHT})
#define RGBA_SIZE ((NppiSize){WIDTH / 4, HEIGHT})

/* Sources: noise, and soft waves with a few sharp-edged boxes. */
extern guint8 noise[BYTES], picture[BYTES];

extern Npp8u *npp_src, *npp_dst, *npp_scratch;
extern NppStreamContext npp;
extern ClpContext *context;
extern ClpImage src, dst;
extern GError *error;
extern int failures;

void start_sides(void);

/* Gives both sides these BYTES, and fills NPP's result with zeros. */
void use_source(const void *bytes, ClpFormat format);

/* The start of `src` or `dst` as a frame with no padding. */
ClpVideoFrame frame_in(const ClpImage *image, ClpFormat format, guint width, guint height);
#define GRAY_SRC (&(ClpVideoFrame[]){frame_in(&src, CLP_FORMAT_GRAY8, WIDTH, HEIGHT)}[0])
#define GRAY_DST (&(ClpVideoFrame[]){frame_in(&dst, CLP_FORMAT_GRAY8, WIDTH, HEIGHT)}[0])

/* For tables and maps of up to 1 MiB that NPP wants on the device. `slot` keeps them apart. */
void *on_device(guint slot, const void *host, size_t size);

/* A status that is not success counts as a wrong claim. */
void npp_ok(NppStatus status);
void clp_ok(gboolean ok);
void claim(gboolean holds, const char *statement);

/* The caller frees these. */
void *npp_result(size_t size);
void *our_result(size_t size);

/* The largest difference between the two results' bytes. */
int difference(size_t size);

/* The same for `rows` of `width` bytes, but for a margin all round. */
int difference_inside(int width, int rows, int margin);

/* For RGBA from `noise`: colours are within `tolerance`, NPP wrote no alpha, and we copied it. */
gboolean differs_only_in_alpha(int tolerance);

/* A function for each section of docs/porting.md. */
void check_tone(void);
void check_sums(void);
void check_geometry(void);
void check_filters(void);
void check_objects(void);
void check_warps(void);
void check_raw(void);
