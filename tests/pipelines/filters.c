/* SPDX-License-Identifier: MIT */
#include "filters.h"

#define CURVE "points=0:0,64:100,255:255"

const Filter *filters;
int n_filters;

gboolean subject_is_filter(const Subject *subject) {
  return subject->launch && subject->reference && !subject->input_formats &&
         !subject->output_size && !subject->stateful;
}

__attribute__((constructor)) static void list_filters(void) {
  Filter *found = g_new(Filter, count_subjects());
  for (int i = 0; i < count_subjects(); i++)
    if (subject_is_filter(subject_at(i)))
      found[n_filters++] = *subject_at(i);
  filters = found;
}

char *subject_line(const Subject *subject, const char *format, int width, int height) {
  GString *line = g_string_new(subject->input_caps);
  if (!subject->input_caps)
    g_string_printf(line, "video/x-raw,format=%s",
                    subject->input_formats ? gst_video_format_to_string(subject->input_formats[0])
                                           : format);
  g_string_append_printf(line, ",width=%d,height=%d,framerate=25/1 ! %s", width, height,
                         subject->launch);
  /* Left to itself, a scaler would keep the size and do nothing. */
  if (subject->output_size) {
    g_autoptr(TestImage) input = test_image_new(GST_VIDEO_FORMAT_GRAY8, width, height);
    subject->output_size(subject->launch, input, &width, &height);
    g_string_append_printf(line, " ! video/x-raw,width=%d,height=%d", width, height);
  }
  return g_string_free(line, FALSE);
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
