// Recurses 30,000 deep without optimization, and runs a loop at the deepest
// level. The directive must not enlarge each frame until the stack overflows.
// OPT: -O0
// EXPECT: parallel
#include <stdio.h>

static long descend_levels(int depth) {
  if (depth > 0)
    return descend_levels(depth - 1) + 1;
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    total += i % 7;
  return total;
}

int main(void) {
  printf("%ld\n", descend_levels(30000));
  return 0;
}
