/* SPDX-License-Identifier: MIT */
/* A module of library calls is calls.c, which runs them, and one file that lists them. */
#pragma once

#include "device.h"

typedef struct {
  const Job *job;
  ClpContext *context;
  cl_mem src, dst;
  double number; /* what follows a comma in the recipe's name */
  void *state;   /* from the recipe's prepare() */
} Operands;

typedef struct {
  const char *name;
  bool (*call)(const Operands *on);
  void *(*prepare)(const Job *job); /* optional: what can be made ahead, or NULL on failure */
  GDestroyNotify free;
  bool (*wait)(const Operands *on);               /* optional: for work on another queue */
  bool (*read)(const Operands *on, uint8_t *out); /* optional: for a result other than `dst` */
} Recipe;

/* It ends with one that has no name. */
extern const Recipe bench_recipes[];
