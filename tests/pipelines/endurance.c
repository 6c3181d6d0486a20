/* SPDX-License-Identifier: MIT */
/* Long runs leave memory, file descriptors, threads and OpenCL objects where they were. */
#include "pipeline.h"

#include <malloc.h>
#include <unistd.h>

#define N_CYCLES 200
#define LONG_RUN 100000
#define SHORT_RUN 2000

typedef struct {
  gssize heap, resident, device; /* bytes */
  int files, threads, references;
  guint buffers_made; /* so far */
} Usage;

static int count_entries(const char *folder) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  int count = 0;
  while (g_dir_read_name(dir))
    count++;
  return count;
}

static Usage measure(void) {
  g_autofree char *status = NULL;
  malloc_trim(0);
  struct mallinfo2 heap = mallinfo2();
  g_file_get_contents("/proc/self/status", &status, NULL, NULL);
  return (Usage){
      .heap = (gssize)(heap.uordblks + heap.hblkhd),
      .resident = g_ascii_strtoll(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL, 10) << 10,
      .device = (gssize)test_shim_live_bytes(),
      .files = count_entries("/proc/self/fd"),
      .threads = count_entries("/proc/self/task"),
      .references = test_shim_live_references(),
      .buffers_made = test_shim_calls("clCreateBuffer"),
  };
}

static void assert_flat(const char *what, Usage before, Usage after, Usage slack) {
  g_autofree char *growth = g_strdup_printf(
      "%s: heap %+zd, resident %+zd, device %+zd bytes; %+d files, %+d threads, %+d references",
      what, after.heap - before.heap, after.resident - before.resident,
      after.device - before.device, after.files - before.files, after.threads - before.threads,
      after.references - before.references);
  g_print("%s\n", growth);
  fail_unless(after.heap <= before.heap + slack.heap &&
                  after.resident <= before.resident + slack.resident &&
                  after.device <= before.device + slack.device && after.files <= before.files &&
                  after.threads <= before.threads + slack.threads &&
                  after.references <= before.references + slack.references,
              "%s", growth);
}

static void cycle(guint number) {
  const Subject *subject = &players[number % n_players];
  if (subject_is_filter(subject)) {
    g_autoptr(Pipeline) pipeline =
        pipeline_new_alone(APP_SOURCE " ! %s ! queue ! " APP_SINK, subject->launch);
    g_autoptr(TestImage) input = small_frame(number);
    pipeline_play(pipeline);
    pipeline_check(pipeline, subject, input);
  } else if (test_has_element("videotestsrc")) {
    g_autofree char *line = subject_line(subject, GST_VIDEO_FORMAT_NV12, 96, 64);
    g_autoptr(Pipeline) pipeline =
        pipeline_new_alone("videotestsrc num-buffers=2 ! %s ! queue ! fakesink", line);
    pipeline_play(pipeline);
    pipeline_finish(pipeline);
  }
}

GST_START_TEST(creating_and_destroying) {
  for (int i = 0; i < 2 * n_players; i++)
    cycle(i);
  Usage before = measure();
  for (guint i = 0; i < N_CYCLES; i++)
    cycle(i);
  /* GLib keeps a few idle threads for a while. */
  assert_flat("200 cycles", before, measure(),
              (Usage){.heap = 64 << 10, .resident = 16 << 20, .threads = 2});
}
GST_END_TEST

typedef struct {
  guint n_frames, seen, wrong;
  gboolean may_differ;
  GBytes *first;
  Usage early, late;
} Watch;

static GstPadProbeReturn watch_frame(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                     gpointer data) {
  Watch *watch = data;
  g_autoptr(GBytes) frame = buffer_bytes(GST_PAD_PROBE_INFO_BUFFER(info));
  if (!watch->first)
    watch->first = g_bytes_ref(frame);
  watch->wrong +=
      g_bytes_get_size(frame) == 0 || !(watch->may_differ || g_bytes_equal(frame, watch->first));
  if (++watch->seen == watch->n_frames / 10)
    watch->early = measure();
  else if (watch->seen == watch->n_frames)
    watch->late = measure();
  return GST_PAD_PROBE_OK;
}

/* The picture stands still, so every frame must come out as the first did, unless the element has
 * state. */
static void stream(const char *before, const Subject *subject, guint n_frames) {
  if (!test_has_element("videotestsrc"))
    return;
  const char *launch = subject->launch;
  g_autofree char *line = subject_line(subject, GST_VIDEO_FORMAT_GRAY8, 32, 16);
  g_autoptr(Pipeline) pipeline =
      pipeline_new("videotestsrc pattern=circular num-buffers=%u ! %s %s ! fakesink name=sink",
                   n_frames, before, line);
  Watch watch = {.n_frames = n_frames, .may_differ = subject->stateful};
  gst_pad_add_probe(pipeline_pad(pipeline, "sink", "sink"), GST_PAD_PROBE_TYPE_BUFFER, watch_frame,
                    &watch, NULL);
  pipeline_play(pipeline);
  pipeline_finish(pipeline);
  g_bytes_unref(watch.first);
  fail_unless(watch.seen == n_frames && watch.wrong == 0, "%s: %u of %u frames are wrong", launch,
              watch.wrong, watch.seen);
  /* What is in flight differs from moment to moment; a leak would be a thousand times that. */
  g_autofree char *what = g_strdup_printf("%u frames of %.40s", n_frames, launch);
  assert_flat(what, watch.early, watch.late,
              (Usage){.heap = 48 << 10, .resident = 4 << 20, .device = 16 << 10, .references = 16});
  /* A CPU device wraps each frame of ordinary memory, which allocates nothing but is a call. */
  gboolean wraps = strstr(before, NO_POOL) && !device_has_own_memory() && !device_maps_memory();
  guint made = watch.late.buffers_made - watch.early.buffers_made;
  fail_unless(made <= (wraps ? n_frames - n_frames / 10 : 0) + 16, "%s: %u more buffers were made",
              what, made);
}

GST_START_TEST(a_chain_streams_for_long) {
  stream("", &main_chain, LONG_RUN);
}
GST_END_TEST

GST_START_TEST(each_element_streams) {
  stream(NO_POOL " !", &players[__i__], SHORT_RUN);
}
GST_END_TEST

static Suite *endurance_suite(void) {
  Suite *suite = suite_create("endurance");
  TCase *tcase = add_pipeline_case(suite, "endurance");
  tcase_add_test(tcase, creating_and_destroying);
  tcase_add_loop_test(tcase, each_element_streams, 0, n_players);
  tcase_add_test(tcase, a_chain_streams_for_long);
  return suite;
}

int main(int argc, char **argv) {
  /* The allocators' own caches fill slowly, and would hide a small leak. They are set at start. */
  if (!g_getenv("GLIBC_TUNABLES")) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", TRUE);
    g_setenv("G_SLICE", "always-malloc", TRUE);
    execv(self, argv);
  }
  return test_run_suite(argc, argv, endurance_suite);
}
