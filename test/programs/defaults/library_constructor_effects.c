// A shared library's constructor prints and appends to a file once, and the
// table that it fills is there for the library's loop.
// BUILD: $CC $OPT -DLIBRARY -fPIC -shared $SRC -o libtable.so && $CC $OPT $SRC -o prog -L. -ltable -Wl,-rpath,$PWD
#include <stdio.h>

long sum_weights(void);

#ifdef LIBRARY
static int weights[7];

__attribute__((constructor)) static void initialize(void) {
  FILE *log = fopen("log.txt", "a");
  fputs("loaded\n", log);
  fclose(log);
  puts("flushed");
  fflush(stdout);
  puts("buffered");
  for (int i = 0; i < 7; i++)
    weights[i] = i * i;
}

long sum_weights(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    total += weights[i % 7];
  return total;
}
#else
int main(void) { printf("%ld\n", sum_weights()); }
#endif
