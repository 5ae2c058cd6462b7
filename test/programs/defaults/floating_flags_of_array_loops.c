// Loops that return no result still raise their exception flags, and only
// those, and use the caller's rounding mode.
// OPT: -O2 -frounding-math
// EXPECT: parallel
#include <fenv.h>
#include <stdio.h>

enum { COUNT = 400000 };

static double inputs[COUNT], outputs[COUNT];

static void divide_inputs(double numerator) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    outputs[i] = numerator / inputs[i];
}

static void print_flags(void) {
  int flags = fetestexcept(FE_ALL_EXCEPT);
  printf("inexact %d, division by zero %d, invalid %d\n", !!(flags & FE_INEXACT),
         !!(flags & FE_DIVBYZERO), !!(flags & FE_INVALID));
  feclearexcept(FE_ALL_EXCEPT);
}

int main(void) {
  for (int i = 0; i < COUNT; i++)
    inputs[i] = i == COUNT - 1 ? 0 : 4;
  feclearexcept(FE_ALL_EXCEPT);
  divide_inputs(1);
  divide_inputs(0);
  print_flags();
  inputs[COUNT - 1] = 2;
  divide_inputs(1);
  print_flags();
  inputs[COUNT - 1] = 3;
  fesetround(FE_UPWARD);
  divide_inputs(1);
  fesetround(FE_TONEAREST);
  print_flags();
  printf("%a\n", outputs[COUNT - 1]);
  return 0;
}
