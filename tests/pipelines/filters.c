/* SPDX-License-Identifier: MIT */
#include "filters.h"

#define CURVE "points=0:0,64:100,255:255"

const Subject *players;
const Filter *filters;
int n_filters, n_video_players, n_players;

gboolean subject_is_filter(const Subject *subject) {
  return subject->launch && subject->reference && !subject->input_formats &&
         !subject->output_size && !subject->stateful;
}

static int rank_of(const Subject *subject) {
  return subject_is_filter(subject) ? 0 : subject->output_caps ? 2 : 1;
}

__attribute__((constructor)) static void list_players(void) {
  Subject *found = g_new(Subject, count_subjects());
  int *const ends[] = {&n_filters, &n_video_players, &n_players}, count = 0;
  for (int rank = 0; rank < (int)G_N_ELEMENTS(ends); rank++) {
    for (int i = 0; i < count_subjects(); i++)
      if (subject_at(i)->launch && rank_of(subject_at(i)) == rank)
        found[count++] = *subject_at(i);
    *ends[rank] = count;
  }
  players = filters = found;
}

GstVideoFormat subject_format(const Subject *subject, GstVideoFormat wanted) {
  return subject->input_formats ? subject->input_formats[0] : wanted;
}

char *subject_size_filter(const Subject *subject, int width, int height) {
  if (!subject->output_size)
    return g_strdup("");
  g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, width, height);
  subject->output_size(subject->launch, input, &width, &height);
  return g_strdup_printf(" ! video/x-raw,width=%d,height=%d", width, height);
}

char *subject_line(const Subject *subject, GstVideoFormat format, int width, int height) {
  g_autofree char *size = subject_size_filter(subject, width, height);
  return g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,framerate=25/1 ! %s%s",
                         gst_video_format_to_string(subject_format(subject, format)), width, height,
                         subject->launch, size);
}

static void ref_main_chain(const RefJob *job) {
  g_autoptr(TestImage) equalized = test_image_copy(job->input);
  g_autoptr(TestImage) curved = test_image_copy(job->input);
  ref_histeq(&(RefJob){"", job->input, equalized, job->tie_side});
  ref_lut(&(RefJob){CURVE, equalized, curved, job->tie_side});
  ref_threshold(&(RefJob){"mode=to-zero", curved, job->output, job->tie_side});
}

const Filter main_chain = {"clhisteq ! cllut " CURVE " ! clthreshold mode=to-zero",
                           .reference = ref_main_chain};
const Filter fixed_threshold = {"clthreshold mode=trunc threshold=140", .reference = ref_threshold};

TestImage *filter_expect(const Filter *filter, const TestImage *input) {
  TestImage *output = test_image_copy(input);
  filter->reference(&(RefJob){filter->launch, input, output, .tie_side = 0});
  return output;
}

void filter_assert_output(const Filter *filter, const TestImage *input, const TestImage *actual) {
  subject_assert_output(filter, filter->launch, input, actual);
}
