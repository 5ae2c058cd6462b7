// __STDC_VERSION__ and bool's macros are used as values and stringified, outside any #if.
// OPT: -O2 -std=c99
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

#include <stdbool.h>
#define STRINGIFY_TEXT(x) #x
#define STRINGIFY(x) STRINGIFY_TEXT(x)
int main(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) total += count_steps(i + 1) * sizeof(true) + __STDC_VERSION__ % 100;
  printf("%ld %s %s %s\n", total, STRINGIFY(__STDC_VERSION__), STRINGIFY(true), STRINGIFY(bool));
  return 0;
}
