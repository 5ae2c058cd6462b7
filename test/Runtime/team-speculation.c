// Speculative loops on a team: those that commit, and those that roll back.
// RUN: %gcc %s -o %t.gcc && adppg-cc -O1 -Werror %s -o %t
// RUN: export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ADPPG_STATS=%t.json
// RUN: compare() { \
// RUN:   %t.gcc $1 > %t.expected; timeout 60 %t $1 > %t.out 2> %t.err; \
// RUN:   cmp %t.expected %t.out; }
// RUN: expect_threaded() { compare $1; test ! -s %t.err; \
// RUN:   test $(grep -o "\"threaded_calls\": $2" %t.json | wc -l) = 1; }
// RUN: expect_rollback() { compare $1; \
// RUN:   not grep '"threaded_calls": [1-9]' %t.json; }
//
// RUN: expect_threaded scratch 2
// RUN: expect_threaded varying 2
// RUN: expect_threaded disjoint 2
// RUN: expect_threaded library 2
// RUN: expect_threaded lazy 2
// RUN: expect_threaded modular 2
//
// The first call stops logging too early; the second logs every access.
// RUN: expect_threaded late-growth 1
// The first call reaches the initializer in a task.
// RUN: expect_threaded late-lazy 1
//
// RUN: expect_rollback conflict && FileCheck %s < %t.err
// CHECK: warning: loop runs sequentially{{.*}}'stack'
// CHECK-NOT: warning
// RUN: expect_rollback library-conflict
// RUN: expect_rollback fault
// RUN: expect_rollback hang
// RUN: expect_rollback negative
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 90, WIDTH = 32 };
static long output[N];

static void print_checksum(const long *values, int count) {
  unsigned long checksum = 0;
  for (int i = 0; i < count; i++)
    checksum = checksum * 31 + values[i];
  printf("%lu\n", checksum);
}

static void insert_sorted(long *values, int count, long value) {
  while (count > 0 && values[count - 1] > value) {
    values[count] = values[count - 1];
    count--;
  }
  values[count] = value;
}

// Iteration i sorts lengths[i] values.
static void sort_windows(long *window, const int *lengths) {
#pragma DOALL
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < lengths[i]; k++)
      insert_sorted(window, k, (i * 31 + k * 17) % 101);
    output[i] += window[lengths[i] / 2];
  }
  print_checksum(window, WIDTH);
}

static int compare_values(const void *left, const void *right) {
  return *(const long *)left - *(const long *)right;
}

// Returns `value`, which the compiler cannot tell.
static int hide_value(int value) {
  int root = 0;
  while (root * root < value * value)
    root++;
  return root;
}

// Clears the first `cleared_count` values, and uses the first WIDTH.
static void sort_counts(long *counts, const int *lengths, int cleared_count) {
#pragma DOALL
  for (int i = 0; i < N; i++) {
    const int width = hide_value(WIDTH);
    memset(counts, 0, hide_value(cleared_count) * sizeof *counts);
    for (int k = 0, slot = i; k < lengths[i] - 9; k++, slot = slot * 5 + 1)
      counts[slot %= width] = i + k;
    qsort(counts, width, sizeof *counts, compare_values);
    output[i] += counts[width / 2] + counts[width - 1];
  }
  print_checksum(counts, WIDTH);
}

static int count_steps(long value) {
  int count = 0;
  for (; value != 1; count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return count;
}

// With an offset, each iteration reads what the previous one wrote. The initial
// values are 0, by which one cannot divide and for which count_steps() does not
// terminate.
static void chain_values(long *stack, int offset, char mode) {
#pragma DOALL
  for (int i = 1; i < N; i++) {
    int position = 0;
    while (position < i)
      position++;
    stack[position] = i;
    long previous = stack[position - offset];
    output[i] += mode == 'f'   ? 1000 / previous
                 : mode == 'h' ? count_steps(previous)
                               : previous;
  }
  print_checksum(stack, N);
}

static long look_up_square(int index) {
  static long squares[WIDTH];
  static int is_initialized;
  if (!is_initialized) {
    for (int k = 0; k < WIDTH; k++)
      squares[k] = k * k;
    is_initialized = 1;
  }
  return squares[index % WIDTH];
}

static void add_squares(int first) {
#pragma DOALL
  for (int i = 0; i < N; i++)
    output[i] += i < first ? 1 : look_up_square(i);
}

static void sum_residues(int shift) {
  long sum = 0;
#pragma DOALL
  for (int i = 0; i < N; i++) {
    output[i] += i;
    sum = (sum + (i * i - shift * i)) % 97;
  }
  printf("%ld\n", sum);
}

int main(int argc, char **argv) {
  const char *mode = argv[argc - 1];
  long *buffer = calloc(N, sizeof *buffer);
  int lengths[N];
  for (int i = 0; i < N; i++)
    lengths[i] = !strcmp(mode, "varying")       ? 1 + i * 7 % WIDTH
                 : !strcmp(mode, "late-growth") ? (i % 30 < 20 ? 8 : WIDTH)
                                                : WIDTH;
  for (int round = 0; round < 2; round++) {
    memset(buffer, 0, N * sizeof *buffer);
    buffer[0] = 1;
    if (strstr("scratch varying late-growth", mode))
      sort_windows(buffer, lengths);
    else if (strstr("disjoint conflict fault hang", mode))
      chain_values(buffer, mode[0] != 'd', mode[0]);
    else if (strstr(mode, "library"))
      sort_counts(buffer, lengths, strstr(mode, "conflict") ? 2 : WIDTH);
    else if (strstr(mode, "lazy"))
      add_squares(strstr(mode, "late") ? N / 2 : 0);
    else
      sum_residues(mode[0] == 'n' ? 50 : 0);
    print_checksum(output, N);
  }
  return 0;
}
