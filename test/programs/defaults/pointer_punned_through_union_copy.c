// Tagged union values that hold pointers are copied through their integer member.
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

union value { const int *pointer; uint64_t bits; };
static union value sources[COUNT], copies[COUNT];
int main(void) {
  int *numbers = malloc(COUNT * sizeof *numbers);
  for (int i = 0; i < COUNT; i++) { numbers[i] = i + 1; sources[i].pointer = &numbers[i]; }
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    total += count_steps(*sources[i].pointer);
    copies[i].bits = sources[i].bits;
  }
  int correct_count = 0;
  for (int i = 0; i < COUNT; i++) correct_count += copies[i].pointer == &numbers[i];
  printf("%ld %d\n", total, correct_count);
  free(numbers);
  return 0;
}
