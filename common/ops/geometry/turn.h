/* SPDX-License-Identifier: MIT */
/* A quarter turn or a transposition that changes nothing else, by moving bytes. Thread safety: any
 * thread. */
#pragma once

#include "common/ops/geometry/conversion.h"

/* Whether clp_turn_planes() gives what `conversion` asks for. */
gboolean clp_conversion_only_transposes(const ClpFrame *in, const ClpFrame *out,
                                        const ClpConversion *conversion);

/* `in` is the part that is shown. */
gboolean clp_turn_planes(const ClpPass *pass, const ClpFrame *in, ClpTurn turn, const ClpFrame *out,
                         GError **error);
