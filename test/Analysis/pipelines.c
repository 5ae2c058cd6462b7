// Which nests are pipelined, and which only look as if they could be.
// RUN: adppg-cc --emit -Xclang -verify %s -o %t.cpp
// RUN: adppg-cc -O2 -w --explain %s | FileCheck %s
// RUN: adppg-cc --plain-mpi --emit %s -o %t.cpp 2>&1 | FileCheck %s --check-prefix=PLAIN
// expected-note@* 1+ {{}}
#include <stdio.h>

double u[100][100], v[100];

void seidel(int steps, int n) {
  // CHECK: model: semi-global
  // CHECK: line [[@LINE+5]]: sequential
  // CHECK: line [[@LINE+5]]: parallel over i: as a pipeline: {{.*}} tile of j {{.*}}; unroll-and-jam of its rows
  // PLAIN: :[[@LINE+4]]:5: warning: loop runs sequentially: with --plain-mpi, its iterations are not independent
  // CHECK-NOT: as a pipeline
#pragma DOALL
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        u[i][j] = u[i - 1][j] + u[i][j - 1];
}

void refused(int n, int k) {
#pragma DOALL
  for (int t = 0; t < 4; t++) // expected-warning {{loop-carried dependence}}
    for (int i = 1; i < n; i++)
      v[i] += v[i - 1];
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    for (int j = 1; j < n; j++)
      u[i][j] = u[i - 1][n - 1] + u[i][j - 1];
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    for (int j = 1; j < n; j++)
      u[i][j] = u[i - 1][j] + u[i][j - 1] + u[i - k][j];
#pragma DOALL
  for (int i = 1; i < n; i++) { // expected-warning {{loop-carried dependence}}
    double left = 0;
    for (int j = 1; j < n; j++)
      left = u[i][j] = u[i - 1][j] + left;
  }
#pragma DOALL
  for (int i = 1; i < n; i++) { // expected-warning {{loop-carried dependence}}
    double seen[2] = {0, 0};
    for (int j = 1; j < n; j++)
      seen[j % 2] = u[i][j] = u[i - 1][j] + u[i][j - 1] + seen[j % 2];
  }
#pragma DOALL
  for (int i = 1; i < n; i++) { // expected-warning {{loop-carried dependence}}
    double old = u[i][1];
    for (int j = 1; j < n; j++)
      u[i][j] = u[i - 1][j] + u[i][j - 1] + old;
  }
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    for (int j = 1; j < n; j++) {
      if (u[i - 1][j] < 0)
        break;
      u[i][j] = u[i - 1][j] + u[i][j - 1];
    }
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    for (int j = 1; j < n; j++)
      printf("%g\n", u[i][j] = u[i - 1][j] + u[i][j - 1]);
}

// A free loop goes first.
void rows(int n) {
#pragma DOALL
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      u[i][j] = u[i - 1][j] + u[i - 1][j - 1];
}

double arrays_that_carry_values(int n) {
  double previous[2] = {0, 0}, last[2];
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    for (int j = 1; j < n; j++) {
      u[i][j] = u[i - 1][j] + u[i][j - 1] + previous[0];
      previous[0] = u[i][j];
    }
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    for (int j = 1; j < n; j++) {
      last[0] = u[i - 1][j];
      u[i][j] = last[0] + u[i][j - 1];
    }
  return last[0];
}
