// Includes system headers that have C++ parts. An old-style definition, which
// gcc accepts in C23 too, does not stop the translation either.
// BUILD: mkdir system && printf '#include <stdlib.h>\n#ifdef __cplusplus\ntemplate <class T> T halve(T x) { return x / 2; }\n#define FACTOR 5\n#else\n#define FACTOR 7\n#endif\nstatic inline int halve(int x) { return x / 2; }\n' > system/inner.h && printf '#include <inner.h>\nint get_offset(void);\n' > system/outer.h && echo 'int get_offset(void) { return 3; }' > offset.c && $CC $OPT -isystem system $SRC offset.c -o prog
// EXPECT: parallel
#include <omp.h>
#include <outer.h>
#include <stdio.h>

static int square(value)
int value;
{
  return value * value;
}

int main(void) {
  long total = get_offset();
#pragma DOALL
  for (int i = 0; i < 1000; i++)
    total += square(i % FACTOR);
  printf("%ld %g %zu\n", total, (double)halve(5.0), sizeof(omp_lock_t));
}
