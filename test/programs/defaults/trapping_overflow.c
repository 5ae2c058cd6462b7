// Under -ftrapv no sequential partial sum overflows, but the sum of the second
// half alone would.
// OPT: -O2 -ftrapv
#include <stdio.h>

int main(void) {
  int total = -2000000000;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    total += i < 1000000 ? 0 : 3000;
  printf("%d\n", total);
  return 0;
}
