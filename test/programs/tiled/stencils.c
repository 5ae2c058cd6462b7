/* Time steps that wait for each other, in the ways that people write them. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 83, M = 19, STEPS = 45 };

static double *now, *next;
static double source, bias[2];
static double ex[N][M], ey[N][M], hz[N][M];

static void fill(double *a, int count) {
  for (int i = 0; i < count; i++)
    a[i] = i * 37 % 101;
}

static void show(const char *name, const double *a, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += a[i] * (1 + i % 17);
  printf("%s %.17g\n", name, sum);
}

/* The pointers and the source change before the loop has run. */
static void through_globals(void) {
  int i, j;
#pragma DOALL
  for (i = 1; i < N - 1; i++)
    for (j = 1; j < M - 1; j++)
      next[i * M + j] = source + (now[(i - 1) * M + j] + now[(i + 1) * M + j] +
                                  now[i * M + j - 1] + now[i * M + j + 1]) / 4;
}

/* Its weights have left the stack by then. */
static __attribute__((noinline)) void periodic(int n, const double *u, double *v, int t) {
  double weight[3] = {0.25, 0.5, 0.25 / (1 + t % 3)};
#pragma DOALL
  for (int i = n - 1; i >= 0; i--)
    v[i] = bias[1] + weight[0] * u[(i + n - 1) % n] + weight[1] * u[i] + weight[2] * u[(i + 2) % n];
}

static void row_tables(void) {
  double **a = malloc(N * sizeof *a), **b = malloc(N * sizeof *b);
  double *rows = malloc(2 * N * M * sizeof *rows);
  for (int i = 0; i < N; i++) {
    fill(a[i] = i == 30 ? malloc(M * sizeof **a) : rows + 2 * i * M, M);
    fill(b[i] = rows + (2 * i + 1) * M, M);
    a[i][i % M] = i;
  }
  for (int t = 0; t < STEPS; t++) {
#pragma DOALL
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < M; j++)
        b[i][j] = (a[i - 1][j] + a[i][j] + a[i + 1][j]) / 3;
    double **old = a;
    a = b;
    b = old;
  }
  for (int i = 0; i < N; i += 9)
    show("row", a[i], M);
}

static void fields(void) {
  fill(hz[0], N * M);
#pragma DOALL_BEGIN
  for (int t = 0; t < STEPS; t++) {
    for (int j = 0; j < M; j++)
      ey[0][j] = t;
    for (int i = 1; i < N; i++)
      for (int j = 0; j < M; j++)
        ey[i][j] -= (hz[i][j] - hz[i - 1][j]) / 2;
    for (int i = 0; i < N; i++)
      for (int j = 1; j < M; j++)
        ex[i][j] -= (hz[i][j] - hz[i][j - 1]) / 2;
    for (int i = 0; i < N - 1; i++)
      for (int j = 0; j < M - 1; j++)
        hz[i][j] -= (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]) / 4;
    if (t % 10 == 3)
      hz[N / 2][2] += hz[N - 3][4];
  }
#pragma DOALL_END
  show("fields", hz[0], N * M);
}

int main(void) {
  fill(now = malloc(N * M * sizeof *now), N * M);
  fill(next = malloc(N * M * sizeof *next), N * M);
  for (int t = 0; t < STEPS; t++) {
    source = t / 8.0;
    through_globals();
    double *old = now;
    now = next;
    next = old;
  }
  show("globals", now, N * M);

  /* Each step frees what a waiting loop reads. */
  double *u = now;
  for (int t = 0; t < STEPS; t++) {
    bias[1] = t;
    periodic(N * M, u, next, t);
    periodic(N * M, next, u, t + 1);
    if (t % 7 == 6) {
      free(next);
      fill(next = malloc(N * M * sizeof *next), N * M);
    }
  }
  show("periodic", u, N * M);
  row_tables();
  fields();
}
