/* SPDX-License-Identifier: MIT */
/* What converter.c shares with the public calls. */
#pragma once

#include "common/ops/geometry/converter.h"
#include "common/ops/geometry/numbers.h"

struct ClpConverter {
  ClpStep step;
  ClpContext *context;
  ClpFrame in, out; /* as planned; their planes mean nothing */
  ClpRect from;
  ClpConversionNumbers numbers;
  ClpTurn only_turn; /* if turn.h can do the work */
  ClpBuffer *plan;   /* NULL if the kernel reads none */

  /* For checking the arguments of the public calls. */
  ClpRect roi;
  size_t tensor_size; /* 0 for a frame */
};
