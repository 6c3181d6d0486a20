/* SPDX-License-Identifier: MIT */
#include <gst/gst.h>

#include "commands.h"
#include "common/runtime/folders.h"
#include "common/runtime/self-check.h"
#include "common/runtime/startup.h"

static const char *const class_names[] = {
    [CLP_DEVICE_DISCRETE_GPU] = "a discrete GPU",
    [CLP_DEVICE_INTEGRATED_GPU] = "an integrated GPU",
    [CLP_DEVICE_CPU] = "a CPU",
    [CLP_DEVICE_OTHER] = "an accelerator",
    [CLP_DEVICE_EMULATED_GPU] = "a GPU in software",
};

/* `all` is in the order of the indices that `device` properties take. */
static guint index_of(const GPtrArray *all, const ClpDeviceInfo *device) {
  guint index = 0;
  while (index + 1 < all->len && ((const ClpDevice *)all->pdata[index])->id != device->public.id)
    index++;
  return index;
}

static gboolean show_plugin(void) {
  g_autoptr(GstPlugin) plugin = gst_registry_find_plugin(gst_registry_get(), PLUGIN_NAME);
  g_autofree char *cache = clp_writable_cache_folder();
  g_print("Plugin: %s\n", plugin ? gst_plugin_get_filename(plugin) : "not found");
  g_print("Kernel cache: %s\n", cache ? cache : "none. " CACHE_CURE);
  return plugin != NULL;
}

static void list(const GPtrArray *all) {
  gboolean has_gpu = FALSE;
  g_print("Devices:\n");
  for (guint i = 0; i < all->len; i++) {
    const ClpDeviceInfo *device = all->pdata[i];
    g_auto(GStrv) versions = g_strsplit(device->driver, "\n", -1);
    g_print("  %u: %s, %s\n", i, device->public.name, class_names[device->class]);
    g_print("     driver %s, %s\n", versions[g_strv_length(versions) - 1], versions[0]);
    if (device->lack)
      g_print("     It lacks %s, so it cannot be used.\n", device->lack);
    has_gpu |= device->class <= CLP_DEVICE_INTEGRATED_GPU;
  }
  g_autofree char *hints = clp_missing_device_hints();
  if (!has_gpu)
    g_print("No GPU is listed. A GPU needs an OpenCL driver, named in /etc/OpenCL/vendors.\n");
  if (*hints)
    g_print("%s\n", g_strchomp(hints));
}

/* Why the first of `ranked` comes before the others. */
static char *reason_for_first(const GPtrArray *ranked, const GPtrArray *all) {
  if (ranked->len == 1)
    return g_strdup(all->len == 1 ? "it is the only device." : "no other device matches.");
  const ClpDeviceInfo *first = ranked->pdata[0], *second = ranked->pdata[1];
  if (first->class != second->class)
    return g_strdup_printf("%s comes before %s.", class_names[first->class],
                           class_names[second->class]);
  return g_strdup_printf(first->speed > second->speed
                             ? "its lanes, clock and driver rate higher than those of device %u."
                             : "it rates the same as device %u, and is listed first.",
                         index_of(all, second));
}

/* Starts a device as an element would, since only that tells whether it can. */
static gboolean show_choice(const char *selector, const GPtrArray *all, GError **error) {
  g_autoptr(GError) passed_over = NULL;
  g_autoptr(ClpContext) context = clp_context_open(selector, &passed_over, error);
  g_autoptr(GPtrArray) ranked = context ? clp_choose_devices(selector, error) : NULL;
  if (!ranked)
    return FALSE;
  g_autofree char *reason =
      passed_over ? g_strdup(passed_over->message) : reason_for_first(ranked, all);
  g_print("\"%s\" takes device %u, because %s\n", selector, index_of(all, context->device), reason);
  return TRUE;
}

gboolean show_devices(GError **error) {
  gboolean has_plugin = show_plugin();
  g_autoptr(GPtrArray) all = clp_list_devices(error);
  if (!all)
    return FALSE;
  list(all);
  if (!show_choice("auto", all, error))
    return FALSE;
  const char *wish = g_getenv("GST_CL_DEVICE");
  if (!clp_is_auto_selector(wish)) {
    g_print("But GST_CL_DEVICE makes \"%s\" the elements' default.\n", wish);
    if (!show_choice(wish, all, error))
      return FALSE;
  }
  return has_plugin || clp_reject(error, "GStreamer does not find the plugin. Put the folder of "
                                         "libgstclfilters.so in GST_PLUGIN_PATH.");
}

static gboolean check_device(guint index, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autofree char *selector = g_strdup_printf("%u", index);
  g_autoptr(ClpContext) context = clp_context_new(selector, &error);
  if (!context)
    g_print("%u: %s\n", index, error->message);
  else if (!clp_self_check(context, &error))
    g_print("%u: %s failed. %s\n", index, name, error->message);
  else
    g_print("%u: %s passed.\n", index, name);
  return !error;
}

gboolean check_devices(const char *selector, GError **error) {
  /* Otherwise a new context would take the check too, unless the cache says that it has passed. */
  g_setenv("CLPRIM_SELF_CHECK", "0", TRUE);
  g_autoptr(GPtrArray) chosen = clp_choose_devices(selector, error);
  g_autoptr(GPtrArray) all = chosen ? clp_list_devices(error) : NULL;
  if (!all)
    return FALSE;
  guint failures = 0;
  for (guint i = 0; i < chosen->len; i++) {
    const ClpDeviceInfo *device = chosen->pdata[i];
    failures += !check_device(index_of(all, device), device->public.name);
  }
  return failures == 0 || clp_reject(error, "%u of %u devices failed.", failures, chosen->len);
}
