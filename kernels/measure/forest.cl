/* SPDX-License-Identifier: MIT */
/* Union-find over the runs of a mask. A node links to a lower node of its object, or to itself if
 * it is the root. So an object's root ends up as its first run, in whatever order the joins come.
 *
 * Nobody waits, and no fence is needed: only a root ever gains a parent, by compare-and-swap, and
 * any value that a link has ever held is still an ancestor.
 *
 * The forest is the whole mask's, or with IN_TILE one tile's in the group's shared memory. */
#include "lib/words.cl"
#include "measure/mask.cl"

#if IN_TILE
#define LINKS SHARED
#define peek_link shared_peek
#define shorten_link shared_min
#define swap_link_if shared_swap_if
#else
#define LINKS __global
#define peek_link(at) PEEK(__global, at)
#define shorten_link atomic_min
#define swap_link_if atomic_cmpxchg
#endif

typedef struct {
  LINKS uint *links;
  uint words;
} Forest;

INLINE LINKS uint *link_of(Forest forest, uint node) {
  return &forest.links[slot_of(node, forest.words)];
}

INLINE uint parent_of(Forest forest, uint node) {
  return node == KEPT ? KEPT : peek_link(link_of(forest, node));
}

/* It shortens the path as it goes. */
INLINE uint find_root(Forest forest, uint node) {
  uint parent = parent_of(forest, node);
  while (parent != node) {
    uint grandparent = parent_of(forest, parent);
    if (grandparent == parent)
      return parent;
    shorten_link(link_of(forest, node), grandparent);
    node = parent;
    parent = grandparent;
  }
  return node;
}

INLINE void join(Forest forest, uint a, uint b) {
  for (;;) {
    a = find_root(forest, a);
    b = find_root(forest, b);
    uint lower = min(a, b), higher = max(a, b);
    if (lower == higher)
      return;
    b = swap_link_if(link_of(forest, higher), higher, lower);
    if (b == higher)
      return;
    a = lower;
  }
}

/* A word and those before it that it can touch. One that is not to be looked at is 0. */
typedef struct {
  uint here, left, up_left, up, up_right;
} Around;

/* The pixels of a word that must be joined to a neighbour, by where that lies. A pixel is left out
 * if other joins already connect the two. */
typedef struct {
  uint left, up_left, up, up_right;
} Contacts;

INLINE Contacts contacts_of(Around words, bool diagonal) {
  uint left = word_at(words.left, words.here, 31), up_left = word_at(words.up_left, words.up, 31);
  uint up_right = word_at(words.up, words.up_right, 1);
  uint uncovered = diagonal ? words.here & ~words.up : 0;
  Contacts contacts = {words.here & left & 1, uncovered & up_left & ~left,
                       words.here & words.up & ~(left & up_left),
                       uncovered & up_right & ~(words.here >> 1)};
  return contacts;
}

/* `word` is the number of `words.here`, in rows of `columns`. */
INLINE void join_contacts(Forest forest, uint word, uint columns, Around words, Contacts contacts) {
  const uint last_bit = 1u << 31;
  uint up = word - columns;
  /* One loop for all four, so that a GPU's work-items do their joins side by side. */
  while (contacts.left | contacts.up_left | contacts.up | contacts.up_right) {
    uint bit, other;
    if (contacts.up) {
      contacts.up ^= bit = lowest_bit(contacts.up);
      other = node_at(up, words.up, bit);
    } else if (contacts.left) {
      contacts.left ^= bit = 1;
      other = node_at(word - 1, words.left, last_bit);
    } else if (contacts.up_left) {
      contacts.up_left ^= bit = lowest_bit(contacts.up_left);
      other = bit == 1 ? node_at(up - 1, words.up_left, last_bit) : node_at(up, words.up, bit >> 1);
    } else {
      contacts.up_right ^= bit = lowest_bit(contacts.up_right);
      other = bit == last_bit ? first_node(up + 1) : node_at(up, words.up, bit << 1);
    }
    join(forest, node_at(word, words.here, bit), other);
  }
}
