// RUN: adppg-cc --plain-mpi --emit -o %t.cpp --dump=regions %s 2>&1 | FileCheck %s
#include <stdio.h>

double current[1000], next[1000];

int main(void) {
  // CHECK:      function main
  // CHECK-NEXT:   region at line [[#@LINE+4]]{{.*}}repeated
  // CHECK:          on entry: scatter current
  // CHECK:          a loop: exchange halos of current
  // CHECK:          on exit: gather current
  for (int step = 0; step < 10; step++) {
#pragma DOALL
    for (int i = 1; i < 999; i++)
      next[i] = (current[i - 1] + current[i + 1]) / 2 + 1;
#pragma DOALL
    for (int i = 1; i < 999; i++)
      current[i] = next[i];
  }
  printf("%g\n", current[500]);
}
