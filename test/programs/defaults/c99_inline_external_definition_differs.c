// A C99 inline definition has an equivalent table-driven external definition in another object.
// OPT: -O0
// BUILD: $CC $OPT -DPART=1 -c $SRC -o a.o && $CC $OPT -DPART=2 -c $SRC -o b.o && $CC a.o b.o -o prog -lm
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

#if PART == 1
inline int square_value(int value) { return value * value; }
int main(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) total += square_value(count_steps(i + 1));
  printf("%ld\n", total);
  return 0;
}
#else
static int squares[400];
void __attribute__((constructor)) fill_squares(void) { for (int i = 0; i < 400; i++) squares[i] = i * i; }
int square_value(int value) { return squares[value]; }
#endif
