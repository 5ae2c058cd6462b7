// The options of a transformed loop do not prevent the inlining of its callees.
// RUN: adppg-cc -O2 --dump=transformations -S %s -o %t.s 2>&1 | FileCheck %s
// RUN: not grep -E '(call|bl)[[:space:]].*blend' %t.s

static double blend(double left, double right) {
  return 0.25 * left + 0.75 * right;
}

// CHECK: unroll-and-jam
void sum_rows(int n, double (*matrix)[1024], const double *in, double *out) {
#pragma DOALL
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += blend(matrix[i][j], in[j]);
    out[i] = sum;
  }
}
