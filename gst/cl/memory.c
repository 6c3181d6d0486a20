/* SPDX-License-Identifier: MIT */
#include "memory-private.h"

#include <string.h>

#include "common/image/arguments.h"
#include "common/runtime/mapping.h"

GST_DEBUG_CATEGORY_STATIC(memory_debug);
#define GST_CAT_DEFAULT memory_debug

#define ALIGNMENT_MASK 127 /* the least that OpenCL gives a buffer */

G_DECLARE_FINAL_TYPE(GstCLAllocator, gst_cl_allocator, GST_CL, ALLOCATOR, GstAllocator)

struct _GstCLAllocator {
  GstAllocator parent;
  GstCLContext *context;
};

G_DEFINE_TYPE(GstCLAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

typedef enum {
  HOST_STALE,
  HOST_ARRIVING, /* queued work will bring the bytes, unless it fails */
  HOST_CURRENT,
} HostState;

/* A shared memory is a bare GstMemory whose parent is one of these. */
typedef struct {
  GstMemory parent;
  GMutex lock;
  ClpDeferred deferred;     /* has a source until it is rendered */
  GstCLContent content;     /* of an element's output; it outlives renegotiation */
  ClpBuffer *device, *host; /* one buffer, unless frames are copied between the two */
  ClpBufferKind storage;    /* what `device` is to be, where it is ours */
  gboolean device_is_current;
  HostState host_state;
  guint maps, write_maps;
  gboolean exported; /* the application may have queued commands that read `device` */
  gpointer user_data;
  GDestroyNotify notify;
} Memory;

static Memory *root_of(GstMemory *memory) {
  return (Memory *)(memory->parent ? memory->parent : memory);
}

static ClpContext *clprim_of(Memory *self) {
  return ((GstCLAllocator *)self->parent.allocator)->context->clprim;
}

static Memory *memory_new(GstAllocator *allocator, GstMemoryFlags flags, gsize maxsize,
                          gsize offset, gsize size) {
  Memory *self = g_new0(Memory, 1);
  gst_memory_init(&self->parent, flags, allocator, NULL, maxsize, ALIGNMENT_MASK, offset, size);
  g_mutex_init(&self->lock);
  self->storage = CLP_BUFFER_FRAME;
  return self;
}

static void follow_exported_reads(Memory *self) {
  g_autoptr(GError) error = NULL;
  if (!self->exported)
    return;
  self->exported = FALSE;
  if (!clp_context_after_command(clprim_of(self), &error))
    clp_context_fail(clprim_of(self), error);
  clp_buffer_end(self->device, CLP_ACCESS_READ);
}

static void drop_device_buffer(Memory *self) {
  follow_exported_reads(self);
  g_clear_pointer(&self->device, clp_buffer_unref);
  self->device_is_current = FALSE;
}

static gboolean have_device_buffer(Memory *self, guint64 shape, GError **error) {
  if (!self->device)
    self->device =
        clp_buffer_new(clprim_of(self), self->storage, self->parent.maxsize, shape, error);
  return self->device != NULL;
}

static gboolean have_host_buffer(Memory *self, GError **error) {
  ClpContext *context = clprim_of(self);
  if (self->host)
    return TRUE;
  gboolean copy_free = context->shares_memory || context->maps_memory;
  if (copy_free && !have_device_buffer(self, 0, error))
    return FALSE;
  self->host = copy_free && self->device->kind == CLP_BUFFER_FRAME
                   ? clp_buffer_ref(self->device)
                   : clp_buffer_new(context, CLP_BUFFER_PINNED, self->parent.maxsize, 0, error);
  return self->host != NULL;
}

static gboolean begin_write(Memory *self, ClpFrame *frame, GError **error) {
  const GstCLContent *content = &self->content;
  guint64 shape =
      (guint64)content->format << 32 | content->frame.width << 16 | content->frame.height;
  if (!have_device_buffer(self, shape, error))
    return FALSE;
  *frame = gst_cl_content_in(content, self->device->mem, 0);
  return clp_buffer_begin(self->device, CLP_ACCESS_WRITE, error);
}

static void end_write(Memory *self) {
  clp_buffer_end(self->device, CLP_ACCESS_WRITE);
  self->device_is_current = TRUE;
}

static gboolean render(Memory *self, const ClpPass *pass, GError **error) {
  ClpFrame frame;
  if (!self->deferred.source)
    return TRUE;
  if (!clp_context_is_sound(clprim_of(self), error) || !begin_write(self, &frame, error) ||
      !clp_deferred_render(pass, &self->deferred, &frame, error))
    return FALSE;
  end_write(self);
  clp_deferred_clear(&self->deferred);
  return TRUE;
}

static gboolean send_to_host(Memory *self, ClpAccess access, GError **error) {
  if (!render(self, CLP_PASS(clprim_of(self)), error) || !have_host_buffer(self, error))
    return FALSE;
  if (clp_buffer_is_mappable(self->host) && self->maps == 0 &&
      !clp_buffer_map(self->host, access, error))
    return FALSE;
  if (self->host_state != HOST_STALE)
    return TRUE;
  if (self->device_is_current && self->host != self->device &&
      !clp_buffer_transfer(self->host, self->device, self->parent.maxsize, error))
    return FALSE;
  self->host_state = HOST_ARRIVING;
  return TRUE;
}

static gboolean copy_to_device(Memory *self, GError **error) {
  drop_device_buffer(self);
  return have_device_buffer(self, 0, error) &&
         clp_buffer_transfer(self->device, self->host, self->parent.maxsize, error);
}

/* Kernels may not read a buffer that is mapped for writing, so one that must stay so is copied. */
static gboolean hand_to_device(Memory *self, GError **error) {
  gboolean is_in_the_way = clp_buffer_is_mapped_for(self->host, CLP_ACCESS_WRITE);
  if (is_in_the_way && self->maps > 0)
    return copy_to_device(self, error);
  drop_device_buffer(self);
  self->device = clp_buffer_ref(self->host);
  return !is_in_the_way || clp_buffer_unmap(self->host, error);
}

static gboolean send_to_device(Memory *self, GError **error) {
  if (!render(self, CLP_PASS(clprim_of(self)), error))
    return FALSE;
  /* A decoder pushes frames that it keeps mapped for writing, so their upload never lasts. */
  if (self->device_is_current && self->write_maps == 0)
    return TRUE;
  if (!have_host_buffer(self, error))
    return FALSE;
  self->device_is_current = clp_buffer_is_mappable(self->host)
                                ? hand_to_device(self, error)
                                : self->host == self->device || copy_to_device(self, error);
  return self->device_is_current;
}

/* Only a device that shares memory sees what the host writes. */
static void note_host_write(Memory *self) {
  if (self->host != self->device || clp_buffer_is_mappable(self->host))
    drop_device_buffer(self);
}

/* Ends a locked operation. Commands may have been queued without their events, and a map has no
 * other way to report, so any failure sticks to the context. */
static gboolean unlock_after(Memory *self, gboolean ok, GError *failure, GError **error) {
  if (!ok) {
    g_assert(failure);
    GST_WARNING("memory %p: %s", self, failure->message);
    clp_context_fail(clprim_of(self), failure);
    g_propagate_error(error, failure);
  }
  g_mutex_unlock(&self->lock);
  return ok;
}

static gboolean ready_for_host(Memory *self, gboolean writes, GError **error) {
  ClpAccess access = writes ? CLP_ACCESS_WRITE : CLP_ACCESS_READ;
  if (writes)
    follow_exported_reads(self);
  if (!send_to_host(self, access, error) || !clp_buffer_wait(self->host, access, error) ||
      (self->host_state == HOST_ARRIVING && self->device_is_current &&
       !clp_context_is_sound(clprim_of(self), error)))
    return FALSE;
  self->host_state = HOST_CURRENT;
  if (writes)
    note_host_write(self);
  self->maps++;
  self->write_maps += writes;
  return TRUE;
}

/* GStreamer keeps readers and writers apart, but not if they use two memories that share bytes. */
static gboolean is_held_for_reading(const Memory *self) {
  return self->maps > 0 && clp_buffer_is_mappable(self->host) &&
         clp_buffer_is_mapped_for(self->host, CLP_ACCESS_READ);
}

static gpointer map(GstMemory *memory, GstMapInfo *info, G_GNUC_UNUSED gsize maxsize) {
  Memory *self = root_of(memory);
  GError *failure = NULL;
  gboolean writes = (info->flags & GST_MAP_WRITE) != 0;
  g_mutex_lock(&self->lock);
  if (writes && is_held_for_reading(self)) {
    GST_WARNING("memory %p cannot be written while a part of it is mapped for reading", self);
    g_mutex_unlock(&self->lock);
    return NULL;
  }
  gboolean ok = ready_for_host(self, writes, &failure);
  gpointer data = ok ? self->host->host : NULL;
  unlock_after(self, ok, failure, NULL);
  return data;
}

static void unmap(GstMemory *memory, GstMapInfo *info) {
  Memory *self = root_of(memory);
  g_mutex_lock(&self->lock);
  self->maps--;
  if (info->flags & GST_MAP_WRITE) {
    self->write_maps--;
    note_host_write(self);
  }
  g_mutex_unlock(&self->lock);
}

static GstMemory *share(GstMemory *memory, gssize offset, gssize size) {
  GstMemory *root = &root_of(memory)->parent, *part = g_new0(GstMemory, 1);
  gst_memory_init(part, GST_MINI_OBJECT_FLAGS(root) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
                  memory->allocator, root, memory->maxsize, memory->align, memory->offset + offset,
                  size < 0 ? memory->size - offset : (gsize)size);
  return part;
}

static GstMemory *copy(GstMemory *memory, gssize offset, gssize size) {
  gsize length = size < 0 ? memory->size - MIN(memory->size, (gsize)offset) : (gsize)size;
  g_autoptr(GstMemory) result = gst_allocator_alloc(memory->allocator, length, NULL);
  GstMapInfo from, to;
  if (!gst_memory_map(memory, &from, GST_MAP_READ))
    return NULL;
  gboolean mapped = gst_memory_map(result, &to, GST_MAP_WRITE);
  if (mapped) {
    memcpy(to.data, from.data + offset, length);
    gst_memory_unmap(result, &to);
  }
  gst_memory_unmap(memory, &from);
  return mapped ? g_steal_pointer(&result) : NULL;
}

static gboolean is_span(GstMemory *first, GstMemory *second, gsize *offset) {
  if (offset)
    *offset = first->offset - first->parent->offset;
  return first->offset + first->size == second->offset;
}

static GstMemory *alloc(GstAllocator *allocator, gsize size, GstAllocationParams *params) {
  gsize maxsize = params->prefix + size + params->padding;
  if (params->align > ALIGNMENT_MASK || size == 0)
    return gst_allocator_alloc(NULL, size, params);

  /* Taking the storage now lets a caller see that there is none. */
  Memory *self = memory_new(allocator, params->flags, maxsize, params->prefix, size);
  GError *failure = NULL;
  g_mutex_lock(&self->lock);
  gboolean ok = send_to_host(self, CLP_ACCESS_WRITE, &failure) &&
                clp_buffer_wait(self->host, CLP_ACCESS_WRITE, &failure);
  if (!unlock_after(self, ok, failure, NULL)) {
    /* Ordinary memory lets the frame reach an element, which reports the cause. */
    gst_memory_unref(&self->parent);
    return gst_allocator_alloc(NULL, size, params);
  }
  self->host_state = HOST_CURRENT;
  memset(self->host->host, 0, params->prefix);
  memset(self->host->host + params->prefix + size, 0, params->padding);
  return &self->parent;
}

static void free_memory(G_GNUC_UNUSED GstAllocator *allocator, GstMemory *memory) {
  if (!memory->parent) {
    Memory *self = (Memory *)memory;
    clp_deferred_clear(&self->deferred);
    drop_device_buffer(self);
    clp_buffer_unref(self->host);
    if (self->notify)
      self->notify(self->user_data);
    g_mutex_clear(&self->lock);
  }
  g_free(memory);
}

static void finalize(GObject *object) {
  gst_object_unref(GST_CL_ALLOCATOR(object)->context);
  G_OBJECT_CLASS(gst_cl_allocator_parent_class)->finalize(object);
}

static void gst_cl_allocator_class_init(GstCLAllocatorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_ALLOCATOR_CLASS(klass)->alloc = alloc;
  GST_ALLOCATOR_CLASS(klass)->free = free_memory;
  GST_DEBUG_CATEGORY_INIT(memory_debug, "clmemory", 0, "OpenCL memory");
}

static void gst_cl_allocator_init(GstCLAllocator *self) {
  GstAllocator *allocator = GST_ALLOCATOR(self);
  allocator->mem_type = GST_CL_MEMORY_TYPE;
  allocator->mem_map_full = map;
  allocator->mem_unmap_full = unmap;
  allocator->mem_share = share;
  allocator->mem_copy = copy;
  allocator->mem_is_span = is_span;
}

GstAllocator *gst_cl_allocator_new(GstCLContext *context) {
  GstCLAllocator *self = gst_object_ref_sink(g_object_new(gst_cl_allocator_get_type(), NULL));
  self->context = gst_object_ref(context);
  return GST_ALLOCATOR(self);
}

GstMemory *gst_cl_memory_new_output(GstAllocator *allocator, const GstCLContent *content,
                                    ClpBufferKind storage) {
  Memory *self = memory_new(allocator, 0, content->size, 0, content->size);
  self->content = *content;
  self->storage = storage;
  return &self->parent;
}

gboolean gst_cl_memory_is_an_output(GstMemory *memory) {
  return root_of(memory)->content.size > 0;
}

void gst_cl_memory_set_deferred(GstMemory *memory, ClpDeferred *deferred) {
  root_of(memory)->deferred = *deferred;
  *deferred = (ClpDeferred){0};
}

gboolean gst_cl_memory_begin_write(GstMemory *memory, ClpFrame *frame, GError **error) {
  return begin_write(root_of(memory), frame, error);
}

void gst_cl_memory_end_write(GstMemory *memory) {
  end_write(root_of(memory));
}

gboolean gst_cl_memory_start(GstMemory *memory, const ClpPass *pass, gboolean to_host,
                             GError **error) {
  Memory *self = root_of(memory);
  GError *failure = NULL;
  g_mutex_lock(&self->lock);
  gboolean ok =
      render(self, pass, &failure) && (!to_host || send_to_host(self, CLP_ACCESS_READ, &failure));
  return unlock_after(self, ok, failure, error);
}

gboolean gst_cl_memory_get_deferred(GstMemory *memory, const GstCLContent *content,
                                    ClpDeferred *deferred) {
  Memory *self = root_of(memory);
  g_mutex_lock(&self->lock);
  gboolean found =
      self->deferred.source && memory->offset == 0 && gst_cl_content_equal(&self->content, content);
  if (found)
    *deferred = clp_deferred_copy(&self->deferred);
  g_mutex_unlock(&self->lock);
  return found;
}

static ClpBuffer *read_on_device(Memory *self, gboolean exporting, GError **error) {
  GError *failure = NULL;
  g_mutex_lock(&self->lock);
  gboolean ok =
      send_to_device(self, &failure) && clp_buffer_begin(self->device, CLP_ACCESS_READ, &failure);
  ClpBuffer *buffer = ok ? clp_buffer_ref(self->device) : NULL;
  self->exported |= ok && exporting;
  unlock_after(self, ok, failure, error);
  return buffer;
}

ClpBuffer *gst_cl_memory_read_on_device(GstMemory *memory, GError **error) {
  return read_on_device(root_of(memory), FALSE, error);
}

gboolean gst_cl_memory_was_copied_to_device(GstMemory *memory) {
  Memory *self = root_of(memory);
  g_mutex_lock(&self->lock);
  /* The application's own buffer is no copy, even once it has been downloaded. */
  gboolean copied = self->host && self->device && self->host != self->device &&
                    self->device->kind != CLP_BUFFER_BORROWED;
  g_mutex_unlock(&self->lock);
  return copied;
}

void gst_cl_memory_leave_device(GstMemory *memory) {
  Memory *self = root_of(memory);
  g_mutex_lock(&self->lock);
  if (self->host_state == HOST_CURRENT && self->host != self->device)
    drop_device_buffer(self);
  g_mutex_unlock(&self->lock);
}

gboolean gst_is_cl_memory(GstMemory *memory) {
  return memory && memory->allocator && GST_CL_IS_ALLOCATOR(memory->allocator);
}

GstMemory *gst_cl_memory_new_wrapped(GstCLContext *context, cl_mem mem, gsize size, cl_event ready,
                                     gpointer user_data, GDestroyNotify notify, GError **error) {
  g_return_val_if_fail(GST_CL_IS_CONTEXT(context), NULL);
  if ((size == 0 && !clp_reject(error, "size is 0. Pass the frame's size in bytes.")) ||
      !clp_validate_mem(context->clprim, "mem", mem, 0, size, CLP_ACCESS_READ, error))
    return NULL;
  ClpBuffer *buffer = clp_buffer_borrow_mem(context->clprim, mem, size, ready, error);
  if (!buffer)
    return NULL;
  g_autoptr(GstAllocator) allocator = gst_cl_allocator_new(context);
  Memory *self = memory_new(allocator, 0, size, 0, size);
  self->device = buffer;
  self->device_is_current = TRUE;
  self->user_data = user_data;
  self->notify = notify;
  return &self->parent;
}

GstCLContext *gst_cl_memory_get_context(GstMemory *memory) {
  g_return_val_if_fail(gst_is_cl_memory(memory), NULL);
  return GST_CL_ALLOCATOR(memory->allocator)->context;
}

static ClpBuffer *export_buffer(GstMemory *memory, GError **error) {
  if (gst_is_cl_memory(memory))
    return read_on_device(root_of(memory), TRUE, error);
  clp_reject(error, "memory is not OpenCL memory. Ask for video/x-raw(memory:CLMemory) caps.");
  return NULL;
}

cl_mem gst_cl_memory_get_cl_mem(GstMemory *memory, gsize *offset, cl_event *ready, GError **error) {
  g_return_val_if_fail(offset, NULL);
  g_autoptr(ClpBuffer) buffer = export_buffer(memory, error);
  if (!buffer || !clp_context_is_sound(buffer->context, error))
    return NULL;
  if (ready) {
    g_autoptr(ClpEvent) mark = clp_context_mark(buffer->context, error);
    if (!mark || !clp_check(clRetainEvent(mark->cl), "clRetainEvent", error))
      return NULL;
    *ready = mark->cl;
  }
  *offset = memory->offset;
  return buffer->mem;
}

gboolean gst_cl_memory_keep_until(GstMemory *memory, cl_event event, GError **error) {
  g_autoptr(ClpBuffer) buffer = export_buffer(memory, error);
  return buffer && (event || clp_reject(error, "event is NULL. Pass the last command's event.")) &&
         clp_buffer_add_foreign_use(buffer, event, error);
}
