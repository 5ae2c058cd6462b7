// Pointer values that only shared memory supports, and those that it does not.
// RUN: adppg-cc --emit -Xclang -verify %s -o - | FileCheck %s
// RUN: adppg-cc --plain-mpi --emit %s -o %t.cpp 2>&1 | FileCheck --check-prefix=PLAIN %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int a[100], b[100];

void accept_loops(int n, int **rows) {
  // CHECK-COUNT-3: loop{{[.]}}requireSharedMemory
  // CHECK-NOT: loop{{[.]}}requireSharedMemory
#pragma DOALL
  for (int i = 0; i < n; ++i) // PLAIN: :[[@LINE]]:{{.*}}it stores a pointer
    rows[i] = malloc(8);
#pragma DOALL
  for (int i = 0; i < n; ++i) // PLAIN: :[[@LINE]]:{{.*}}it frees memory
    free(rows[i]);
#pragma DOALL
  for (int i = 0; i < n; ++i) // PLAIN: :[[@LINE]]:{{.*}}it converts an address
    a[i] = (long)(b + i) % 64;
}

double reject_loops(int n, int **rows, double (**functions)(double), FILE **streams) {
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{the address of a library's function or stream}}
    functions[i] = sin;
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{the address of a library's function or stream}}
    streams[i] = stdout;

  double sum = 0;
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{may have to be rolled back}}
    sum += rows[i][0];
    free(rows[i]); // expected-note {{at 'free(rows[i])'}}
  }

  int scratch[2];
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{each thread needs a copy}}
    scratch[0] = scratch[1] = i; // expected-note {{at 'scratch[1]'}}
    rows[i] = scratch + scratch[0] % 2;
  }

  // The block is not the only pointer that the element may hold.
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{whose target is not known}}
    rows[i] = malloc(8);
    if (a[i])
      rows[i] = b;
    rows[i][0] = i; // expected-note {{at 'rows[i][0]'}}
  }
  return sum;
}
