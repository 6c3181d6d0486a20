/* SPDX-License-Identifier: MIT */
#include "common/runtime/pocl.h"

/* PoCL inlines a kernel into two launchers, and so optimises and translates it three times. But
 * LLVM inlines no function that takes the address of one of its labels. (A call that may return
 * twice does that too, but also stops LLVM from merging registers, which costs a tenth of the
 * speed.) */
#define NEVER_INLINE "clk_idle: __asm__ volatile(\"\" : : \"r\"(&&clk_idle));"

/* PoCL miscompiles an exit before a barrier, and a group of one needs none. */
#define NO_BARRIERS "#undef barrier\n#define barrier(flags) ((void)0)\n"

/* Outside a launcher, LLVM would split vectors of 512 bits in two. */
#define WHOLE_VECTORS "__attribute__((min_vector_width(512))) "

/* The local id is always 0. It keeps PoCL 7 from adding barriers of its own, as it does where all
 * work-items take the same path, and then running the end of the kernel twice. */
#define IDLE_EXIT " if (get_work_dim() + get_local_id(0) > 1) { " NEVER_INLINE " return; }"

char *clp_pocl_add_idle_exit(const char *source, const char *name) {
  g_autofree char *pattern = g_strdup_printf("\\bKERNEL\\s+void\\s+%s\\s*\\([^{};]*\\{", name);
  g_autoptr(GRegex) head = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  if (!g_regex_match(head, source, 0, NULL))
    return NULL;
  g_autofree char *changed =
      g_regex_replace(head, source, -1, 0, WHOLE_VECTORS "\\0" IDLE_EXIT, 0, NULL);
  return g_strconcat(NO_BARRIERS, changed, NULL);
}

/* This leans on how PoCL arranges its headers, so a version that has not been tried reads them. */
gboolean clp_pocl_can_skip_header(const ClpDeviceInfo *device) {
  return device->is_pocl && device->class == CLP_DEVICE_CPU &&
         g_regex_match_simple("PoCL [3-7]\\.", device->driver, G_REGEX_RAW, 0);
}
