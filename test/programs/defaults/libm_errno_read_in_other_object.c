// One iteration passes log a negative argument, which sets errno to EDOM.
// Only functions in another object file clear and read errno.
// BUILD: $CC $OPT -DPART=1 -c $SRC -o a.o && $CC $OPT -DPART=2 -c $SRC -o b.o && $CC a.o b.o -o prog -lm
// EXPECT: parallel
void clear_error(void);
int has_domain_error(void);

#if PART == 1
#include <math.h>
#include <stdio.h>

int main(void) {
  clear_error();
  int positive_count = 0;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    positive_count += log(i == 1900000 ? -1.0 * i : i + 2.0) > 0;
  int has_error = has_domain_error();
  printf("%d, domain error %d\n", positive_count, has_error);
  return 0;
}
#else
#include <errno.h>

void clear_error(void) { errno = 0; }
int has_domain_error(void) { return errno == EDOM; }
#endif
