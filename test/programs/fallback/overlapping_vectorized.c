/* Iterations may only run side by side if the arrays really are apart. */
#include <stdio.h>

double pool[9000];

static void multiply(int n, int stride, const double *a, const double *b, double *c) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++)
        s += a[i * n + k] * b[k * n + j];
      c[i * stride + j] = c[i * stride + j] / 2 + s / 50;
    }
}

int main(void) {
  static const int cases[][4] = {{40, 0, 2000, 4000}, {40, 0, 2000, 0},
                                 {40, 0, 2000, 2003}, {13, 0, 2000, 4000}};
  for (int t = 0; t < 4; t++) {
    double check = 0;
    for (int i = 0; i < 9000; i++)
      pool[i] = i % 23 / 23.0;
    multiply(40, cases[t][0], pool + cases[t][1], pool + cases[t][2], pool + cases[t][3]);
    for (int i = 0; i < 9000; i++)
      check += i % 7 * pool[i];
    printf("%a\n", check);
  }
  return 0;
}
