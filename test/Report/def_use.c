// The matrix product of the ADPPG paper's Fig. 5 has the chains of its Table 6.
// RUN: adppg-cc --explain %s | FileCheck %s
// RUN: adppg-cc --explain=json %s | python3 -m json.tool --compact | FileCheck %s --check-prefix=JSON
#include <stdio.h>

enum { M = 4, N = 5, P = 6 };
double a[M][P], b[P][N], c[M][N];

static void initialMatrix(double x[M][N]) {
  for (int i = 0; i < M * N; i++)
    x[i / N][i % N] = 0;
}

static void printMatrix(double x[M][N]) {
  for (int i = 0; i < M * N; i++)
    printf("%g\n", x[i / N][i % N]);
}

int main(void) {
  int i, j, k;
  initialMatrix(c);
  /* DOALL_BEGIN */
  for (i = 0; i < M; i = i + 1)
    for (j = 0; j < N; j++)
      for (k = 0; k < P; k++)
        c[i][j] = c[i][j] + a[i][k] * b[k][j];
  /* DOALL_END */
  printMatrix(c);
}

// CHECK:      def_use.c:22: block in main
// CHECK-NEXT:   partition: BLK
// CHECK-NEXT:   model: independent
// CHECK-NEXT:   line 23: parallel over i
// CHECK:          read a[i][k]: each rank receives its partition
// CHECK-NEXT:     read b[k][j]: broadcast to every rank
// CHECK:      def-use chains of main
// CHECK:        (c, 1)  def (1, 0) (2, 1)  use (2, 1, 1) (3, 0, 1)
// CHECK-NEXT:   (a, 1)  def -  use (2, 1, 1)
// CHECK-NEXT:   (b, 1)  def -  use (2, 1, 1)
// CHECK-NEXT: data gathered to rank 0 in main
// CHECK-NEXT:   before line 28: all of c (read)

// JSON: "model":"independent"
// JSON-SAME: "defs":[{"block":1},{"block":2}],"name":"c","uses":[{"block":2,"needs_earlier_value":true},{"block":3,"needs_earlier_value":true}]
