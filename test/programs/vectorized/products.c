/* Sums in inner loops, run side by side: each must keep its bits. The sizes
 * leave whole tiles, a part of one, and single iterations. */
#include <stdio.h>
#include <stdlib.h>

#define N 77
#define M 41
double a[N][M], b[M][N], c[N][N], y[N];

static void multiply(int n, int m, const double *u, const double *v, double *w) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = i;
      for (int k = 0; k < m; k++)
        s += u[i * m + k] * v[k * n + j];
      w[i * n + j] = s;
    }
}

static void show(const double *v, int n) {
  double check = 0;
  for (int i = 0; i < n; i++)
    check += v[i] / (i + 1);
  printf("%a\n", check);
}

int main(void) {
  int i, j, k, at = -1;
  double s, most = 0;
  for (i = 0; i < N; i++)
    for (k = 0; k < M; k++)
      a[i][k] = b[k][i] = 1.0 / (1 + (i * 7 + k * k) % 31);

  /* DOALL_BEGIN */
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      for (k = 0; k < M; k++)
        c[i][j] = c[i][j] + a[i][k] * b[k][j];
  for (i = 0; i < N; i++)
    for (j = i; j <= N - 1; j++) {
      s = 0;
      for (k = 0; k < M; k++)
        s += a[i][k] * a[j][k];
      c[i][j] -= s / 3;
    }
  for (i = 0; i < N; i++) {
    s = 0;
    for (k = 0; k < M; k++)
      s += b[k][i] * k;
    y[i] = s;
    if (s >= most) {
      most = s;
      at = i;
    }
  }
  /* DOALL_END */
  show(c[0], N * N);
  show(y, N);
  printf("%a at %d\n", most, at);

  multiply(N, M, a[0], b[0], c[0]);
  show(c[0], N * N);
  return 0;
}
