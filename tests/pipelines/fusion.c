/* SPDX-License-Identifier: MIT */
/* Fused chains give the bytes of unfused ones, for one pass over the pixels. */
#include "pipeline.h"

#define N_FRAMES 6
#define LONG_RUN 30
#define CHAINS_PER_FORMAT 4
#define MAX_STEPS 7

typedef struct {
  GString *launch;
  GRand *random;
  int maximum; /* of the format at the chain's end so far */
  gboolean gray16, rgb;
  gboolean converts; /* it has the elements that cost a kernel for each pair of formats */
  guint n_steps, n_branches;
  const char *animated[MAX_STEPS]; /* a property of each step, or NULL */
  int limits[MAX_STEPS];           /* it takes whole values from 1 to this */
  guint mapped_steps;              /* a bit for each step whose input a probe maps */
} Chain;

static int pick(Chain *chain, int count) {
  return g_rand_int_range(chain->random, 0, count);
}

static const char *pick_word(Chain *chain, const char *const *words) {
  return words[pick(chain, (int)g_strv_length((char **)words))];
}

static int pick_level(Chain *chain) {
  return chain->maximum / 4 + pick(chain, chain->maximum / 2);
}

static void animate(Chain *chain, const char *property, int limit) {
  chain->animated[chain->n_steps] = pick(chain, 2) ? property : NULL;
  chain->limits[chain->n_steps] = limit;
}

static void add_measuring(Chain *chain) {
  static const char *const channels[] = {"luma", "each", "brightness", "rgb"};
  static const char *const extras[] = {
      "", "", "smoothing=0.5", "freeze=true", "roi-x=3 roi-y=2 roi-width=20", NULL};
  g_string_append_printf(chain->launch, " channels=%s",
                         channels[pick(chain, chain->converts ? 4 : 2)]);
  g_string_append_printf(chain->launch, " %s", pick_word(chain, extras));
}

static void add_threshold(Chain *chain) {
  /* Mostly modes that keep some levels, or the rest of the chain would have nothing to get wrong.
   */
  static const char *const modes[] = {"trunc", "to-zero", "to-zero-inv", "raise", "outside",
                                      "trunc", "raise",   "binary",      "range", NULL};
  static const char *const methods[] = {"fixed", "fixed", "otsu", "triangle", NULL};
  g_string_append_printf(chain->launch, "clthreshold mode=%s", pick_word(chain, modes));
  g_string_append_printf(chain->launch, " method=%s", pick_word(chain, methods));
  g_string_append_printf(chain->launch, " threshold=%d", pick_level(chain));
  add_measuring(chain);
  animate(chain, "threshold", chain->maximum);
}

static void add_curve(Chain *chain) {
  static const char *const shapes[] = {"linear", "cubic", NULL};
  gboolean falls = pick(chain, 3) == 0;
  int in = pick_level(chain), out = pick_level(chain);
  g_string_append_printf(chain->launch, "cllut %s=0:%d,%d:%d,%d:%d",
                         chain->rgb && pick(chain, 2) ? "green-points" : "points",
                         falls ? chain->maximum : 0, in, out, chain->maximum,
                         falls ? 0 : chain->maximum);
  g_string_append_printf(chain->launch, " curve=%s", pick_word(chain, shapes));
}

static void add_equalizer(Chain *chain) {
  g_string_append_printf(chain->launch, "clhisteq plateau=%d", pick(chain, 3));
  add_measuring(chain);
  animate(chain, "max-gain", 4);
}

static void add_levels(Chain *chain) {
  g_string_append_printf(chain->launch, "cllevels gamma=1.5 auto=%d", pick(chain, 2));
  add_measuring(chain);
  animate(chain, "gamma", 3);
}

static void add_palette(Chain *chain) {
  g_string_append(chain->launch, "clcolormap");
  animate(chain, "palette", 5);
}

/* Elements that are no tables, in the middle of those that are. */
static void add_other(Chain *chain) {
  static const char *const others[] = {"clstats", "clstats bins=16", "clclahe tiles-x=3 tiles-y=2",
                                       "clthreshold method=mean mode=to-zero", NULL};
  g_string_append(chain->launch, pick_word(chain, others));
}

static void add_converter(Chain *chain) {
  static const char *const methods[] = {"bilinear", "bilinear", "lanczos", NULL};
  static const char *const turns[] = {"identity", "identity", "180", "90r", NULL};
  g_string_append_printf(chain->launch, "clconvertscale method=%s", pick_word(chain, methods));
  g_string_append_printf(chain->launch, " video-direction=%s", pick_word(chain, turns));
  /* A later crop would change what size the first converter picks, at a time that a queue blurs. */
  animate(chain, chain->n_steps == 1 ? "left" : "method", 5);
}

static void add_converted_caps(Chain *chain) {
  static const char *const sizes[] = {"", ",width=50,height=60,pixel-aspect-ratio=1/1",
                                      ",width=90,height=30", NULL};
  chain->rgb = pick(chain, 2);
  g_string_append_printf(chain->launch, "video/x-raw,format=%s%s ! ", chain->rgb ? "RGBA" : "NV12",
                         pick_word(chain, sizes));
}

static void add_link(Chain *chain) {
  switch (pick(chain, 8)) {
  case 0:
  case 1:
    g_string_append(chain->launch, "queue ! ");
    break;
  case 2: {
    guint n = chain->n_branches++;
    g_string_append_printf(chain->launch,
                           "tee name=t%u ! queue ! %s " APP_SINK_NAMED("side%u") " t%u. ! queue ! ",
                           n, pick(chain, 3) ? "clhisteq !" : "", n, n);
    break;
  }
  case 3:
    chain->mapped_steps |= 1U << chain->n_steps;
    break;
  default:
    break;
  }
}

static void add_step(Chain *chain) {
  static void (*const kinds[])(Chain *) = {add_threshold, add_threshold, add_curve,  add_curve,
                                           add_equalizer, add_equalizer, add_levels, add_levels,
                                           add_palette,   add_other};
  void (*add)(Chain *) = kinds[pick(chain, G_N_ELEMENTS(kinds))];
  if (chain->converts && chain->n_steps % 3 == 1)
    add = add_converter;
  add_link(chain);
  add(chain);
  g_string_append_printf(chain->launch, " name=step%u ! ", chain->n_steps++);
  if (add == add_converter) {
    add_converted_caps(chain);
  } else if (add == add_palette) {
    chain->rgb = pick(chain, 2);
    g_string_append_printf(chain->launch, "video/x-raw,format=%s ! ", chain->rgb ? "RGBA" : "NV12");
  } else if (add != add_other && chain->gray16 && pick(chain, 3) == 0) {
    g_string_append(chain->launch, "video/x-raw,format=GRAY8 ! ");
  } else {
    return;
  }
  chain->maximum = 255;
  chain->gray16 = FALSE;
}

static Chain random_chain(const TestImage *image, guint32 seed, gboolean converts) {
  Chain chain = {.launch = g_string_new(NULL),
                 .random = g_rand_new_with_seed(seed),
                 .maximum = image->maximum,
                 .converts = converts,
                 .gray16 = GST_VIDEO_INFO_IS_GRAY(&image->info) && image->maximum > 255,
                 .rgb = GST_VIDEO_INFO_IS_RGB(&image->info)};
  for (int steps = 2 + pick(&chain, MAX_STEPS - 1); steps > 0; steps--)
    add_step(&chain);
  if (converts && seed % 3 == 0)
    g_string_append(chain.launch, "cltensor width=40 height=24 mean=0.5 ! ");
  g_clear_pointer(&chain.random, g_rand_free);
  return chain;
}

typedef struct {
  const char *property;
  int limit;
} Animation;

/* Each frame gets a value of its own, while those before it may still be waiting to be rendered. */
static GstPadProbeReturn set_for_frame(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  const Animation *animation = data;
  guint64 frame = GST_BUFFER_PTS(GST_PAD_PROBE_INFO_BUFFER(info)) / FRAME_DURATION;
  g_autofree char *value = g_strdup_printf("%d", (int)(1 + frame * 7919 % animation->limit));
  gst_util_set_object_arg(G_OBJECT(GST_PAD_PARENT(pad)), animation->property, value);
  return GST_PAD_PROBE_OK;
}

/* Every other frame, so that the next element sees both kinds of memory in turn. */
static GstPadProbeReturn map_frame(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer sum) {
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  GstMapInfo map;
  if (GST_BUFFER_PTS(buffer) / FRAME_DURATION % 2 && gst_buffer_map(buffer, &map, GST_MAP_READ)) {
    g_checksum_update(sum, map.data, (gssize)map.size);
    gst_buffer_unmap(buffer, &map);
  }
  return GST_PAD_PROBE_OK;
}

static void add_probes(Pipeline *pipeline, const Chain *chain, GChecksum **sums) {
  for (guint i = 0; i < chain->n_steps; i++) {
    g_autofree char *name = g_strdup_printf("step%u", i);
    GstPad *pad = pipeline_pad(pipeline, name, "sink");
    Animation animation = {chain->animated[i], chain->limits[i]};
    sums[i] = g_checksum_new(G_CHECKSUM_MD5);
    if (animation.property)
      gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, set_for_frame,
                        g_memdup2(&animation, sizeof animation), g_free);
    if (i > 0 && (chain->mapped_steps & 1U << i))
      gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, map_frame, sums[i], NULL);
  }
}

/* A tensor's bytes are taken as one row of gray. */
static void pull_frames(Pipeline *pipeline, const char *sink, GPtrArray *images) {
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr(GstSample) sample = pipeline_pull_sample(pipeline, sink);
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    GstVideoInfo row;
    gst_video_info_set_format(&row, GST_VIDEO_FORMAT_GRAY8, gst_buffer_get_size(buffer), 1);
    gboolean is_tensor = gst_buffer_get_custom_meta(buffer, "GstCLTensorMeta") != NULL;
    g_ptr_array_add(images,
                    is_tensor ? test_image_from_buffer(&row, buffer) : sample_image(sample));
  }
}

/* Gives the frames of every sink, and adds to `probed` what the probes saw. */
static GPtrArray *run_chain(const Chain *chain, TestImage **inputs, gboolean pooled,
                            GString *probed) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s identity", chain->launch->str);
  GPtrArray *images = g_ptr_array_new_with_free_func((GDestroyNotify)test_image_free);
  GChecksum *sums[MAX_STEPS];
  add_probes(pipeline, chain, sums);

  /* A sink that gets the input's own buffers keeps them until it is emptied. */
  gboolean may_keep_input =
      strstr(chain->launch->str, "clstats") || chain->n_branches > 0 || chain->converts;
  guint most = may_keep_input ? 0 : 2;
  GstBufferPool *pool =
      pooled ? start_pool(gst_video_buffer_pool_new(), &inputs[0]->info, most) : NULL;
  for (guint i = 0; i < N_FRAMES; i++) {
    if (pool)
      pipeline_push_pooled(pipeline, pool, inputs[i]);
    else
      pipeline_push_buffer(pipeline, &inputs[i]->info,
                           test_image_to_buffer(inputs[i], i % TEST_N_LAYOUTS));
  }
  pull_frames(pipeline, "out", images);
  for (guint i = 0; i < chain->n_branches; i++) {
    g_autofree char *name = g_strdup_printf("side%u", i);
    pull_frames(pipeline, name, images);
  }
  pipeline_finish(pipeline);
  stop_pool(pool);
  for (guint i = 0; i < chain->n_steps; i++) {
    g_string_append(probed, g_checksum_get_string(sums[i]));
    g_checksum_free(sums[i]);
  }
  return images;
}

static void compare_fused_with_unfused(TestImage **inputs, guint32 seed, gboolean converts) {
  Chain chain = random_chain(inputs[0], seed, converts);
  g_autoptr(GString) fused_probes = g_string_new(NULL);
  g_autoptr(GString) unfused_probes = g_string_new(NULL);
  g_setenv("GST_CL_FUSE", "0", TRUE);
  g_autoptr(GPtrArray) unfused = run_chain(&chain, inputs, seed % 2 == 1, unfused_probes);
  g_unsetenv("GST_CL_FUSE");
  g_autoptr(GPtrArray) fused = run_chain(&chain, inputs, seed % 2 == 1, fused_probes);

  g_autofree char *label = g_strdup_printf(
      "seed %u, %s: %s", seed, GST_VIDEO_INFO_NAME(&inputs[0]->info), chain.launch->str);
  for (guint i = 0; i < fused->len; i++)
    test_assert_image_equal(fused->pdata[i], unfused->pdata[i], label);
  fail_unless(g_string_equal(fused_probes, unfused_probes), "a probe saw other bytes: %s", label);
  g_string_free(chain.launch, TRUE);
}

static void compare_chains(GstVideoFormat format, guint32 first_seed, guint count,
                           gboolean converts) {
  static const TestContent contents[] = {TEST_CONTENT_PHOTO, TEST_CONTENT_NOISE,
                                         TEST_CONTENT_NARROW};
  TestImage *inputs[N_FRAMES];
  for (guint i = 0; i < N_FRAMES; i++)
    inputs[i] = test_image_generate(format, 77, 35, contents[i % 3], i);
  for (guint i = 0; i < count; i++)
    compare_fused_with_unfused(inputs, first_seed + i, converts);
  for (guint i = 0; i < N_FRAMES; i++)
    test_image_free(inputs[i]);
}

GST_START_TEST(random_chains_are_the_same_fused) {
  compare_chains(test_format_at(__i__), __i__ * 1000, CHAINS_PER_FORMAT, FALSE);
}
GST_END_TEST

GST_START_TEST(random_chains_that_convert_are_the_same_fused) {
  compare_chains(test_format_at(__i__), __i__ * 1000, test_is_exhaustive() ? CHAINS_PER_FORMAT : 1,
                 TRUE);
}
GST_END_TEST

/* Frames wait in the queues unrendered while their buffers are wanted back, to be overwritten. */
GST_START_TEST(a_two_buffer_pool_neither_stalls_nor_tears) {
  const Filter *filter = &filters[__i__];
  g_autoptr(TestImage) first = small_frame(0);
  for (int offered = 0; offered < 2; offered++) {
    g_autoptr(Pipeline) pipeline = pipeline_around(
        "cllut ! queue ! %s ! queue ! identity sleep-time=500 ! cllut", filter->launch);
    pipeline_check(pipeline, filter, first);
    GstBufferPool *pool = offered ? pipeline_offered_pool(pipeline, &first->info, 2)
                                  : start_pool(gst_video_buffer_pool_new(), &first->info, 2);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)test_image_free);
    for (guint i = 0; i < LONG_RUN; i++) {
      g_ptr_array_add(inputs, small_frame(i));
      pipeline_push_pooled(pipeline, pool, inputs->pdata[i]);
    }
    for (guint i = 0; i < LONG_RUN; i++) {
      g_autoptr(TestImage) output = pipeline_pull(pipeline, "out");
      filter_assert_output(filter, inputs->pdata[i], output);
    }
    stop_pool(pool);
  }
}
GST_END_TEST

#define CURVE "cllut points=0:9,99:140,255:250"
#define FOUR_CURVES CURVE " ! " CURVE " ! " CURVE " ! " CURVE

/* Launches for each frame. A pass over a planar frame is a launch for each plane. */
static const struct {
  GstVideoFormat format;
  const char *launch;
  guint histograms, pixel_passes, unfused_pixel_passes;
  guint all; /* 0 if the small kernels that build tables are left open */
} counted[] = {
    {GST_VIDEO_FORMAT_GRAY8, FOUR_CURVES " ! " FOUR_CURVES, 0, 1, 8, .all = 1},
    {GST_VIDEO_FORMAT_RGBA, FOUR_CURVES " ! videoconvert ! " FOUR_CURVES, 0, 1, 8, .all = 1},
    {GST_VIDEO_FORMAT_GRAY16_LE, FOUR_CURVES " ! tee ! " FOUR_CURVES, 0, 1, 8, .all = 1},
    {GST_VIDEO_FORMAT_NV12, FOUR_CURVES " ! " FOUR_CURVES, 0, 2, 16, .all = 2},
    {GST_VIDEO_FORMAT_GRAY8, "clhisteq ! " CURVE " ! clthreshold", 1, 1, 3, .all = 3},
    {GST_VIDEO_FORMAT_GRAY16_BE, "clhisteq plateau=1 smoothing=0.9 ! clcolormap", 1, 1, 2, 0},
    {GST_VIDEO_FORMAT_GRAY16_LE,
     "cllevels auto=true ! video/x-raw,format=GRAY8 ! clhisteq ! clcolormap", 1, 1, 3, 0},
    {GST_VIDEO_FORMAT_YUY2,
     CURVE " ! cllevels auto=true ! identity ! clhisteq ! clthreshold method=otsu", 1, 1, 4, 0},
    {GST_VIDEO_FORMAT_NV12,
     "clhisteq ! " CURVE " ! clconvertscale ! video/x-raw,format=RGBA,width=40 ! clthreshold", 1, 1,
     6, 0},
    {GST_VIDEO_FORMAT_GRAY8,
     "clhisteq ! " CURVE " ! clconvertscale ! video/x-raw,width=40 ! clthreshold", 1, 1, 4, 0},
    {GST_VIDEO_FORMAT_GRAY8, "clhisteq ! " CURVE " ! clconvertscale ! clthreshold", 1, 1, 3,
     .all = 3},
    {GST_VIDEO_FORMAT_RGBA, "clhisteq channels=each ! " CURVE " ! cllevels auto=true channels=each",
     1, 1, 3, 0},
    {GST_VIDEO_FORMAT_NV12, CURVE " ! cllevels auto=true channels=brightness ! " CURVE, 1, 1, 5, 0},
    {GST_VIDEO_FORMAT_YUY2, CURVE " ! cllevels gamma=2 channels=rgb ! " CURVE, 0, 1, 3, .all = 1},
    {GST_VIDEO_FORMAT_NV12, CURVE " ! clblur ! clthreshold", 0, 1, 5, .all = 1},
    {GST_VIDEO_FORMAT_I420, "clhisteq ! clmorphology operation=top-hat ! " CURVE, 1, 1, 7, 0},
};

static guint pixel_launches(void) {
  return test_shim_launches("map") + test_shim_launches("map_luma") +
         test_shim_launches("palette") + test_shim_launches("convert") +
         test_shim_launches("resample") + test_shim_launches("brightness") +
         test_shim_launches("map_rgb") + test_shim_launches("gaussian") +
         test_shim_launches("morphology") + test_shim_launches("square_once") +
         test_shim_launches("small_square_twice");
}

/* Each frame must come out before the next goes in, so none is held back. */
static void launch_frames(GstVideoFormat format, const char *launch) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s", launch);
  for (guint i = 0; i <= N_FRAMES; i++) {
    g_autoptr(TestImage) input = test_image_generate(format, 77, 35, TEST_CONTENT_PHOTO, i);
    test_image_free(pipeline_process(pipeline, input));
    if (i == 0)
      test_shim_reset(G_MAXSIZE);
  }
}

GST_START_TEST(a_chain_is_one_pass) {
  launch_frames(counted[__i__].format, counted[__i__].launch);
  /* On a GPU, clhisteq may build its table in the launch that counts. */
  guint at_once = test_shim_launches("count_and_equalize");
  fail_unless_equals_int(test_shim_launches("histogram") + at_once,
                         counted[__i__].histograms * N_FRAMES);
  fail_unless_equals_int(pixel_launches(), counted[__i__].pixel_passes * N_FRAMES);
  if (counted[__i__].all)
    fail_unless_equals_int(test_shim_launches(NULL) + at_once, counted[__i__].all * N_FRAMES);
  /* Nothing is read back but the frames, and the last levels of clthreshold and cllevels as they
   * stop. */
  fail_unless(test_shim_calls("clEnqueueReadBuffer") <=
              (device_has_own_memory() ? N_FRAMES : 0) + 2);

  g_setenv("GST_CL_FUSE", "0", TRUE);
  launch_frames(counted[__i__].format, counted[__i__].launch);
  g_unsetenv("GST_CL_FUSE");
  fail_unless_equals_int(pixel_launches(), counted[__i__].unfused_pixel_passes * N_FRAMES);
}
GST_END_TEST

static GstClockTime latency_at(Pipeline *pipeline, const char *pad) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  GstClockTime latency;
  GstPad *own = pipeline_pad(pipeline, "filter", pad);
  fail_unless(GST_PAD_IS_SRC(own) ? gst_pad_query(own, query) : gst_pad_peer_query(own, query));
  gst_query_parse_latency(query, NULL, &latency, NULL);
  return latency;
}

GST_START_TEST(no_latency_is_added) {
  g_autoptr(Pipeline) pipeline = pipeline_around("%s name=filter ! cllut", filters[__i__].launch);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr(TestImage) input = small_frame(i);
    pipeline_check(pipeline, &filters[__i__], input);
  }
  fail_unless_equals_uint64(latency_at(pipeline, "src"), latency_at(pipeline, "sink"));
}
GST_END_TEST

static Suite *fusion_suite(void) {
  Suite *suite = suite_create("fusion");
  TCase *tcase = add_pipeline_case(suite, "fusion");
  tcase_add_loop_test(tcase, a_chain_is_one_pass, 0, G_N_ELEMENTS(counted));
  tcase_add_loop_test(tcase, no_latency_is_added, 0, n_filters);
  tcase_add_loop_test(tcase, a_two_buffer_pool_neither_stalls_nor_tears, 0, n_filters);
  tcase_add_loop_test(tcase, random_chains_are_the_same_fused, 0, test_count_formats());
  tcase_add_loop_test(tcase, random_chains_that_convert_are_the_same_fused, 0,
                      test_count_formats());
  return suite;
}

int main(int argc, char **argv) {
  return test_run_suite(argc, argv, fusion_suite);
}
