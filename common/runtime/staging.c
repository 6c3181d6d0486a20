/* SPDX-License-Identifier: MIT */
#include "common/runtime/staging.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "common/runtime/storage.h"

#define STRIP_BYTES (256 << 10)
#define FEWEST_STRIPS 6
#define MOST_HELPERS 7

/* Shared by the caller and its helpers. One that starts late finds no strip, and touches no more.
 */
typedef struct {
  const guint8 *from;
  guint8 *pinned;
  size_t size;
  gint strips, next; /* `next` is atomic */
  gint *copied;      /* atomic, for each strip */
} Upload;

static void clear_upload(gpointer upload) {
  g_free(((Upload *)upload)->copied);
}

static void upload_unref(Upload *upload) {
  g_atomic_rc_box_release_full(upload, clear_upload);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_unref)

static size_t start_of(const Upload *upload, gint strip) {
  return MIN((size_t)strip * STRIP_BYTES, upload->size);
}

/* A GPU can take four times as long to read bytes that are still in other cores' caches. `to` is
 * aligned, as pinned memory and strips are. */
static void copy_past_the_caches(guint8 *to, const guint8 *from, size_t size) {
  size_t done = 0;
#ifdef __SSE2__
  for (; done + sizeof(__m128i) <= size; done += sizeof(__m128i))
    _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
  _mm_sfence();
#endif
  memcpy(to + done, from + done, size - done);
}

/* FALSE if every strip has been taken. */
static gboolean copy_a_strip(Upload *upload) {
  gint strip = g_atomic_int_get(&upload->next) < upload->strips ? g_atomic_int_add(&upload->next, 1)
                                                                : upload->strips;
  if (strip >= upload->strips)
    return FALSE;
  size_t start = start_of(upload, strip);
  copy_past_the_caches(upload->pinned + start, upload->from + start,
                       start_of(upload, strip + 1) - start);
  g_atomic_int_set(&upload->copied[strip], TRUE);
  return TRUE;
}

static void help(gpointer data, G_GNUC_UNUSED gpointer nothing) {
  g_autoptr(Upload) upload = data;
  while (copy_a_strip(upload))
    continue;
}

/* One pool serves the process. Its threads sleep between frames. */
static gpointer make_pool(G_GNUC_UNUSED gpointer nothing) {
  guint helpers = CLAMP(g_get_num_processors() / 2, 1, MOST_HELPERS);
  return g_thread_pool_new(help, NULL, (gint)helpers, TRUE, NULL);
}

static void call_helpers(Upload *upload) {
  static GOnce once = G_ONCE_INIT;
  GThreadPool *pool = g_once(&once, make_pool, NULL);
  for (gint i = 0; i < MIN(g_thread_pool_get_max_threads(pool), upload->strips - 1); i++)
    g_thread_pool_push(pool, g_atomic_rc_box_acquire(upload), NULL);
}

/* Sends strips as they are ready, and copies one whenever none is. Even after a failure it returns
 * only when all are copied, since the caller then frees their memory. */
static cl_int send_strips(Upload *upload, cl_command_queue queue, cl_mem to, cl_event *last) {
  cl_int status = CL_SUCCESS;
  for (gint sent = 0, ready = 0; sent < upload->strips; sent = ready) {
    while (ready < upload->strips && g_atomic_int_get(&upload->copied[ready]))
      ready++;
    size_t start = start_of(upload, sent);
    if (ready == sent && !copy_a_strip(upload))
      g_thread_yield();
    if (ready > sent && status == CL_SUCCESS)
      status = clEnqueueWriteBuffer(queue, to, CL_FALSE, start, start_of(upload, ready) - start,
                                    upload->pinned + start, 0, NULL,
                                    ready == upload->strips ? last : NULL);
    if (ready > sent && ready < upload->strips && status == CL_SUCCESS)
      status = clFlush(queue);
  }
  return status;
}

gboolean clp_staging_pays(const ClpContext *context, size_t size) {
  return !context->maps_memory && size >= FEWEST_STRIPS * STRIP_BYTES;
}

gboolean clp_buffer_upload_staged(ClpBuffer *to, const void *from, size_t size, GError **error) {
  ClpContext *context = to->context;
  cl_command_queue queue = clp_context_queue(context, CLP_QUEUE_UPLOAD, error);
  g_autoptr(ClpBuffer) pinned =
      queue ? clp_buffer_new(context, CLP_BUFFER_PINNED, size, 0, error) : NULL;
  if (!pinned || !clp_buffer_wait(pinned, CLP_ACCESS_WRITE, error) ||
      !clp_queue_after(context, queue,
                       clp_buffer_add_obstacles(NULL, to, CLP_ACCESS_WRITE, CLP_QUEUE_UPLOAD),
                       error))
    return FALSE;

  gint strips = (gint)((size + STRIP_BYTES - 1) / STRIP_BYTES);
  g_autoptr(Upload) upload = g_atomic_rc_box_new(Upload);
  *upload = (Upload){from, pinned->host, size, strips, 0, g_new0(gint, strips)};
  call_helpers(upload);
  cl_event event = NULL;
  if (!clp_check(send_strips(upload, queue, to->mem, &event), "clEnqueueWriteBuffer", error)) {
    clFinish(queue); /* earlier strips have no event, and still read the pinned memory */
    return FALSE;
  }
  return clp_buffer_record_transfer(to, pinned, event, error);
}
