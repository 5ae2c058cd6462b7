// Loops that only seem to conflict run to the end, with the sequential output.
// RUN: %gcc -w %s -o %t.gcc && %t.gcc > %t.wanted
// RUN: adppg-cc --check -O1 -Werror --mpicxx=mpicxx.mpich %s -o %t
// RUN: env OMP_NUM_THREADS=2 %mpirun-mpich -n 1 %t 2>&1 | diff %t.wanted -
// RUN: env ADPPG_STATS=%t.json %mpirun-mpich -n 2 %t 2>&1 | diff %t.wanted -
// RUN: tr -d ' \n' < %t.json | sed 's/"line"/\n&/g' | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

#define N 200
enum colour { Red, Green };
static double a[N], b[N], stack[N], big[2][100000];
static int where[N], bins[4], cost[8][8];
static char letters[N];
static enum colour colours[N];
static struct __attribute__((packed)) {
  char tag;
  int value;
} packed[N];

static void put(double *to, double value) { *to = value; }
static double viaStack(int i) {
  double own[2];
  put(&own[i % 2], i);
  return own[i % 2];
}

// Its footprint shows it independent, so it is distributed as usual.
static void halve(int n, double *to, const double *from) {
#pragma DOALL
  for (int i = 0; i < n; i++) // CHECK: "line":[[@LINE]],"calls":1,"split_calls":1,
    to[i] = from[i] / 2 + i;
}

// A pipeline may need the row above as far as 16 columns further on.
static void sweep(double u[][40], double f[][40], int back) {
#pragma DISTANCE u(-2, 0) u(-1, 0) u(0, 1)
#pragma DOALL
  for (int i = 2; i < 20; i++) {
    u[i][21] = i;
    for (int j = 20; j > 0; j--)
      u[i][j] = (u[i][j + 1] + u[i - back][j] + u[i - 1][j] + f[i][j]) / 4;
  }
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    where[i] = i * 7 % N;
  halve(100000, big[0], big[1]);

  // A second execution starts afresh, and neighbouring bytes are apart.
  for (int round = 0; round < 2; round++) {
#pragma DOALL
    for (int i = 0; i < N; i++) {
      a[where[(i + round) % N]] += i;
      letters[where[i]] = 'a' + i % 26;
      colours[where[i]] = letters[where[i]] & 1;
      bins[i % 4]++;
    }
  }
#pragma DOALL
  for (int i = 0; i < N; i++)
    packed[where[i]].value = i;

  // Only the writes that happen count.
#pragma DOALL
  for (int i = 0; i < N; i++)
    if (a[i] < 0 || i % 2)
      b[where[i] / 2] = i;

  // A callee's pointer leads to shared memory, the stack and the heap in turn.
#pragma DOALL
  for (int i = 0; i < N; i++) {
    double *own = malloc(sizeof *own);
    put(own, viaStack(i));
    put(&b[where[i]], *own);
    free(own);
  }

  // Each iteration fills what it reads.
#pragma DOALL
  for (int i = 0; i < N; i++) {
    int top = 0;
    for (int k = i; k > 0; k /= 2)
      stack[top++] = k;
    while (top > 0)
      b[i] += stack[--top];
  }

  // The pivot row is stored, but stays the same.
  for (int i = 0; i < 64; i++)
    cost[i / 8][i % 8] = i % 9 ? i * 5 % 11 + 1 : 0;
#pragma DOALL
  for (int k = 0; k < 8; k++)
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++)
        cost[i][j] = cost[i][k] + cost[k][j] < cost[i][j]
                         ? cost[i][k] + cost[k][j]
                         : cost[i][j];

#pragma DISTANCE b(-1) b(1)
#pragma DOALL
  for (int i = 0; i < N; i++)
    a[i] += b[(i + argc) % N] + b[i ? i - 1 : N - 1] + b[i - where[i] % 2];

#pragma DOALL
  for (int i = N; i--;)
    b[where[i]] += i;

  double(*table)[40] = (double(*)[40])(big[0] + 100);
  for (int round = 0; round < 2; round++)
    sweep(table, (double(*)[40])(big[0] + 100 - 40 - 16), argc + round);

  double sum = big[0][99999] + table[19][1];
  for (int i = 0; i < N; i++)
    sum += (a[i] + b[i] + letters[i] + colours[i] + packed[i].value) * i +
           cost[i / 8 % 8][i % 8];
  printf("%.1f %d\n", sum, bins[1]);
  return 0;
}
