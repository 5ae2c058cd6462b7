// One late iteration divides by zero. After the loop, fetestexcept reports the
// FE_DIVBYZERO flag that it raised.
// OPT: -O2 -frounding-math -ftrapping-math
// EXPECT: parallel
#include <fenv.h>
#include <stdio.h>

int main(void) {
  feclearexcept(FE_ALL_EXCEPT);
  int positive_count = 0;
#pragma DOALL
  for (int i = 0; i < 4000000; i++)
    positive_count += 1.0 / (i - 3500000) > 0;
  printf("%d\n", positive_count);
  printf("division by zero: %d\n", fetestexcept(FE_DIVBYZERO) != 0);
  return 0;
}
