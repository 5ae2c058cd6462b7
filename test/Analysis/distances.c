// RUN: split-file %s %t
// RUN: adppg-cc --emit -Xclang -verify %t/outside.c -o %t/outside.cpp
// RUN: not adppg-cc --emit %t/flat.c 2>&1 | FileCheck %s

//--- outside.c
void smooth(int n, const double *u, double *v, double w[9][9]) {
#pragma DOALL_BEGIN
#pragma DISTANCE u(-1,0) u(0,1) w(0,-2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 2; j < n - 1; j++)
      v[i * n + j] = u[(i - 1) * n + j] + u[i * n + j] + u[i * n + j + 1] + w[i][j - 2] +
                     u[i * n + n + j]; // expected-warning {{'u' is read outside its stated offsets; using the inferred ones: DISTANCE u(-1,0) u(0,1) u(1,0)}}
#pragma DOALL_END
}

void fixed_width(const int *u, int *v) {
#pragma DISTANCE u(-1,1)
#pragma DOALL
  for (int i = 1; i < 50; i++)
    for (int j = 0; j < 49; j++)
      v[i * 50 + j] = u[(i - 1) * 50 + j + 1];
}

void countdown(int n, const int *u, int *v) {
#pragma DISTANCE u(-1,0)
#pragma DOALL
  for (int i = n; --i > 0;)
    for (int j = i; j--;)
      v[i * n + j] = u[(i - 1) * n + j] + u[i * n + j + 1]; // expected-warning {{DISTANCE u(-1,0) u(0,1)}}
}

//--- flat.c
void smooth(int n, const double *u, double *v) {
// CHECK: flat.c:3:{{[0-9]+}}: error: DISTANCE gives 3 offsets for 'u', but its subscripts have 2 dimensions
#pragma DISTANCE u(-1,0,0)
#pragma DOALL
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      v[i * n + j] = u[(i - 1) * n + j];
}
