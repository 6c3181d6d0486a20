/* SPDX-License-Identifier: MIT */
/* Part of develop.cl: the directional method. It first finds the *difference*, green less red or
 * blue, at each red or blue sample, and then spreads that to the other pixels. */

/* How much of one colour's curvature the other is taken to share. All of it is right only in gray.
 * This is the gain of Malvar, He and Cutler. */
#define SHARED_CURVATURE 0.625f
/* A step in green of this size halves a neighbour's weight. */
#define GREEN_STEP 0.0625f

/* Its weight is the inverse of its doubt. */
typedef struct {
  Reals value, doubt;
} Guess;

/* Makes `guess` the weighted mean of both. */
INLINE void merge(Guess *guess, const Guess *other) {
  Reals share = guess->doubt / (guess->doubt + other->doubt);
  guess->value = multiply_add(other->value - guess->value, share, guess->value);
  guess->doubt = other->doubt * share;
}

/* The difference that a row or column alone gives, after Hamilton and Adams. On a green sample it
 * has the opposite sign. */
INLINE Reals difference_along(const Window *window, int dx, int dy, int step_x, int step_y) {
  return multiply_add(pair_around(window, dx, dy, 2 * step_x, 2 * step_y), -SHARED_CURVATURE / 4,
                      multiply_add(value_at(window, dx, dy), SHARED_CURVATURE / 2 - 1,
                                   pair_around(window, dx, dy, step_x, step_y) * 0.5f));
}

/* How much that changes from one neighbour on the line to the other. */
INLINE Reals change_along(const Window *window, int dx, int dy, int step_x, int step_y) {
  return fabs(difference_along(window, dx + step_x, dy + step_y, step_x, step_y) -
              difference_along(window, dx - step_x, dy - step_y, step_x, step_y));
}

/* The difference on one side of a red or blue sample. */
INLINE void look_towards(const Window *window, int dx, int dy, int step_x, int step_y,
                         Guess *guess) {
  Reals change = change_along(window, dx, dy, step_x, step_y);
  Reals sum = difference_along(window, dx, dy, step_x, step_y);
  UNROLLED_FOR (i, 3) {
    const int distance = i + 1, x = dx + distance * step_x, y = dy + distance * step_y;
    change += change_along(window, x, y, step_x, step_y);
    if (distance % 2)
      change += change_along(window, x - step_y, y - step_x, step_x, step_y) +
                change_along(window, x + step_y, y + step_x, step_x, step_y);
    if (distance < 3)
      sum = multiply_add(difference_along(window, x, y, step_x, step_y),
                         distance % 2 ? -1.0f : 1.0f, sum);
  }
  guess->value = sum * (1.0f / 3);
  guess->doubt = multiply_add(change, change, 1e-8f);
}

INLINE void look_both_ways(const Window *window, int dx, int dy, int step_x, int step_y,
                           Guess *guess) {
  Guess opposite;
  look_towards(window, dx, dy, step_x, step_y, guess);
  look_towards(window, dx, dy, -step_x, -step_y, &opposite);
  merge(guess, &opposite);
}

/* The smoothest of the four sides counts most. */
INLINE Reals find_difference(const Window *window, int dx, int dy) {
  Guess across, down;
  look_both_ways(window, dx, dy, 1, 0, &across);
  look_both_ways(window, dx, dy, 0, 1, &down);
  merge(&across, &down);
  return across.value;
}

/* A neighbour with another green probably lies beyond an edge. */
INLINE void ask_neighbour(const Window *window, int dx, int dy, Reals green, Guess *guess) {
  guess->value = difference_at(window, dx, dy);
  guess->doubt = fabs(value_at(window, dx, dy) + guess->value - green) + GREEN_STEP;
}

INLINE void ask_pair(const Window *window, int dx, int dy, int step_x, int step_y, Reals green,
                     Guess *guess) {
  Guess opposite;
  ask_neighbour(window, dx + step_x, dy + step_y, green, guess);
  ask_neighbour(window, dx - step_x, dy - step_y, green, &opposite);
  merge(guess, &opposite);
}

INLINE void estimate(const Window *window, int dx, int dy, Estimate *found) {
  Reals own = value_at(window, dx, dy);
  Guess first, second;
  if (IS_GREEN(PLACE_OF(dx, dy))) {
    ask_pair(window, dx, dy, 1, 0, own, &first);
    ask_pair(window, dx, dy, 0, 1, own, &second);
    found->green = own;
    found->across = own - first.value;
    found->down = own - second.value;
    return;
  }
  found->green = own + difference_at(window, dx, dy);
  ask_pair(window, dx, dy, 1, 1, found->green, &first);
  ask_pair(window, dx, dy, 1, -1, found->green, &second);
  merge(&first, &second);
  found->across = own;
  found->down = found->green - first.value;
}
