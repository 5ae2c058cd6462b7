// -Wl,--wrap=malloc counts the allocations that iterations make.
// BUILD: $CC $OPT -fno-builtin $SRC -o prog -lm -Wl,--wrap=malloc
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 60000 };

static inline int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

static long allocation_count;
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) { allocation_count++; return __real_malloc(size); }
int main(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int *cell = malloc(sizeof *cell);
    *cell = count_steps(i + 1);
    total += *cell;
    free(cell);
  }
  printf("%ld %ld\n", total, allocation_count);
  return 0;
}
