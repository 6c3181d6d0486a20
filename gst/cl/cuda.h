/* SPDX-License-Identifier: MIT */
#pragma once

#include "importer.h"

/* For the frames of NVIDIA's decoders, encoders and filters. */
extern const GstCLImporter gst_cl_cuda_importer;
