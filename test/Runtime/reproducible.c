// Floating reductions keep the sequential bits, and their loops are still split.
// RUN: %gcc -O2 -w %s -o %t.gcc -lm && %t.gcc > %t.want
// RUN: adppg-cc --reproducible -Xclang -verify -O2 %s -o %t -lm
// RUN: export ADPPG_STATS=%t.json OMP_WAIT_POLICY=passive
// RUN: %mpirun -n 3 %t | diff %t.want - && FileCheck %s < %t.json
// RUN: OMP_NUM_THREADS=2 %mpirun -n 2 %t | diff %t.want -
// RUN: OMP_NUM_THREADS=3 timeout 60 %t | diff %t.want -
// CHECK-COUNT-7: "calls": 1, "split_calls": 1,
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ADD(to, value) ((to) += (value))

enum { N = 3000 };
static double x[N], total;
static struct {
  int count;
  float mass;
} body;

static void addTo(double *to, double value) { *to = value + *to; }
static void addToTotal(double value) { total -= value; }

static void scalars(void) {
  double sum = 0.1, product = 1;
  float narrow = 0, count = 16777000;
  long double wide = 0;
  double complex wave = 0;
#pragma DOALL
  for (int i = 0; i < N; i++) {
    x[i] = sin(i) * exp(i % 23);
    sum += x[i] * 0.3;
    if (i % 3)
      sum = x[i] / 7 + sum - 1e-3;
    product *= 1 + 1.0 / (i + 7);
    ADD(narrow, x[i]);
    count++;
    wide -= -(x[i] * i);
    wave += cexp(I * i) * x[i];
  }
  printf("%a %a %a %a %La %a %a\n", sum, product, narrow, count, wide,
         creal(wave), cimag(wave));
}

static void memory(double *bins) {
#pragma DOALL P=GSS
  for (int i = N - 1; i >= 0; i--) {
    double own = 0;
    addTo(&own, x[i]);
    addTo(&bins[i * i % 5], own);
    addToTotal(own / 3);
    body.mass += x[i];
    body.count += i;
  }
#pragma DOALL P=CYC
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 5; j++)
      bins[j] = bins[j] + x[i] * x[j];
  for (int j = 0; j < 5; j++)
    printf("%a ", bins[j]);
  printf("%a %a %d\n", total, body.mass, body.count);
}

/// More updates than a worker holds: in all, and then in one iteration.
static void many(void) {
  double sum = 0;
#pragma DOALL
  for (int i = 1; i < 500000; i++)
    sum += 1.0 / i;
#pragma DOALL
  for (int i = 1; i < 4; i++)
    for (int j = 1; j < 400000; j++)
      sum += 1.0 / (i + j);
  printf("%a\n", sum);
}

static void logged(void) {
  static int seen[N];
  double sum = 0;
#pragma DOALL
  for (int i = 0; i < N; i++) { // expected-warning {{--reproducible cannot preserve the order}}
    seen[labs((long)x[i]) % N] = i;
    sum += x[i]; // expected-note {{reduced here}}
  }
  printf("%a %d\n", sum, seen[0]);
}

static void ending(void) {
  double sum = 0;
#pragma DOALL P=SS
  for (int i = 0; i < N; i++) {
    sum += x[i];
    if (i % 1000 == 0)
      printf("at %d\n", i);
  }
  printf("%a\n", sum);
#pragma DOALL
  for (int i = 0; i < N; i++) {
    sum += x[i];
    if (i == N / 2)
      exit(0);
  }
  printf("%a\n", sum);
}

int main(void) {
  scalars();
  memory(calloc(5, sizeof(double)));
  many();
  logged();
  ending();
}
