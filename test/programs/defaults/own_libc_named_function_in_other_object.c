// The program supplies its own portable ffs, which reads a table that main fills, in another object.
// OPT: -O2 -fno-builtin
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

#include <strings.h>
void fill_bit_table(void);
#if PART == 1
int main(void) {
  fill_bit_table();
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) total += ffs(count_steps(i + 1));
  printf("%ld\n", total);
  return 0;
}
#else
static unsigned char lowest_bit[256];
void fill_bit_table(void) { for (int i = 1; i < 256; i++) lowest_bit[i] = i & 1 ? 1 : lowest_bit[i / 2] + 1; }
int ffs(int value) {
  for (int shift = 0; shift < 32; shift += 8) {
    unsigned byte = (unsigned)value >> shift & 255;
    if (byte) return shift + lowest_bit[byte];
  }
  return 0;
}
#endif
