// The dumps of the variables, transformations, gather points and execution.
// RUN: adppg-cc -O2 --emit -o %t.cpp --dump=variables %s 2>&1 | FileCheck %s --check-prefix=VARIABLES
// RUN: adppg-cc -O2 --emit -o %t.cpp --dump=transformations %s 2>&1 | FileCheck %s --check-prefix=TRANSFORMS
// RUN: adppg-cc -O2 --emit -o %t.cpp --dump=gathers %s 2>&1 | FileCheck %s --check-prefix=GATHERS
// RUN: adppg-cc -O2 --emit -o %t.cpp --dump=execution %s 2>&1 | FileCheck %s --check-prefix=EXECUTION

double a[200][200], b[200][200], c[200][200];

double multiply(void) {
#pragma DOALL
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      for (int k = 0; k < 200; k++)
        c[i][j] += a[i][k] * b[k][j];
  // TRANSFORMS:      loop at line [[#@LINE-4]]
  // TRANSFORMS-NEXT:   register tiling: {{[0-9]+}} iterations of i
  return c[3][4];
  // GATHERS:      function multiply
  // GATHERS-NEXT:   before line [[#@LINE-2]], gather elements
  // GATHERS-NEXT:     read c[3][4]
}

double sum_squares(int n, const double *x) {
  double sum = 0, value;
#pragma DOALL
  for (int i = 0; i < n; i++) {
    value = x[i];
    sum += value * value;
  }
  // VARIABLES:     loop at line [[#@LINE-4]]
  // VARIABLES-DAG:   private value: assigned
  // VARIABLES-DAG:   copied x{{$}}
  // VARIABLES:       result sum: reduction by Add
  // EXECUTION:      loop at line [[#@LINE-8]]
  // EXECUTION-NEXT:   net cost: {{[0-9]+$}}
  // EXECUTION-NEXT:   reassociates Add
  // EXECUTION-NEXT:   flags: inlines the body, order-sensitive
  return sum;
}
