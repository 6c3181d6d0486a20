/* SPDX-License-Identifier: MIT */
/* Tells TSan of the synchronization in GLib and GStreamer, which are not built with it and use
 * futexes and atomics directly. In a TSan build these stand in front of the libraries' own. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/gst.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);

/* The library's own function. */
#define REAL(name)                                                                                 \
  ({                                                                                               \
    static void *found;                                                                            \
    void *function = __atomic_load_n(&found, __ATOMIC_RELAXED);                                    \
    if (!function)                                                                                 \
      __atomic_store_n(&found, function = dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED);              \
    (__typeof__(&(name)))function;                                                                 \
  })

void g_mutex_lock(GMutex *mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex) {
  gboolean locked = REAL(g_mutex_trylock)(mutex);
  if (locked)
    __tsan_acquire(mutex);
  return locked;
}

void g_mutex_unlock(GMutex *mutex) {
  __tsan_release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time) {
  __tsan_release(mutex);
  gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

gboolean(g_once_init_enter)(volatile void *location) {
  gboolean first = REAL(g_once_init_enter)(location);
  __tsan_acquire((void *)location);
  return first;
}

void(g_once_init_leave)(volatile void *location, gsize result) {
  __tsan_release((void *)location);
  REAL(g_once_init_leave)(location, result);
}

gboolean(g_atomic_ref_count_dec)(gatomicrefcount *arc) {
  __tsan_release(arc);
  gboolean last = REAL(g_atomic_ref_count_dec)(arc);
  if (last)
    __tsan_acquire(arc);
  return last;
}

static _Thread_local GDestroyNotify box_clear;

static void acquire_and_clear(gpointer box) {
  __tsan_acquire(box);
  if (box_clear)
    box_clear(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func) {
  __tsan_release(mem_block);
  box_clear = clear_func;
  REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

/* These free inside the call, so each one must act as if it were the last. */
void g_object_unref(gpointer object) {
  __tsan_release(object);
  __tsan_acquire(object);
  REAL(g_object_unref)(object);
}

void gst_mini_object_unref(GstMiniObject *mini_object) {
  __tsan_release(mini_object);
  __tsan_acquire(mini_object);
  REAL(gst_mini_object_unref)(mini_object);
}
