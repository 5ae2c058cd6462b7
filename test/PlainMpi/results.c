// Every kind of scalar result has the value that the sequential loop gives it.
// RUN: %check-plain --ranks 3,4 %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { N = 41 };

static void searches(const double *v, int n) {
  double least = 1e9, most = -1e9, wiped = 50, peak = NAN, zero = -1;
  int first = -1, last = -1, best = 0, found = -7, never = 9;
#pragma DOALL P=CYC(2)
  for (int i = 0; i < n; i++) {
    if (v[i] < least) {
      least = v[i];
      first = i;
    }
    if (v[i] >= most) {
      most = v[i];
      last = i;
    }
    if (v[i] > v[best])
      best = i;
    if (v[i] == 3)
      found = i;
    if (v[i] > 100)
      never = i;
    if (i > 30)
      peak = fmax(peak, v[i]);
    double signed_zero = i == 2 ? -0.0 : i > 2 ? 0.0 : -1;
    if (signed_zero > zero)
      zero = signed_zero;
  }
#pragma DOALL P=CYC
  for (int i = 0; i < n; i++) {
    double value = i == 15 ? NAN : v[i] - i;
    wiped = MAX(wiped, value);
  }
  printf("%g %d %g %d %d %d %d %g %g %g\n", least, first, most, last, best, found,
         never, peak, zero, wiped);
}

int main(void) {
  double *v = malloc(N * sizeof *v);
  for (int i = 0; i < N; i++)
    v[i] = (i * 5 + 2) % 7;
  searches(v, N);
  searches(v, 2);
  searches(v, 0);

  unsigned char narrow = 200;
  unsigned long high = 1;
  int mask = -1, any = 0, all = 5, untouched = 5, parity = 3, low = 99;
  int bins[7] = {1, 2, 3};
  double row[4];
  _Bool seen = 0;
#pragma DOALL
  for (int i = N - 1; i >= 0; i--) {
    narrow += 37 * i;
    high = MAX(high, (unsigned long)i << 58);
    mask &= ~(1 << i % 9);
    any = any || v[i] > 5;
    all = all && v[i] >= 0;
    if (i > N)
      untouched = untouched && v[i] > 1;
    parity ^= i * i;
    seen |= i == 3;
    if (i + 4 < low)
      low = i + 4;
    bins[(int)v[i]] += i;
    for (int j = 0; j < 4; j++)
      row[j] = v[i] + j;
    v[i] = row[1] * row[3];
  }
  printf("%d %lu %d %d %d %d %d %d %d\n", narrow, high, mask, any, all, untouched,
         parity, seen, low);
  for (int j = 0; j < 7; j++)
    printf("%d %g %g\n", bins[j], row[j % 4], v[6 * j]);
  return 0;
}
