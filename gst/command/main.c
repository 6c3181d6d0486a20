/* SPDX-License-Identifier: MIT */
#include <gst/gst.h>
#include <locale.h>
#include <stdlib.h>

#include "commands.h"

#define EXIT_USAGE 2

static const char usage[] =
    "usage: clfilters [devices]        list the OpenCL devices, and say which one runs and why\n"
    "       clfilters check [DEVICE]   run the self-check on every device, or on those named\n"
    "       clfilters warm PIPELINE    compile a launch line's kernels, by playing its first "
    "frames\n"
    "       clfilters --help | --version\n";

int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  const char *command = argc > 1 ? argv[1] : "devices";
  g_autoptr(GError) error = NULL;
  if (g_str_equal(command, "--help") || g_str_equal(command, "-h")) {
    g_print("%s", usage);
  } else if (g_str_equal(command, "--version")) {
    g_print("clfilters %s\n", VERSION);
  } else if (g_str_equal(command, "devices") && argc <= 2) {
    gst_init(NULL, NULL);
    show_devices(&error);
  } else if (g_str_equal(command, "check") && argc <= 3) {
    check_devices(argv[2], &error);
  } else if (g_str_equal(command, "warm") && argc > 2) {
    gst_init(NULL, NULL);
    warm_cache((const char *const *)argv + 2, &error);
  } else {
    g_printerr("%s", usage);
    return EXIT_USAGE;
  }
  if (error)
    g_printerr("clfilters: %s\n", error->message);
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
