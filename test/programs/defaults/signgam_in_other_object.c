// Only another object file reads signgam, which the last iteration sets.
// BUILD: $CC $OPT -DPART=1 -c $SRC -o a.o && $CC $OPT -DPART=2 -c $SRC -o b.o && $CC a.o b.o -o prog -lm
#include <math.h>
#include <stdio.h>

int get_sign(void);

#if PART == 1
int main(void) {
  int large_count = 0;
#pragma DOALL
  for (int i = 0; i < 200000; i++)
    large_count += lgamma(199998.5 - i) > 100.0;
  printf("%d, sign %d\n", large_count, get_sign());
  return 0;
}
#else
int get_sign(void) { return signgam; }
#endif
