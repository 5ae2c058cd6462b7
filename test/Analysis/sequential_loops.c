// Each reason for which a loop runs sequentially, at its source location.
// RUN: adppg-cc --emit -Xclang -verify %s -o %t.cpp
#include <stdio.h>
#include <stdlib.h>

double elsewhere(double);
double tabled(double) __attribute__((const));
int a[100], b[100];

void dependences(int n, double *x, int **rows) {
#pragma DOALL
  for (int i = 1; i < n; ++i) // expected-warning {{loop runs sequentially: it has a loop-carried dependence}}
    x[i] += x[i - 1];         // expected-note {{reads 'x[i - 1]', written one iteration earlier}}
#pragma DOALL
  for (int i = 96; i >= 0; i -= 2) // expected-warning {{loop-carried dependence}}
    a[i + 4] = a[i];               // expected-note {{reads 'a[i]', written 2 iterations later}}
#pragma DOALL
  for (int i = 0; i < n; ++i)    // expected-warning {{loop-carried dependence}}
    rows[i / 2][0] = i;          // expected-note {{writes 'rows[i / 2][0]', also written by another iteration}}
#pragma DOALL
  for (int i = 0; i < n; ++i)    // expected-warning {{loop-carried dependence}}
    x[i] = x[(i + 1) % n] / 2;   // expected-note {{reads 'x[(i + 1) % n]'}}
}

// What is known of the sizes decides, where they alone could save a loop.
void known_sizes(void) {
  int n = 100, lag = 3;
#pragma DOALL
  for (int i = lag; i < n; ++i) // expected-warning {{loop-carried dependence}}
    a[i] += a[i - lag];         // expected-note {{reads 'a[i - lag]'}}
  for (int k = 0; k < n; ++k)
#pragma DOALL
    for (int i = 0; i < n; ++i) // expected-warning {{loop-carried dependence}}
      a[i] -= a[k];             // expected-note {{reads 'a[k]'}}
}

// Sizes that would put a subscript outside its array do not excuse a loop.
double m[40][40];
void forward(int row) {
#pragma DOALL
  for (int j = 1; j < row; ++j)  // expected-warning {{loop-carried dependence}}
    m[row][j] -= m[row][j - 1]; // expected-note {{reads 'm[row][j - 1]'}}
}

int near_reductions(int n, int sum, int most, int least) {
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{loop-carried dependence}}
    sum += 0.5 * a[i];        // expected-note {{reads 'sum', which an earlier iteration assigns}}
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{loop-carried dependence}}
    sum = a[i] - sum;         // expected-note {{reads 'sum'}}
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{loop-carried dependence}}
    b[i] = sum += a[i];       // expected-note {{reads 'sum'}}
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{loop-carried dependence}}
    sum += a[i];                // expected-note {{reads 'sum'}}
    sum *= 3;
  }
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{loop-carried dependence}}
    int record = 0;
    if (a[i] > most) { // expected-note {{reads 'most'}}
      most = a[i];
      record = 1;
    }
    b[i] = record;
  }
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{loop-carried dependence}}
    if (a[i] > most)          // expected-note {{reads 'most'}}
      most = a[i];
    else if (a[i] < least)
      least = a[i];
  return sum + most + least;
}

static int next(void) {
  static int state;
  return state++;
}

void calls(int n, double *x, double (*f)(double)) {
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{it calls 'elsewhere', whose definition is unavailable; compile its file with adppg-cc}}
    x[i] = elsewhere(i);      // expected-note {{here}}
#pragma DOALL
  for (int i = 0; i < n; ++i)
    x[i] = tabled(i);
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{it calls 'rand', whose calls must execute sequentially}}
    x[i] = rand();            // expected-note {{here}}
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{loop-carried dependence}}
    x[i] = next();            // expected-note {{reads 'state', which an earlier iteration assigns}}
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{it calls a function through a pointer}}
    x[i] = f(i);              // expected-note {{here}}
}

void jumps(int n) {
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{'return' leaves it early}}
    if (a[i])
      return; // expected-note {{here}}
#pragma DOALL
  for (int i = 0; i < n && a[i]; ++i) // expected-warning {{its condition may end it before the index reaches its bound}}
    b[i] = 0;
#pragma DOALL
  for (int i = 0; i < n; ++i) { // expected-warning {{a 'goto' jumps backwards}}
  again:
    if (--a[i] > 0)
      goto again; // expected-note {{here}}
  }
  if (n == 3)
    goto inside;
#pragma DOALL
  for (n = 0; n < 9; ++n) // expected-warning {{it can be entered at the label 'inside'}}
  inside:                 // expected-note {{here}}
    a[n] = 0;
}

void unsupported(int n, volatile int *port) {
#pragma DOALL
  for (int i = 1; i < n; i *= 2) // expected-warning {{it is not a counted 'for' loop}}
    a[i] = 0;
#pragma DOALL
  for (int i = 0; i < n; ++i) // expected-warning {{it writes volatile or atomic memory}}
    port[i] = 0;              // expected-note {{here}}
#pragma DOALL // expected-warning {{block runs sequentially: it has no loop to parallelize}}
  a[0] = 1;
}
