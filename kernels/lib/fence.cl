/* SPDX-License-Identifier: MIT */
/* Orders a work-item's global accesses as other groups see them.
 *
 * OpenCL C 1.2 has no such fence: mem_fence() and barrier() reach only as far as the group. The
 * host sets HAVE_DEVICE_FENCE for the compilers below, which have their own. With any other, groups
 * must not depend on the order of each other's accesses, and the host launches twice instead. */
#ifndef FENCE_CL
#define FENCE_CL

#include "lib/base.cl"

INLINE void device_fence(void) {
#if !HAVE_DEVICE_FENCE
#elif defined(__NV_CL_C_VERSION)
  asm volatile("membar.gl;" ::: "memory");
#elif defined(__AMDGCN__)
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

#endif
