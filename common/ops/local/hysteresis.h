/* SPDX-License-Identifier: MIT */
/* Canny's last step in the GPU tuning. Thread safety: any thread. */
#pragma once

#include "common/image/pixels.h"

/* `cells` is what kernels/local/canny_gpu.cl wrote. Ridges that lead to a strong one get the white
 * of the gray frame `out`, and the rest its black. */
gboolean clp_hysteresis_of_cells(const ClpPass *pass, const ClpPlane *cells, const ClpFrame *out,
                                 GError **error);
