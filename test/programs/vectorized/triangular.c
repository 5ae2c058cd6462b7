/* Each element needs all those before it, in their order. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 109, SYSTEMS = 17 };
static double a[N][N], x[SYSTEMS][N];

static void solve(int first, double (*l)[N], double (*y)[N]) {
#pragma DOALL
  for (int s = 0; s < SYSTEMS; s++)
    for (int i = 2; i < N; i++) {
      y[s][i] += s;
      for (int k = first; k < i; k++)
        y[s][i] -= l[i][k] * y[s][k];
      y[s][i] /= l[i][i];
    }
}

static void factor(int n, double *m) {
  int i, j, k;
#pragma DOALL
  for (i = 0; i < n; i++) {
    for (j = 0; j < i; j++) {
      for (k = 0; k < j; k++)
        m[i * n + j] -= m[i * n + k] * m[k * n + j];
      m[i * n + j] /= m[j * n + j];
    }
    for (j = i; j < n; j++)
      m[i * n + j] = m[i * n + j] * 1.25 + 1;
  }
}

static void show(const double *v, int n) {
  double check = 0;
  for (int i = 0; i < n; i++)
    check += v[i] / (i % 13 + 1);
  printf("%a\n", check);
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = i == j ? 9 : 1.0 / (1 + (i * 7 + j * j) % 31);
  solve(0, a, x);
  solve(21, a, x);
  show(x[0], SYSTEMS * N);
  factor(N, a[0]);
  show(a[0], N * N);
}
