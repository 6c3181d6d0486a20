/* SPDX-License-Identifier: MIT */
/* Running sums of an array in one pass over memory, a tile at a time. The host defines RUN, and
 * TILE is GROUP * RUN elements on a GPU. `chain` starts as zeros: two tickets, then the statuses.
 */
#include "lib/fence.cl"
#include "lib/prefix.cl"

#if TUNE_CPU
#define TILE (RUN * RUN)
#else
#define TILE (GROUP * RUN)
#endif

#include "measure/scan_status.cl"

typedef struct {
  __global const Value *in;
  __global Value *out;
  uint count;
  bool inclusive;
} Tile;

INLINE Tile tile_at(Tile all, ulong length, uint tile) {
  ulong first = (ulong)tile * TILE;
  all.in += first;
  all.out += first;
  all.count = (uint)min(length - first, (ulong)TILE);
  return all;
}

#if TUNE_CPU

/* Of a whole tile. This also brings it into the cache. */
INLINE Value sum_of(__global const Value *in) {
  __global const Unaligned8 *vectors = (__global const Unaligned8 *)in;
  Value8 sums[4] = {0};
  for (uint i = 0; i < TILE / 8; i += 4)
    UNROLLED_FOR (j, 4)
      sums[j] += vectors[i + j].values;
  return running_sums((sums[0] + sums[1]) + (sums[2] + sums[3])).s7;
}

INLINE Value write_one_by_one(Tile tile, uint first, uint end, Value before, Value sum) {
  for (uint i = first; i < end; i++) {
    Value next = sum + tile.in[i];
    tile.out[i] = before + (tile.inclusive ? next : sum);
    sum = next;
  }
  return sum;
}

/* `before` is added last, so that small floats are not lost in a large sum one by one. */
INLINE void write_tile(Tile tile, Value before) {
  uint i = values_until_aligned(tile.out, tile.count);
  Value8 carry = write_one_by_one(tile, 0, i, before, 0);
  for (; i + 8 <= tile.count; i += 8) {
    Value8 sums = running_sums(((__global const Unaligned8 *)(tile.in + i))->values);
    Value8 own = tile.inclusive ? sums : (Value8)((Value)0, sums.s012, sums.s3456);
    *(__global Value8 *)(tile.out + i) = before + (carry + own);
    carry += sums.s7;
  }
  write_one_by_one(tile, i, tile.count, before, carry.s0);
}

KERNEL void scan(__global const uchar *in, ulong in_offset, __global uchar *out, ulong out_offset,
                 ulong length, uint inclusive, uint step, uint patience, __global ulong *state) {
  Tile all = {AT(const Value, in, in_offset), AT(Value, out, out_offset), 0, inclusive};
  Chain chain = {state + 1, all.in, patience};
  for (uint index; (ulong)(index = atomic_inc(ticket_for(state, step))) * TILE < length;) {
    Tile tile = tile_at(all, length, index);
    Value sum = tile.count == TILE ? sum_of(tile.in) : 0; /* nobody asks for the last one's */
    Value before = sum_before_tile(chain, index, sum, step);
    if (!is_step(step, ONLY_SUM))
      write_tile(tile, before);
  }
}

#else

#define VECTORS (RUN / 4)

#if HAVE_WARPS

#define SHARED_VALUES GROUP_SUMS

/* A warp has a stretch of its own, so the group meets only once. */
INLINE uint vector_place(uint vector) {
  return (get_local_id(0) / 32 * VECTORS + vector) * 32 + my_lane();
}

/* Turns each vector's sum into the sum of the vectors before it, and gives the total. */
INLINE Value scan_vectors(Value *sums, __local Value *shared) {
  Value warp_sum = 0, total;
  UNROLLED_FOR (vector, VECTORS) {
    Value running = warp_running_sum(sums[vector]);
    sums[vector] = warp_sum + from_earlier_lane(running, 1);
    warp_sum += from_lane(running, 31);
  }
  Value before = sum_before_warp(shared, warp_sum, &total);
  UNROLLED_FOR (vector, VECTORS)
    sums[vector] += before;
  return total;
}

/* NVIDIA starts groups in order, which saves the wait for a ticket. */
INLINE uint take_tile(__global uint *ticket, __local uint *shared) {
  return get_group_id(0);
}

#else

#define SHARED_VALUES (GROUP_SUMS + GROUP * VECTORS)

INLINE uint vector_place(uint vector) {
  return vector * GROUP + get_local_id(0);
}

INLINE Value scan_vectors(Value *sums, __local Value *shared) {
  UNROLLED_FOR (vector, VECTORS)
    shared[vector_place(vector)] = sums[vector];
  Value total = scan_in_local(shared, VECTORS, false, shared + GROUP * VECTORS);
  UNROLLED_FOR (vector, VECTORS)
    sums[vector] = shared[vector_place(vector)];
  return total;
}

/* In the order that groups start, so that those a group waits for are running. */
INLINE uint take_tile(__global uint *ticket, __local uint *shared) {
  if (get_local_id(0) == 0)
    *shared = atomic_inc(ticket);
  group_barrier();
  return *shared;
}

#endif

INLINE Value element_or_zero(Tile tile, uint i) {
  return i < tile.count ? tile.in[i] : 0;
}

INLINE void load_tile(Tile tile, Value4 *values) {
  if (tile.count == TILE && (size_t)tile.in % sizeof(Value4) == 0) {
    UNROLLED_FOR (vector, VECTORS)
      values[vector] = ((__global const Value4 *)tile.in)[vector_place(vector)];
    return;
  }
  UNROLLED_FOR (vector, VECTORS) {
    uint i = 4 * vector_place(vector);
    values[vector] = (Value4)(element_or_zero(tile, i), element_or_zero(tile, i + 1),
                              element_or_zero(tile, i + 2), element_or_zero(tile, i + 3));
  }
}

INLINE void store_tile(Tile tile, const Value4 *values, Value before) {
  if (tile.count == TILE && (size_t)tile.out % sizeof(Value4) == 0) {
    UNROLLED_FOR (vector, VECTORS)
      ((__global Value4 *)tile.out)[vector_place(vector)] = before + values[vector];
    return;
  }
  UNROLLED_FOR (vector, VECTORS) {
    Value4 sums = before + values[vector];
    Value each[4] = {sums.x, sums.y, sums.z, sums.w};
    UNROLLED_FOR (i, 4)
      if (4 * vector_place(vector) + i < tile.count)
        tile.out[4 * vector_place(vector) + i] = each[i];
  }
}

/* Turns the values into running sums within the tile, and gives the total. */
INLINE Value scan_tile(Value4 *values, bool inclusive, __local Value *shared) {
  Value sums[VECTORS];
  UNROLLED_FOR (vector, VECTORS) {
    Value4 v = values[vector];
    v.y += v.x;
    v.z += v.y;
    sums[vector] = v.w += v.z;
    values[vector] = inclusive ? v : (Value4)((Value)0, v.xyz);
  }
  Value total = scan_vectors(sums, shared);
  UNROLLED_FOR (vector, VECTORS)
    values[vector] += sums[vector];
  return total;
}

KERNEL void scan(__global const uchar *in, ulong in_offset, __global uchar *out, ulong out_offset,
                 ulong length, uint inclusive, uint step, uint patience, __global ulong *state) {
  __local Value shared[SHARED_VALUES], before;
  __local uint ticket;
  Tile all = {AT(const Value, in, in_offset), AT(Value, out, out_offset), 0, inclusive};
  Chain chain = {state + 1, all.in, patience};
  uint index = take_tile(ticket_for(state, step), &ticket);
  Tile tile = tile_at(all, length, index);
  Value4 values[VECTORS];
  load_tile(tile, values);
  Value total = scan_tile(values, inclusive, shared);
  if (get_local_id(0) < LOOKERS) {
    Value sum = sum_before_tile(chain, index, total, step);
    if (get_local_id(0) == 0)
      before = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!is_step(step, ONLY_SUM))
    store_tile(tile, values, before);
}

#endif
