// A guard loads the pointers, lengths and subscripts that the addresses depend on.
// RUN: %gcc -O1 %s -o %t.sequential && %t.sequential > %t.expected
// RUN: adppg-cc -O0 %s -o %t
// RUN: env OMP_NUM_THREADS=2 %t 2> %t.log | diff %t.expected -
// RUN: grep -E ' (holds|fails)$' %t.log | FileCheck %s --match-full-lines
#include "report_guard.h"
#include <stdlib.h>
#include <string.h>

enum { COUNT = 64, CAPACITY = 8, LENGTH = COUNT * CAPACITY };
struct buckets { int *sizes, *values; };
struct simulation { struct buckets *buckets; };
struct node { int key; struct node *next; };

void update_buckets(int n, int is_enabled, const struct simulation *s) {
#pragma DOALL
  for (int bucket = 0; bucket < n; bucket++)
    if (is_enabled)
      for (int slot = CAPACITY * bucket; slot < CAPACITY * bucket + s->buckets->sizes[bucket]; slot++)
        s->buckets->values[slot] += slot;
}

void update_compressed_rows(int n, const int *starts, int *values) {
#pragma DOALL
  for (int row = 0; row < n; row++)
    for (int k = starts[row]; k < starts[row + 1]; k++)
      values[k] += row;
}

void scatter(int n, const int *targets, int *output) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    output[targets[i]] = i;
}

void gather(int n, const int *sources, const int *input, int *output) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    output[i] = input[sources[i]] + 1;
}

void smooth_rows(int n, int width, int **output, int **input) {
#pragma DOALL
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < width; j++)
      output[i][j] = (input[i - 1][j] + input[i + 1][j]) / 2 + 1;
}

void sum_columns(int n, int width, int **rows) {
#pragma DOALL
  for (int j = 0; j < width; j++)
    for (int i = 1; i < n; i++)
      rows[i][j] = rows[i - 1][j] / 2 + i;
}

void fill_triangle(int n, int **rows) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      rows[i][j] = i - j;
}

void measure_strings(int n, char **strings, int *lengths) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    lengths[i] = (int)strlen(strings[i]);
}

void count_keys(int n, const struct node *list, int *counts) {
#pragma DOALL
  for (int i = 0; i < n; i++) {
    int count = 0;
    for (const struct node *p = list; p; p = p->next)
      count += p->key < i;
    counts[i] = count;
  }
}

static void print_checksum(const int *a) {
  unsigned checksum = 0;
  for (int i = 0; i < LENGTH; i++)
    checksum = checksum * 31 + (unsigned)a[i];
  printf("%u\n", checksum);
}
#define RUN(call) (call, print_checksum(a))

int main(void) {
  int *a = calloc(LENGTH, sizeof *a), *b = calloc(LENGTH, sizeof *b);
  int sizes[COUNT], starts[COUNT + 1], permutation[COUNT];
  int *even_rows[COUNT], *odd_rows[COUNT], *triangle[16];
  char *strings[COUNT];
  for (int i = 0; i < COUNT; i++) {
    sizes[i] = i % (CAPACITY + 1);
    starts[i] = i / 2 * 5;
    permutation[i] = i * 37 % COUNT;
    even_rows[i] = a + permutation[i] * CAPACITY;
    odd_rows[i] = even_rows[i] + CAPACITY / 2;
    strings[i] = strdup("text");
  }
  starts[COUNT] = 200;
  for (int i = 0; i < 16; i++)
    triangle[i] = a + i * (i + 1) / 2;
  struct buckets buckets = {sizes, a};
  struct simulation simulation = {&buckets}, dangling = {(struct buckets *)8};

  RUN(update_buckets(COUNT, 1, &simulation));   // CHECK:      update_buckets holds
  RUN(update_buckets(COUNT, 0, NULL));          // CHECK-NEXT: update_buckets holds
  RUN(update_buckets(COUNT, 0, &dangling));     // CHECK-NEXT: update_buckets {{.*}}
  sizes[3] = CAPACITY + 1;
  RUN(update_buckets(COUNT, 1, &simulation));   // CHECK-NEXT: update_buckets fails

  RUN(update_compressed_rows(COUNT, starts, a)); // CHECK-NEXT: update_compressed_rows holds
  starts[9] = 0;
  RUN(update_compressed_rows(COUNT, starts, a)); // CHECK-NEXT: update_compressed_rows fails

  RUN(scatter(COUNT, permutation, a));          // CHECK-NEXT: scatter holds
  // A cached result is reused only while the table is unchanged.
  RUN(scatter(COUNT, permutation, a));          // CHECK-NEXT: scatter holds
  permutation[COUNT - 1] = permutation[0];
  RUN(scatter(COUNT, permutation, a));          // CHECK-NEXT: scatter fails
  RUN(scatter(COUNT - 1, permutation, a));      // CHECK-NEXT: scatter holds
  permutation[COUNT - 1] = (COUNT - 1) * 37 % COUNT;
  RUN(scatter(COUNT, sizes, a));                // CHECK-NEXT: scatter fails
  memcpy(a, permutation, sizeof permutation);
  RUN(scatter(COUNT, a, a));                    // CHECK-NEXT: scatter fails

  RUN(gather(COUNT, permutation, b, a));        // CHECK-NEXT: gather holds
  RUN(gather(COUNT, permutation, a + COUNT, a)); // CHECK-NEXT: gather holds
  RUN(gather(COUNT, permutation, a + COUNT - 1, a)); // CHECK-NEXT: gather fails

  RUN(smooth_rows(COUNT, 4, even_rows, odd_rows));  // CHECK-NEXT: smooth_rows holds
  RUN(smooth_rows(COUNT, 5, even_rows, odd_rows));  // CHECK-NEXT: smooth_rows fails
  RUN(smooth_rows(COUNT, 4, even_rows, even_rows)); // CHECK-NEXT: smooth_rows fails
  RUN(sum_columns(COUNT, CAPACITY, even_rows));     // CHECK-NEXT: sum_columns holds
  even_rows[7] = even_rows[20] + 1;
  RUN(sum_columns(COUNT, 4, even_rows));            // CHECK-NEXT: sum_columns fails
  even_rows[7] = even_rows[20];
  RUN(smooth_rows(COUNT, 4, even_rows, odd_rows));  // CHECK-NEXT: smooth_rows fails

  RUN(fill_triangle(16, triangle));             // CHECK-NEXT: fill_triangle holds
  triangle[9]--;
  RUN(fill_triangle(16, triangle));             // CHECK-NEXT: fill_triangle fails

  RUN(measure_strings(COUNT, strings, a));      // CHECK-NEXT: measure_strings holds
  strings[COUNT - 1] = (char *)a;
  RUN(measure_strings(COUNT, strings, a));      // CHECK-NEXT: measure_strings fails

  struct node last = {5, NULL}, first = {9, &last};
  RUN(count_keys(COUNT, &first, a));            // CHECK-NEXT: count_keys holds
  return 0;
}
