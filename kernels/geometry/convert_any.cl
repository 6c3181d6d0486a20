/* SPDX-License-Identifier: MIT */
/* Part of convert.cl: any format to any, on any device, in floats. */

/* U and V of a block's sites, and of the sites on either side of each. */
typedef struct {
  Reals own[3], left[3], right[3];
} Chroma;

INLINE uint read_level(const Job *job, uint c, int x, int row) {
  uint level = load_level(job->in, IN_FORM, c, x, row);
  return TABLES_BEFORE && job->tables->before[c] ? job->tables->before[c][level] : level;
}

INLINE void read_with_neighbours(const Job *job, int x, int row, Chroma *chroma) {
  int site = x / 2, last = (job->in->width - 1) / 2;
  Levels levels;
  read_chroma(job->in, IN_FORM, job->tables, x, row, &levels);
  UNROLLED_FOR (i, 2) {
    uint c = 1 + i;
    Uints own = levels.c[c], left = own, right = own;
    if (UP_SITING == SITING_CENTRE)
      left = previous_lanes(read_level(job, c, max(site - 1, 0), row), own);
    if (UP_SITING != SITING_NEAREST) {
      right = next_lanes(own, read_level(job, c, min(site + WIDTH, last), row));
      if (RARELY(site + WIDTH > last))
        right = site + LANE_NUMBERS < last ? right : own;
    }
    chroma->own[c] = to_reals(own);
    chroma->left[c] = to_reals(left);
    chroma->right[c] = to_reals(right);
  }
}

INLINE Reals toward(Reals near, Reals far, float share) {
  return multiply_add(far - near, share, near);
}

/* The chroma on row `which` of those that `covering`, the chroma at `row`, covers. */
INLINE void chroma_on_row(const Job *job, int x, int row, uint which, const Chroma *covering,
                          Chroma *chroma) {
  Chroma far;
  float share = far_chroma_share(job, which);
  bool mixes = UP_SITING != SITING_NEAREST;
  if (mixes)
    read_with_neighbours(job, x, far_chroma_row(job->in, row, which), &far);
  UNROLLED_FOR (i, 2) {
    uint c = 1 + i;
    chroma->own[c] = mixes ? toward(covering->own[c], far.own[c], share) : covering->own[c];
    chroma->left[c] = mixes ? toward(covering->left[c], far.left[c], share) : covering->own[c];
    chroma->right[c] = mixes ? toward(covering->right[c], far.right[c], share) : covering->own[c];
  }
}

INLINE Reals chroma_on_column(const Chroma *chroma, uint c, uint column) {
  if (UP_SITING == SITING_CENTRE)
    return toward(chroma->own[c], column ? chroma->right[c] : chroma->left[c], 0.25f);
  return UP_SITING == SITING_LEFT && column ? toward(chroma->own[c], chroma->right[c], 0.5f)
                                            : chroma->own[c];
}

/* Component `c`, which every pixel has, at the sites of `rows` rows of a block. */
INLINE Reals gather_to_sites(const Job *job, uint c, int x, const int *y, uint rows,
                             Levels (*pixels)[COLUMNS]) {
  if (DOWN_SITING == SITING_NEAREST)
    return to_reals(pixels[0][0].c[c]);
  Uints even = 0, odd = 0;
  uint before = 0;
  UNROLLED_FOR (row, rows) {
    even += pixels[row][0].c[c];
    odd += pixels[row][COLUMNS - 1].c[c];
    before += DOWN_SITING == SITING_LEFT ? read_level(job, c, max(x - 1, 0), y[row]) : 0;
  }
  if (DOWN_SITING == SITING_CENTRE)
    return to_reals(even + odd) * (0.5f / rows);
  return to_reals(previous_lanes(before, odd) + 2 * even + odd) * (0.25f / rows);
}

/* What the output's chroma for `rows` rows of a block is made from. */
INLINE void find_sites(const Job *job, int x, const int *y, uint rows, Levels (*pixels)[COLUMNS],
                       const Chroma *upper, const Chroma *lower, Values *sites) {
  UNROLLED_FOR (c, 3) {
    if (is_needed(SITES, c) && is_per_pixel(IN_FORM, c))
      sites->c[c] = gather_to_sites(job, c, x, y, rows, pixels);
    else if (is_needed(SITES, c))
      sites->c[c] = upper == lower || DOWN_SITING == SITING_NEAREST
                        ? upper->own[c]
                        : toward(upper->own[c], lower->own[c], 0.5f);
  }
}

INLINE void finish_together(const Job *job, int x, int row, const int *y, Values *waiting,
                            const Values *sites) {
  relight(job, ROWS * COLUMNS + (ROWS_OF(OUT_FORM) == 2), waiting);
  if (ROWS_OF(OUT_FORM) == 2) {
    Levels chroma;
    round_chroma(job, x, row, &waiting[ROWS * COLUMNS], &chroma);
    write_chroma(job->out, OUT_FORM, job->tables, x, row, &chroma);
  }
  UNROLLED_FOR (turn, ROWS) {
    uint which = ROWS - 1 - turn;
    write_changed(job, COLUMNS, x, y[which], &waiting[which * COLUMNS], &sites[which]);
  }
}

INLINE void convert_block(const Job *job, int x, int row) {
  int y[ROWS];
  Levels pixels[ROWS][COLUMNS];
  Chroma covering, chroma[ROWS];
  if (ROWS_OF(IN_FORM) == 2)
    read_with_neighbours(job, x, row, &covering);
  UNROLLED_FOR (which, ROWS) {
    y[which] = ROWS == 2 ? row_under(job->in, row, which) : row;
    read_block(job->in, IN_FORM, job->tables, COLUMNS, x, y[which], pixels[which]);
    if (ROWS_OF(IN_FORM) == 2)
      chroma_on_row(job, x, row, which, &covering, &chroma[which]);
    else if (IS_SUBSAMPLED(IN_FORM))
      read_with_neighbours(job, x, y[which], &chroma[which]);
  }

  /* The vectors that wait for relighting: the pixels of each row, and then 4:2:0 chroma. */
  const bool together = MOST_AT_ONCE > 2;
  Values waiting[ROWS * COLUMNS + 1], sites[ROWS];
  if (ROWS_OF(OUT_FORM) == 2) {
    bool stays = ROWS_OF(IN_FORM) == 2;
    find_sites(job, x, y, ROWS, pixels, stays ? &covering : chroma,
               stays ? &covering : &chroma[ROWS - 1], sites);
    if (together)
      apply_matrix(job, SITES, sites, &waiting[ROWS * COLUMNS]);
    else
      finish_chroma(job, x, row, sites);
  }
  /* The upper row comes last, since at an odd height it stands in for the lower one too. */
  UNROLLED_FOR (turn, ROWS) {
    uint which = ROWS - 1 - turn;
    Values values[COLUMNS];
    UNROLLED_FOR (column, COLUMNS)
      UNROLLED_FOR (c, 4)
        if (is_needed(PIXELS, c))
          values[column].c[c] = is_per_pixel(IN_FORM, c)
                                    ? to_reals(pixels[which][column].c[c])
                                    : chroma_on_column(&chroma[which], c % 3, column);
    if (ROWS_OF(OUT_FORM) == 1)
      find_sites(job, x, &y[which], 1, &pixels[which], &chroma[which], &chroma[which],
                 &sites[which]);
    UNROLLED_FOR (column, together ? COLUMNS : 0)
      apply_matrix(job, PIXELS, &values[column], &waiting[which * COLUMNS + column]);
    if (!together)
      finish_block(job, COLUMNS, x, y[which], values, &sites[which]);
  }
  if (together)
    finish_together(job, x, row, y, waiting, sites);
}

KERNEL void convert(JOB_PARAMS) {
  OPEN_JOB;
  FOR_EACH_BLOCK (x, row, COLUMNS, in.width,
                  ROWS_OF(IN_FORM) == 2 ? in.chroma_rows : out.chroma_rows)
    convert_block(&job, x, row);
}
