// Triangular blocking replaces the short reductions, which stay bit-identical.
// RUN: adppg-cc -O2 --explain %s | FileCheck %s
// RUN: adppg-cc -O2 -Werror --mpicxx=mpicxx.mpich %s -o %t -lm && %gcc %s -o %t.gcc -lm
// RUN: %t.gcc > %t.wanted
// RUN: env ADPPG_SPLIT=auto %mpirun-mpich -n 2 %t | diff %t.wanted -
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void solve(int n, double l[][n], double *x) {
#pragma DOALL
  // CHECK: line [[@LINE+1]]: {{.*}}triangular blocking of 8 iterations of j
  for (int j = 0; j < n; j++) {
    double s = x[j];
    for (int k = 0; k < j; k++)
      s -= l[j][k] * x[k];
    x[j] = s;
  }
}

int main(void) {
  int n = 75;
  double **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) {
    a[i] = malloc(n * sizeof **a);
    for (int j = 0; j < n; j++)
      a[i][j] = i == j ? n : 1.0 / (1 + i + j);
  }
#pragma DOALL
  for (int i = 0; i < n; i++) {
    // CHECK: line [[@LINE+1]]: {{.*}}triangular blocking of 8 iterations of j
    for (int j = 0; j < i; j++) {
      double s = a[i][j];
      for (int k = 0; k < j; k++)
        s -= a[i][k] * a[j][k];
      a[i][j] = s / a[j][j];
    }
    a[i][i] = sqrt(a[i][i]);
  }
  double l[n][n];
  for (int e = 0; e < n * n; e++)
    l[e / n][e % n] = a[e / n][e % n] / 7;
  solve(n, l, a[n - 1]);
  for (int j = 0; j < n; j++)
    printf("%a\n", a[n - 1][j]);
}
