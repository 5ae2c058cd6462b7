// The result depends on floor, and its last digits on the order of the sum.
#include <math.h>
#include <stdio.h>

int main(void) {
  double Sum = 0;
#pragma DOALL
  for (int Index = 1; Index <= 999; Index++)
    Sum += floor(Index * 0.7) / (Index + 3.0);
  printf("%.17g\n", Sum);
  return 0;
}
