/* SPDX-License-Identifier: MIT */
/* Checks what docs/porting.md says of NPP, by running NPP and libclprim on the same data. An
 * argument names the one section to check. */
#include "sides.h"

static const struct {
  const char *name;
  void (*check)(void);
} sections[] = {
    {"tone", check_tone},       {"sums", check_sums},       {"geometry", check_geometry},
    {"filters", check_filters}, {"objects", check_objects}, {"warps", check_warps},
    {"raw", check_raw},
};

int main(int argc, char **argv) {
  guint checked = 0;
  start_sides();
  for (guint i = 0; i < G_N_ELEMENTS(sections); i++) {
    if (argc < 2 || g_str_equal(argv[1], sections[i].name)) {
      sections[i].check();
      checked++;
    }
  }
  if (checked == 0)
    g_printerr("There is no section named %s.\n", argv[1]);
  return checked > 0 && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
