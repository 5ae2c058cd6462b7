// A sequential loop is staged if its costly part has predictable inputs.
// RUN: adppg-cc --emit -Xclang -verify %s -o /dev/null
// RUN: adppg-cc --explain -w %s | FileCheck %s
#include <stdlib.h>

static int table[1000];
void report(int);

static int count_steps(long n) {
  int steps = 0;
  for (; n != 1; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

static int count_divisors_in_table(int n, int count) {
  int divisor_count = 0;
  for (int i = 0; i < count; i++)
    divisor_count += n % table[i] == 0;
  return divisor_count;
}

int search(int n) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    if (count_steps(rand()) == 100)
      return i;
  // CHECK: line [[@LINE-3]]: staged: its kernels run in parallel, ahead of the loop and speculatively; the rest of each iteration runs in order
  // CHECK-NEXT: kernel count_steps(rand()): runs in parallel; reused if its arguments are as predicted
  // CHECK-NEXT: predicted rand(): called ahead in order, and then undone
  // CHECK-NEXT: predicted i: computed ahead in order
  return -1;
}

long iterate_scalar(long x, int n) {
#pragma DOALL
  for (int i = 0; i < n; i++) // expected-warning {{loop-carried dependence}}
    x = count_steps(x) + 2;   // expected-note {{reads 'x'}}
  return x;
}

void iterate_in_memory(int n) {
#pragma DOALL
  for (int i = 1; i < n; i++) // expected-warning {{loop-carried dependence}}
    table[i] = count_steps(table[i - 1]); // expected-note {{reads 'table[i - 1]'}}
}

// The costly call reads the array that the loop appends to.
void append_to_input(int n) {
  int count = 0;
#pragma DOALL
  for (int i = 2; i < n; i++) // expected-warning {{loop-carried dependence}}
    if (!count_divisors_in_table(i, count)) // expected-note {{reads 'count'}}
      table[count++] = i;
}

// The unknown callee may change the table.
void call_unknown_function(int n) {
#pragma DOALL
  for (int i = 2; i < n; i++)               // expected-warning {{it calls 'report'}}
    report(count_divisors_in_table(i, 10)); // expected-note {{here}}
}
