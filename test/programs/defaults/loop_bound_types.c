// Bounds whose type in C++ is not the one in which C compares them, and a bound
// that the loop never reaches.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { RADIUS = 40 };

static double grid[2 * RADIUS][2 * RADIUS];

int main(void) {
  const struct {
    unsigned limit : 12;
  } settings = {1000};
  long total = 0;
#pragma DOALL
  for (int i = -RADIUS; i < RADIUS; i++)
    for (int j = -RADIUS; j < RADIUS; j++)
      grid[i + RADIUS][j + RADIUS] = i * 3 + j * j;
#pragma DOALL
  for (int i = 1 - RADIUS; i < RADIUS; i++)
    for (int j = 1 - RADIUS; j < RADIUS; j++)
      grid[i + RADIUS][j + RADIUS] =
          (grid[i + RADIUS - 1][j + RADIUS] + grid[i + RADIUS][j + RADIUS - 1]) / 2;
#pragma DOALL
  for (int i = -5; i < settings.limit; i++)
    total += i;
  printf("%ld %f\n", total, grid[RADIUS][RADIUS]);
#pragma DOALL
  for (long i = 0; i < LONG_MAX; i++)
    if (i * i % 1009 == 77 * 77 % 1009) {
      printf("%ld\n", i);
      exit(3);
    }
  return 0;
}
