// A loop whose reassociated sum or product would overflow is rolled back, and a
// step or subscript that C never evaluates does not trap.
// RUN: %check-plain --may-run-alone --ranks 3 %s
#include <stdio.h>

enum { COUNT = 30 };

static int counts[COUNT];
static double bins[2];

static long sum_samples(int length, int sample_count) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < length; i += length / sample_count)
    total += i % 7;
  return total;
}

static void copy_quotients(int divisor) {
  static int copies[COUNT];
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    if (divisor != 0)
      copies[i] = counts[i / divisor];
  printf("%d\n", copies[COUNT - 1]);
}

int main(void) {
  double sum = 0, product = 1;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    counts[i] += i + 1;
    sum += i == 0 ? -1.5e308 : i >= COUNT - 2 ? 1.5e308 : 0;
  }
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    product *= i * 1e100;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    bins[i % 2] += i < 2 ? -1.5e308 : i >= COUNT - 4 ? 1.5e308 : 0;
  printf("%g %g %g %d\n", sum, product, bins[1], counts[1]);
  long total = sum_samples(40, 20);
  long empty_total = sum_samples(0, 0);
  printf("%ld %ld\n", total, empty_total);
  copy_quotients(2);
  copy_quotients(0);
  return 0;
}
