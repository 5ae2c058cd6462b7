// Threads share the loops that they safely can, with or without other ranks.
// RUN: %gcc -O2 -w %s -o %t.gcc -lm && %t.gcc > %t.want
// RUN: adppg-cc --mpicxx=mpicxx.mpich -O2 %s -o %t -lm
// RUN: export OMP_WAIT_POLICY=passive ADPPG_STATS=%t.json
// RUN: OMP_NUM_THREADS=3 timeout 60 %t | diff %t.want -
// RUN: FileCheck %s -DON_TEAM=1 < %t.json
// RUN: OMP_NUM_THREADS=2,1 %mpirun-mpich -n 2 %t | diff %t.want -
// RUN: FileCheck %s -DON_TEAM=0 < %t.json
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000, V = 24 };
static long a[N], b[N], tally[8];
static int where[N], path[V][V];

static void show(const long *values, int count) {
  unsigned long hash = 0;
  for (int i = 0; i < count; i++)
    hash = hash * 31 + values[i];
  printf("%lu\n", hash);
}

static void results(void) {
  long sum = 5;
  int at = -1, last = -1;
  double best = -1, least = 3;
#pragma DOALL P=CYC(3)
  // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": 1,
  for (int i = N - 1; i >= 0; i--) {
    a[i] = i * 37 % 101;
    sum += a[i];
    if (a[i] > best) {
      best = a[i];
      at = i;
    }
    if (i % 300 == 7)
      last = i;
  }
  // The NaN is in the last rank's first piece, and hides all before it.
#pragma DOALL
  // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": 1,
  for (int i = 0; i < N; i++) {
    double value = i == 600 ? NAN : 2 * N - i;
    least = least < value ? least : value;
  }
  printf("%ld %g %d %d %g\n", sum, best, at, last, least);
}

static void privates(long *counts, long *row) {
  long window[4], total;
  sscanf("9", "%ld", &total);
#pragma DOALL P=SS
  // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": 1,
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++)
      window[k] = row[k] = a[i] + k;
    b[i] = window[i % 4] * row[3 - i % 4];
    counts[a[i] % 8] += i;
    total += b[i];
  }
  // Only the threads of a team get their own copies of a static array.
#pragma DOALL
  // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": [[ON_TEAM]],
  for (int i = 0; i < N; i++)
    tally[b[i] % 8]++;
  printf("%ld\n", total);
}

static void copy(long *to, const long *from, int n) {
#pragma DOALL
  // CHECK: "line": [[@LINE+1]], "calls": 2, {{.*}} "threaded_calls": 1,
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

static void scatter(void) {
  for (int i = 0; i < N; i++)
    where[i] = i * 7 % N;
  for (int round = 0; round < 3; round++) {
    // These two are one rank's, but not one thread's.
    if (round == 2)
      where[499] = where[0];
#pragma DOALL
    // CHECK: "line": [[@LINE+1]], "calls": 3, {{.*}} "threaded_calls": 2,
    for (int i = 0; i < N; i++)
      b[where[i]] = i + round;
  }
}

static void shortest(int loop) {
  for (int i = 0; i < V; i++)
    for (int j = 0; j < V; j++)
      path[i][j] = i != j ? (i * 7 + j * 13) % 50 + 9 : i == 5 ? loop : 0;
#pragma DOALL
  for (int k = 0; k < V; k++)
    // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": {{[1-9]}}
    for (int i = 0; i < V; i++)
      for (int j = 0; j < V; j++)
        if (path[i][k] + path[k][j] < path[i][j])
          path[i][j] = path[i][k] + path[k][j];
  for (int i = 0; i < V; i++)
    printf("%d ", path[i][V - 1 - i]);
}

static void environment(void) {
  fesetround(FE_UPWARD);
  errno = 0;
#pragma DOALL
  // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": 1,
  for (int i = 0; i < N; i++)
    b[i] = isnan(log(N - 2.5 - i)) + lrint(a[i] / 7.0);
  printf("%d\n", errno == EDOM);
  fesetround(FE_TONEAREST);
#pragma DOALL
  // CHECK: "line": [[@LINE+1]], {{.*}} "threaded_calls": [[ON_TEAM]],
  for (int i = 0; i < 20; i++)
    printf("%ld ", b[i]);
}

int main(void) {
  long *counts = calloc(8, sizeof(long)), *row = calloc(4, sizeof(long));
  results();
  privates(counts, row);
  show(counts, 8), show(row, 4), show(tally, 8), show(b, N);
  copy(b, a, N);
  copy(b + 1, b, N - 1);
  show(b, N);
  scatter();
  show(b, N);
  shortest(0);
  shortest(-1);
  environment();
  show(b, N);
}
