/* SPDX-License-Identifier: MIT */
/* Part of scan.cl: how a tile learns the sum of all before it, by Merrill and Garland's decoupled
 * look-back. Every tile posts its own sum at once, and later the sum up to its end.
 *
 * OpenCL does not promise that another group ever runs. So a group that has asked `patience` times
 * adds up the silent tile itself. */

/* What a launch does, as in common/ops/measure/scan.c. In place, a tile must not be overwritten
 * while another group adds it up. Without a device fence that takes two launches. */
#define APART 0
#define IN_PLACE 1
#define ONLY_SUM 2
#define ONLY_WRITE 3

INLINE bool is_step(uint step, uint of_two) {
  return !HAVE_DEVICE_FENCE && step == of_two;
}

INLINE __global uint *ticket_for(__global ulong *state, uint step) {
  return (__global uint *)state + is_step(step, ONLY_WRITE);
}

#define SILENT 0
#define OWN_SUM 1
#define SUM_SO_FAR 2

typedef struct {
  uint kind;
  Value sum;
} Status;

typedef struct {
  __global ulong *statuses; /* all SILENT at the launch */
  __global const Value *in;
  uint patience;
} Chain;

#if HAVE_WARPS

INLINE void post(Chain chain, uint tile, uint kind, Value sum) {
  ((volatile __global ulong *)chain.statuses)[tile] = upsample(kind, as_uint(sum));
}

INLINE Status peek(Chain chain, uint tile) {
  ulong word = ((volatile __global ulong *)chain.statuses)[tile];
  Status status = {(uint)(word >> 32), as_value((uint)word)};
  return status;
}

#else

/* Atomics have 32 bits, so each half of the sum carries the kind, and counts only if they agree. */
INLINE void post(Chain chain, uint tile, uint kind, Value sum) {
  __global uint *halves = (__global uint *)&chain.statuses[tile];
  atomic_xchg(&halves[0], kind << 16 | (as_uint(sum) & 0xffff));
  atomic_xchg(&halves[1], kind << 16 | as_uint(sum) >> 16);
}

INLINE Status peek(Chain chain, uint tile) {
  __global uint *halves = (__global uint *)&chain.statuses[tile];
  uint low = atomic_add(&halves[0], 0), high = atomic_add(&halves[1], 0);
  Status status = {low >> 16 == high >> 16 ? low >> 16 : SILENT,
                   as_value(high << 16 | (low & 0xffff))};
  return status;
}

#endif

/* In runs, so that floats lose little. */
INLINE Value add_up_tile(volatile __global const Value *in) {
  Value total = 0;
  for (uint first = 0; first < TILE; first += RUN) {
    Value sum = 0;
    for (uint i = 0; i < RUN; i++)
      sum += in[first + i];
    total += sum;
  }
  return total;
}

INLINE Status status_of(Chain chain, uint tile) {
  for (uint attempt = 0; attempt < chain.patience; attempt++) {
    Status status = peek(chain, tile);
    if (status.kind != SILENT)
      return status;
  }
  Status mine = {OWN_SUM, add_up_tile(chain.in + (size_t)tile * TILE)};
  /* In place, a tile is overwritten only after its SUM_SO_FAR. If that is still missing, then what
   * was just read was the input. */
  device_fence();
  Status theirs = peek(chain, tile);
  return theirs.kind == SILENT ? mine : theirs;
}

#if HAVE_WARPS

#define LOOKERS 32

/* The tiles just before this one started at the same time. Asking at once mostly finds them silent,
 * and an H200 is 15% faster for waiting a little first. */
#define HEAD_START_CYCLES 3200

INLINE uint cycles(void) {
  uint now;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(now));
  return now;
}

INLINE Value look_back(Chain chain, uint tile) {
  for (uint start = cycles(); tile > 0 && cycles() - start < HEAD_START_CYCLES;)
    continue;
  Value before = 0;
  for (uint end = tile, found = 0; !found; end -= 32) {
    Status status = {SUM_SO_FAR, 0};
    if (my_lane() < end)
      status = status_of(chain, end - 1 - my_lane());
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 2; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(found)
                 : "r"(status.kind));
    uint nearest = min(popcount(~found & (found - 1)), 31u);
    before += from_lane(warp_running_sum(status.sum), nearest);
  }
  return before;
}

#else

#define LOOKERS 1

INLINE Value look_back(Chain chain, uint tile) {
  Value before = 0;
  for (uint kind = OWN_SUM; tile > 0 && kind != SUM_SO_FAR; tile--) {
    Status status = status_of(chain, tile - 1);
    before += status.sum;
    kind = status.kind;
  }
  return before;
}

#endif

/* For the first LOOKERS work-items. Afterwards the tile may be overwritten. */
INLINE Value sum_before_tile(Chain chain, uint tile, Value own_sum, uint step) {
  if (is_step(step, ONLY_WRITE))
    return tile > 0 ? peek(chain, tile - 1).sum : 0;
  if (get_local_id(0) == 0)
    post(chain, tile, OWN_SUM, own_sum);
  Value before = look_back(chain, tile);
  if (get_local_id(0) == 0)
    post(chain, tile, SUM_SO_FAR, before + own_sum);
  if (step == IN_PLACE)
    device_fence();
  return before;
}
