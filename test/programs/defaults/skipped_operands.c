// Reductions whose operands would trap, hang or set errno if they were
// evaluated in the iterations where C skips them.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 400000 };

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

int main(void) {
  int found = 0, all = 1, is_long = 0, is_positive = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    found = found || 100 / (COUNT - 1 - i) == 0;
  int *terminated = calloc(8, sizeof *terminated);
  terminated[0] = terminated[1] = 1;
#pragma DOALL
  for (long i = 0; i < COUNT; i++)
    all = all && terminated[i * (i > 7 ? 100000 : 1)] != 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    is_long = is_long || count_steps(i < 100 ? i + 1 : 0) > 100;
  errno = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    is_positive = is_positive || sqrt(10.0 - i) > 0;
  printf("%d %d %d %d %d\n", found, all, is_long, is_positive, errno);

  int minimum = COUNT, quotient = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    if (i < minimum) {
      minimum = i;
      quotient = 1000 / (i < 10);
    }
  printf("%d %d\n", minimum, quotient);
  free(terminated);
  return 0;
}
