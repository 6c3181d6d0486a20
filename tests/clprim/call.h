/* SPDX-License-Identifier: MIT */
/* Every primitive behind one signature, and a count of what it asks of OpenCL. */
#pragma once

#include "rig.h"
#include "test-shim.h"

#define CALL_SIDE 16
#define CALL_BUFFER_SIZE 4096

/* Good arguments for any primitive. Images and arrays of the same name share their buffer. */
typedef struct {
  ClpContext *context;
  ClpImage src, dst;
  ClpArray src_array, dst_array; /* the second is also the counts and the results */
  cl_mem scratch;
  ClpTable *table;
  ClpCube *cube;
  Mirror *in, *out, *work;
} Call;

typedef enum {
  READS_IMAGE = 1 << 0,
  WRITES_IMAGE = 1 << 1,
  READS_ARRAY = 1 << 2,
  TAKES_SCRATCH = 1 << 3,
  WORKS_IN_PLACE = 1 << 4,
  GRAY_ONLY = 1 << 5,
} Trait;

typedef struct {
  const char *name, *output; /* the second names an argument */
  gboolean (*run)(const Call *call, GError **error);
  guint traits;
  ClpFormat format;
  size_t output_length; /* elements that it wants `dst_array` to have */
} Primitive;

#define N_PRIMITIVES 10
extern const Primitive primitives[N_PRIMITIVES];

Call call_new(ClpContext *context, const Primitive *primitive);
void call_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

/* That have been queued so far and can change a buffer. */
guint count_commands(void);
