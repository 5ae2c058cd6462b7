// RUN: adppg-cc --explain %s | FileCheck %s
double u[64], v[64], m[64][64], t[64][64];

// A neighbour's element that nothing in the block writes needs no exchange.
// CHECK-LABEL: block in one_sweep
// CHECK:       model: independent
void one_sweep(void) {
#pragma DOALL
  for (int i = 1; i < 63; i++)
    v[i] = u[i - 1] + u[i + 1];
}

// CHECK-LABEL: block in own_rows
// CHECK:       model: independent
// CHECK-NEXT:  : sequential:
// CHECK-NEXT:  parallel over i
void own_rows(int n, double *x) {
#pragma DOALL
  for (int step = 0; step < 9; step++)
    for (int i = 0; i < n; i++)
      x[i] += step;
}

// CHECK-LABEL: block in swapped
// CHECK:       model: semi-global (old[i - 2] on line [[#@LINE+6]] is written at an index distance of at most 2
// CHECK-NEXT:  distances: old(-2)
void swapped(int n, double *old, double *fresh) {
#pragma DOALL
  for (int step = 0; step < 9; step++) {
    for (int i = 2; i < n; i++)
      fresh[i] = old[i - 2] + old[i];
    double *swap = old;
    old = fresh;
    fresh = swap;
  }
}

// CHECK-LABEL: block in flipped
// CHECK:       : sequential:
// CHECK-NEXT:  parallel over i: no loop-carried dependence{{$}}
void flipped(void) {
#pragma DOALL
  for (int step = 0; step < 9; step++)
    for (int i = 1; i < 64; i++)
      m[(step & 1) ^ 1][i] = m[step & 1][i - 1];
}

// CHECK-LABEL: block in periodic
// CHECK:       model: semi-global
void periodic(int n) {
#pragma DOALL_BEGIN
  for (int i = 0; i < 64; i++)
    u[i] = i;
  for (int i = 0; i < 64; i++)
    v[i] = u[(i + 63) % 64];
  for (int i = 0; i < n; i++)
    m[i][0] = v[(i + n - 1) % n];
#pragma DOALL_END
}

// CHECK-LABEL: block in transposed
// CHECK:       model: global (m[j][i] on line
void transposed(void) {
#pragma DOALL_BEGIN
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      m[i][j] = i - j;
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      t[i][j] = m[j][i];
#pragma DOALL_END
}

// CHECK-LABEL: block in pivot_outside
// CHECK:       model: global
// CHECK-NEXT:  if the pivot iteration changes nothing
void pivot_outside(int n, int k, int *d) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (d[i * n + k] + d[k * n + j] < d[i * n + j])
        d[i * n + j] = d[i * n + k] + d[k * n + j];
}

// CHECK-LABEL: block in interchanged
// CHECK:       model: semi-global
// CHECK:       parallel over i: {{.*}} after interchange with the loop on line [[#@LINE+4]]
void interchanged(void) {
#pragma DOALL
  for (int i = 1; i < 64; i++)
    for (int k = 1; k < 64; k++)
      m[i][k] = m[i][k - 1] + m[i - 1][k - 1];
}

// Moving k outwards would read m[i - 1][k + 1] before it is written.
// CHECK-LABEL: block in not_interchanged
// CHECK:       model: semi-global
// CHECK:       parallel over i: as a pipeline
void not_interchanged(void) {
#pragma DOALL
  for (int i = 1; i < 64; i++)
    for (int k = 1; k < 63; k++)
      m[i][k] = m[i][k - 1] + m[i - 1][k + 1];
}
