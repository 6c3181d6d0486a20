/* SPDX-License-Identifier: MIT */
#include "quirks.h"

#include <stdlib.h>
#include <string.h>

#define LATENESS_MICROSECONDS 20000
#define ALIGNMENT 128
#define NOT_YET_ARRIVED 0xee

typedef struct {
  size_t offset, size;
  gboolean is_written;
} Mapping;

static GMutex lock;
static GHashTable *mappings; /* by the copy's address */

static void CL_CALLBACK free_bytes(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int status,
                                   void *bytes) {
  free(bytes);
}

static void *new_bytes(size_t size) {
  return aligned_alloc(ALIGNMENT, (size / ALIGNMENT + 1) * ALIGNMENT);
}

static void free_after(cl_event command, void *bytes, cl_event *event) {
  REAL(clSetEventCallback)(command, CL_COMPLETE, free_bytes, bytes);
  if (event)
    *event = command;
  else
    REAL(clReleaseEvent)(command);
}

void *quirk_map_a_copy(cl_command_queue queue, cl_mem mem, cl_map_flags flags, size_t offset,
                       size_t size, cl_event *event, cl_int *status) {
  void *copy = memset(new_bytes(size), NOT_YET_ARRIVED, size);
  *status = REAL(clEnqueueReadBuffer)(queue, mem, CL_FALSE, offset, size, copy, 0, NULL, event);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!mappings)
    mappings = g_hash_table_new(NULL, NULL);
  g_hash_table_insert(mappings, copy,
                      g_memdup2(&(Mapping){offset, size, flags != CL_MAP_READ}, sizeof(Mapping)));
  return copy;
}

gboolean quirk_is_a_mapped_copy(const void *host) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  return mappings && g_hash_table_contains(mappings, host);
}

cl_int quirk_unmap_the_copy(cl_command_queue queue, cl_mem mem, void *host, cl_event *event) {
  g_mutex_lock(&lock);
  g_autofree Mapping *mapping = g_hash_table_lookup(mappings, host);
  g_hash_table_remove(mappings, host);
  g_mutex_unlock(&lock);
  cl_event command;
  cl_int status = mapping->is_written
                      ? REAL(clEnqueueWriteBuffer)(queue, mem, CL_FALSE, mapping->offset,
                                                   mapping->size, host, 0, NULL, &command)
                      : REAL(clEnqueueMarkerWithWaitList)(queue, 0, NULL, &command);
  if (status == CL_SUCCESS)
    free_after(command, host, event);
  return status;
}

static gpointer open_gate_later(gpointer gate) {
  g_usleep(LATENESS_MICROSECONDS);
  REAL(clSetUserEventStatus)(gate, CL_COMPLETE);
  REAL(clReleaseEvent)(gate);
  return NULL;
}

cl_int quirk_write_late(cl_command_queue queue, cl_mem mem, size_t offset, size_t size,
                        const void *from, cl_event *event) {
  cl_context context;
  REAL(clGetMemObjectInfo)(mem, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
  cl_event gate = REAL(clCreateUserEvent)(context, NULL), command;
  void *taken = memcpy(new_bytes(size), from, size);
  cl_int status =
      REAL(clEnqueueWriteBuffer)(queue, mem, CL_FALSE, offset, size, taken, 1, &gate, &command);
  if (status == CL_SUCCESS)
    free_after(command, taken, event);
  g_thread_unref(g_thread_new("late write", open_gate_later, gate));
  return status;
}

char *quirk_misread(cl_context context, const char *source) {
  const TestMistake *mistake = ledger_mistake();
  GString *text = g_string_new(source);
  cl_device_id device = NULL;
  REAL(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
  if (mistake && mistake->device == device)
    g_string_replace(text, mistake->written, mistake->understood, 0);
  return g_string_free(text, FALSE);
}
