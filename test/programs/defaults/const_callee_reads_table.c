// A function in another object is declared const, but reads a table that the
// program fills. The loop writes a global that the callee does not read.
// BUILD: $CC $OPT -DPART=1 -c $SRC -o a.o && $CC $OPT -DPART=2 -c $SRC -o b.o && $CC a.o b.o -o prog -lm
// EXPECT: parallel
int get_weight(int index) __attribute__((const));
void fill_weights(int factor);

#if PART == 1
#include <stdio.h>

enum { COUNT = 100000 };
int weighted[COUNT];
long total;

int main(void) {
  fill_weights(3);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    weighted[i] = get_weight(i);
    total += weighted[i];
  }
  printf("%ld %d\n", total, weighted[COUNT - 1]);
  return 0;
}
#else
static int weights[256];

int get_weight(int index) { return weights[index % 256]; }
void fill_weights(int factor) {
  for (int i = 0; i < 256; i++)
    weights[i] = factor * i + 1;
}
#endif
