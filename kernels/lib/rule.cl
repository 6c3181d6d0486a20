/* SPDX-License-Identifier: MIT */
/* A ClpRule: see common/fusion/table.h. */
#ifndef RULE_CL
#define RULE_CL

#include "lib/base.cl"

#define KEEP (-1)
#define AT_THRESHOLD (-2)

typedef struct {
  int lower, upper;
  int below, middle, above;
} Rule;

INLINE int rule_outcome(Rule rule, int level) {
  return level <= rule.lower ? rule.below : level <= rule.upper ? rule.middle : rule.above;
}

/* The output level, where the output's depth may differ and `rule.lower` may be any T. */
INLINE uint apply_rule(Rule rule, int level, uint in_max, uint out_max) {
  int outcome = rule_outcome(rule, level);
  uint passed = outcome == KEEP ? level : clamp(rule.lower, 0, (int)in_max);
  return outcome >= 0 ? outcome : rescale(passed, in_max, out_max);
}

#endif
