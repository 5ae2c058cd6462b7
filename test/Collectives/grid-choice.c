// REQUIRES: simgrid
// The cost model's own choice of a grid.
// RUN: %gcc -O2 %s -o %t.gcc
// RUN: adppg-cc -O2 %s -o %t
// RUN: adppg-cc -O2 --mpicxx=smpicxx %s -o %t.simulated
// DEFINE: %{run} = env ADPPG_SPLIT=auto ADPPG_MEMORY=distributed ADPPG_STATS=%t.json
//
// Three long rows would keep one of two ranks idle half the time.
// RUN: %{run} %mpirun -n 2 %t 3 400000 | diff <(%t.gcc 3 400000) -
// RUN: FileCheck %s -DGRID='1, 2, 1' < %t.json
// Within a node, whole rows are best if they share out evenly.
// RUN: %{run} %mpirun -n 4 %t 600 2000 | diff <(%t.gcc 600 2000) -
// RUN: FileCheck %s -DGRID='4, 1, 1' < %t.json
// Across a network, blocks of a few rows are mostly halo.
// RUN: %{run} %root/tools/adppg-bench/simulate.py torus:4x4 -- %t.simulated 64 20000 \
// RUN:   | diff <(%t.gcc 64 20000) -
// RUN: FileCheck %s -DGRID='1, 16, 1' < %t.json
#include <stdio.h>
#include <stdlib.h>

static void step(int rows, int n, const unsigned *u, unsigned *v) {
#pragma DOALL
  // CHECK: "line": [[@LINE+1]], "calls": 200, {{.*}} "grid": {{.}}[[GRID]]]
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j < n - 1; j++)
      v[i * n + j] = u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                     u[i * n + j - 1] * 3 + u[i * n + j + 1];
}

int main(int argc, char **argv) {
  int rows = atoi(argv[1]), n = atoi(argv[2]);
  unsigned *u = calloc((rows + 2) * n, sizeof *u), hash = 0;
  unsigned *v = calloc((rows + 2) * n, sizeof *v);
  for (int i = 0; i < (rows + 2) * n; i++)
    u[i] = i % 1009;
  for (int t = 0; t < 100; t++) {
    step(rows, n, u, v);
    step(rows, n, v, u);
  }
  for (int i = 0; i < (rows + 2) * n; i++)
    hash = hash * 3 + u[i];
  printf("%u\n", hash);
  return 0;
}
