// C evaluates no chunk size, nor the step of an empty loop.
#include <stdio.h>

struct options {
  int step;
};

static long sum_in_chunks(int count, int part_count) {
  long total = 0;
#pragma DOALL P=CYC(count / part_count)
  for (int i = 0; i < count; i++)
    total += i % 7;
  return total;
}

static long sum_with_step(int count, const struct options *options) {
  long total = 0;
#pragma DOALL P=CSS(options->step)
  for (int i = count; i > 0; i -= options->step)
    total += i % 7;
  return total;
}

int main(void) {
  volatile int zero = 0;
  struct options options = {3}, *volatile missing = NULL;
  printf("%ld %ld\n", sum_in_chunks(100000, 8), sum_in_chunks(100000, zero));
  printf("%ld %ld\n", sum_with_step(100000, &options), sum_with_step(zero, missing));
  return 0;
}
