#include "ring.h"

static int check(int item) { return item > 0; }

#ifdef _WIN32
static int page_size(void) { return 65536; }
#else
static int page_size(void) { return 4096; }
#endif

int ring_size(const ring_t *ring) { return ring->items[0] % page_size(); }

void ring_push(struct ring *ring, int item) {
  if (check(item) && ring->compare(item, 0)) {
    ring->items[ring_size(ring)] = item;
  }
}
