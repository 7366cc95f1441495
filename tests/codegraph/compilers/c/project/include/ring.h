#ifndef RING_H
#define RING_H

#define API

struct ring {
  int items[8];
  int (*compare)(int first, int second);
};

typedef struct ring ring_t;

API int ring_size(const ring_t *ring);
API void ring_push(struct ring *ring, int item);

static inline int ring_is_empty(const ring_t *ring) { return ring_size(ring) == 0; }

#endif
