/* SPDX-License-Identifier: MIT */
/* What `clfilters` can do. Each prints its findings, and gives an error if all is not well.
 * Thread safety: the main thread. */
#pragma once

#include <glib.h>

#define PLUGIN_NAME "clfilters"
#define CACHE_CURE "Set XDG_CACHE_HOME to a folder that can be written."

/* Where GStreamer finds the plugin, the devices, and which of them the elements take. */
gboolean show_devices(GError **error);

/* Runs the self-check on each device that `selector` allows, even if it has passed before. */
gboolean check_devices(const char *selector, GError **error);

/* Plays a launch line until each of our elements in it has passed a frame on. */
gboolean warm_cache(const char *const *words, GError **error);
