// A nest that is vectorized across its outer loop takes square roots, of which
// one has a negative argument in the second call only. The program reads errno.
// OPT: -O3
// EXPECT: parallel
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { COUNT = 1024 };

static double positions[COUNT], sums[COUNT];

static void sum_roots(double offset) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    double sum = 0;
    for (int j = 0; j < COUNT; j++)
      if (j != i)
        sum += sqrt(offset - positions[i] - positions[j]);
    sums[i] = sum;
  }
}

int main(void) {
  for (int i = 0; i < COUNT; i++)
    positions[i] = i;
  // With the first offset, only the skipped pair i == j is negative.
  for (int offset = 2 * COUNT - 3; offset >= 2 * COUNT - 4; offset--) {
    errno = 0;
    sum_roots(offset);
    const int error = errno;
    printf("%d %.6f %f\n", error == EDOM, sums[5], sums[COUNT - 1]);
  }
  return 0;
}
