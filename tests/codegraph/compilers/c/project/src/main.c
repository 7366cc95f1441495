#include <ring.h>
#include <stdio.h>

static int check(int item) { return item < 0; }

static int compare(int first, int second) { return check(first - second); }

int main(void) {
  ring_t ring = {.compare = compare};
  ring_push(&ring, 1);
  {
    int (*ring_size)(int, int) = compare;
    printf("%d", ring_size(1, 2));
  }
  return ring_is_empty(&ring);
}
