// A conflict that only shows as the loop runs undoes it, with one warning.
// RUN: %gcc %s -o %t.gcc && %t.gcc > %t.wanted
// RUN: adppg-cc %may-crash -Werror %s -o %t && %mpirun -n 3 %t 2> %t.err | diff %t.wanted -
// RUN: FileCheck %s --implicit-check-not=warning < %t.err
#include <stdio.h>

int divisor[64], a[64], where[64], counts[4];

static int slot(int i) {
  int s = 0;
  while (s * s < i)
    s++;
  return s;
}

int main(void) {
  long sum = 0;
  for (int i = 0; i < 64; i++)
    where[i] = i / 2 % 8;
  for (int round = 1; round < 3; round++) {
    // Later ranks divide by a zero that the first iteration has replaced.
    // CHECK: conflicts.c:[[#@LINE+2]]: warning: loop runs sequentially: its iterations conflict on 'divisor'
#pragma DOALL
    for (int i = 0; i < 64; i++) {
      divisor[slot(i)] += i + round;
      a[i] += 1000 / divisor[slot(0)];
      counts[i % 4]++;
      sum += a[i];
      printf("%d ", a[i]);
    }
    // CHECK: conflicts.c:[[#@LINE+2]]: warning: loop runs sequentially: its iterations conflict on 'a'
#pragma DOALL
    for (int i = 0; i < 64; i++)
      a[where[i]] = a[where[i]] / 2 + i;
  }
  printf("%ld %d %d %d\n", sum, a[3], divisor[7], counts[1]);
  return 0;
}
