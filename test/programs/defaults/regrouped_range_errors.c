// Regrouping may not create or remove an overflow, an infinity or a NaN. Every
// value printed is exact in the sequential order.
#include <complex.h>
#include <stdio.h>

enum { COUNT = 400000 };

static double values[COUNT];

// Zero, but for one term in the first block and two in the last.
static double get_term(int index, double first, double second, double third) {
  return index == 1           ? first
         : index == COUNT - 3 ? second
         : index == COUNT - 2 ? third
                              : 0.0 * (index % 7);
}

int main(void) {
  double created = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    created += get_term(i, -1.5e308, 1.5e308, 1.5e308);
  printf("created %g\n", created);

  double removed = 0;
  long checksum = 0;
  for (int i = 0; i < COUNT; i++)
    values[i] = i;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    values[i] += 1;
    removed += get_term(i, 1.5e308, 1.5e308, -1.5e308);
  }
  for (int i = 0; i < COUNT; i++)
    checksum += values[i];
  printf("removed %g, in place %ld\n", removed, checksum);

  double printed = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    printed += get_term(i, 1.5e308, 1.5e308, -1.5e308);
    if (i % 150000 == 0)
      printf("iteration %d\n", i);
  }
  printf("with output %g\n", printed);

  double cyclic = 0;
#pragma DOALL P=CYC
  for (int i = 0; i < COUNT; i++)
    cyclic += i < 2 ? 1.5e308 : i == 6 || i == 7 ? -1.5e308 : 0.0;
  printf("cyclic %g\n", cyclic);

  double product = 1;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    product *= i == 1 ? 0x1p-200 : i == COUNT - 3 ? 0x1p-900 : i == COUNT - 2 ? 0x1p900 : 1.0;
  printf("underflow %g\n", product);

  double bins[4] = {0};
  double complex total = 0;
#pragma DOALL P=GSS
  for (int i = 0; i < COUNT; i++)
    bins[i % 5 == 4] += get_term(i, 1.5e308, 1.5e308, -1.5e308);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    total += I * get_term(i, 1.5e308, 1.5e308, -1.5e308);
  printf("array %g, complex %g\n", bins[0], cimag(total));

  float narrow = 0;
  long double wide = 1;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    narrow += (float)get_term(i, -3e38, 3e38, 3e38);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    wide *= i / 3 + i % 3;
  printf("float %g, long double %d\n", narrow, wide == 0);
  return 0;
}
