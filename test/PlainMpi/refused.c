// A loop that plain MPI cannot distribute runs on rank 0, with a warning.
// RUN: adppg-cc --plain-mpi --emit -Xclang -verify %s -o %t.cpp
// RUN: %check-plain --warns --ranks 3 %s
// RUN: adppg-cc --plain-mpi --explain -w %s | FileCheck %s
#include <stdio.h>

static int a[20], order[20];

static int total(void) {
  int sum = 0;
#pragma DOALL
  for (int i = 0; i < 20; i++) // expected-warning {{this call of 'total' may be skipped}}
    sum += a[i];
  return sum;
}

static void skip(void) {
  for (int t = 0; t < 2; t++) {
    if (a[0] == t)
      goto next; // expected-note {{here}}
#pragma DOALL
    for (int i = 0; i < 20; i++) // expected-warning {{a switch, a label or a goto cannot be replicated}}
      a[i] += 3;
  next:;
  }
}

int main(void) {
  int *rows[2] = {a, a + 10};
  // CHECK: line [[@LINE+2]]: parallel over i
#pragma DOALL
  for (int i = 0; i < 20; i++)
    order[i] = i * 7 % 20;

  // CHECK: line [[@LINE+2]]: sequential: with --plain-mpi, its schedule is dynamic
#pragma DOALL P=GSS // expected-note {{here}}
  for (int i = 0; i < 20; i++) // expected-warning {{its schedule is dynamic}}
    a[i] = i;

#pragma DOALL
  for (int i = 0; i < 20; i++) // expected-warning {{'a[order[i]]' has a subscript that is not affine}}
    a[order[i]] = 2 * i;       // expected-note {{here}}

#pragma DOALL
  for (int i = 0; i < 2; i++) // expected-warning {{'rows[i][3]' is accessed through a pointer}}
    rows[i][3] = i;           // expected-note {{here}}

  skip();

#pragma DOALL
  for (int i = 0; i < 20; i++) // expected-warning {{its iterations write output}}
    printf("%d\n", a[i]);

  printf("%d\n", a[1] > 0 ? total() : 0); // expected-note {{here}}
  return 0;
}
