// Sequential loops keep their arrays distributed, and send only what a step needs.
// RUN: %check-plain --ranks 1,3,4 %s
// RUN: adppg-cc --plain-mpi --emit %s | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

static void show(const double *a, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * (1 + i % 13);
  printf("%.6f\n", sum);
}

static double *ramp(int n) {
  double *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    a[i] = 1 + i * i % 11;
  return a;
}

// CHECK-LABEL: void heat(
static void heat(int n, int steps) {
  double *u = ramp(n * n), *v = ramp(n * n);
  // CHECK: scatter(u,
  // CHECK: for (int t = 0;
  for (int t = 0; t < steps; t++) {
    // CHECK: exchange_halos(u,
    // CHECK-NOT: {{(exchange_halos|scatter|gather)\(}}
    // CHECK: v = old;
#pragma DOALL
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1]) / 3;
    double *old = u;
    u = v;
    v = old;
  }
  // CHECK: gather(u,
  show(u, n * n);
  show(v, n * n);
}

// CHECK-LABEL: void ring(
static void ring(size_t n) {
  double *past = ramp(n), *now = ramp(n), *next = ramp(n), *spare;
  /* DOALL_BEGIN P=CYC(2) */
  for (int t = 0; t < 5; t++) {
    double energy = 0;
    // CHECK: exchange_halos(now,
    for (size_t i = 0; i < n; i++) {
      next[i] = now[(i + n - 2) % n] + (i + 1 < n ? now[i + 1] : 0) - past[i];
      energy += now[i];
    }
    // CHECK: MPI_Allreduce(MPI_IN_PLACE, &energy
    spare = past, past = now, now = next, next = spare;
    if (t % 2)
      printf("%d %g\n", t, energy);
  }
  /* DOALL_END */
  show(now, n);
}

// CHECK-LABEL: void power(
static void power(int n, double a[n][n]) {
  double x[n], y[n];
  for (int i = 0; i < n; i++)
    x[i] = 1;
  /* DOALL_BEGIN */
  for (int t = 0;; t++) {
    double most = 0;
    for (int i = 0; i < n; i++) {
      y[i] = 0;
      for (int j = 0; j < n; j++)
        y[i] += a[i][j] * x[j];
      if (y[i] > most)
        most = y[i];
    }
    if (t == 6)
      break;
    for (int i = 0; i < n; i++)
      x[i] = y[i] / most;
    // CHECK: allgather(x,
  }
  /* DOALL_END */
  show(x, n);
}

// A negative diagonal makes the pivot row change in its own step.
// CHECK-LABEL: void paths(
static void paths(int n, double *d) {
  int changes = 0;
  d[4 * n + 4] = -1;
  // CHECK: broadcast_from_owners(d,
#pragma DOALL
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] + d[k * n + j] < d[i * n + j]) {
          d[i * n + j] = d[i * n + k] + d[k * n + j];
          changes++;
        }
  printf("%d ", changes);
  show(d, n * n);
}

// CHECK-LABEL: void factor(
static void factor(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    a[i][i] += 50;
#pragma DOALL
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
  show(a[0], n * n);
}

static double wave[9][12];

int main(void) {
  heat(11, 5);
  heat(4, 2);
  heat(5, 0);
  ring(13);
  power(7, (void *)ramp(49));
  paths(9, ramp(81));
  factor(10, (void *)ramp(100));

  // CHECK: Interchanged outward
  wave[4][0] = wave[0][3] = 1;
#pragma DOALL
  for (int i = 1; i < 8; i++)
    for (int j = 1; j < 12; j++)
      wave[i][j] = wave[i][j - 1] + wave[i - 1][j - 1];
  show(wave[0], 9 * 12);
  return 0;
}
