// A guard holds if the addresses of one execution show the iterations independent.
// RUN: %gcc -O1 %s -o %t.sequential && %t.sequential > %t.expected
// RUN: adppg-cc -O0 %s -o %t
// RUN: env OMP_NUM_THREADS=2 %t 2> %t.log | diff %t.expected -
// RUN: grep -E ' (holds|fails)$' %t.log | FileCheck %s --match-full-lines
#include "report_guard.h"
#include <stdlib.h>

enum { LENGTH = 4096, SIDE = 32 };
int limit;

void scale(int n, int *output, const int *input) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    output[i] = 3 * input[i] + 1;
}

void fill_rows(int row_count, int column_count, int stride, int *a) {
#pragma DOALL
  for (int i = 0; i < row_count; i++)
    for (int j = 0; j < column_count; j++)
      a[i * stride + j] = i + j;
}

void sum_columns(int row_count, int column_count, int stride, int *a) {
#pragma DOALL
  for (int j = column_count - 1; j >= 0; j--)
    for (int i = 1; i < row_count; i++)
      a[i * stride + j] ^= a[(i - 1) * stride + j] / 2;
}

void fill_tiles(int n, int tile_size, int overlap, int *a) {
#pragma DOALL
  for (int first = 0; first < n; first += tile_size) {
    int end = first + tile_size + overlap < n ? first + tile_size + overlap : n;
    for (int i = first; i < end; i++)
      a[i] = first;
  }
}

void fill_wrapping(unsigned n, unsigned step, int *a) {
#pragma DOALL
  for (unsigned i = 0; i < n; i += step)
    a[i * 65536u] = (int)i;
}

void add_limit(int n, int *a) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    a[i] = limit + 1;
}

void narrow_values(int n, char *output, const float *input) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    output[i] = (char)(input[i] > 0);
}

void eliminate_rows(int n, int pivot, int *a) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    if (i != pivot)
      for (int j = 0; j < n; j++)
        a[i * n + j] = a[i * n + j] / 2 - a[pivot * n + j] % 7;
}

void clear_chunks(int n, int chunk_count, int excess, int *a) {
#pragma DOALL
  for (int chunk = 0; chunk < chunk_count; chunk++) {
    int begin = chunk * n / chunk_count, end = (chunk + 1) * n / chunk_count;
    for (int i = begin; i < end + excess; i++)
      a[i] = chunk;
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
  RUN(scale(LENGTH, a, b));       // CHECK:      scale holds
  RUN(scale(LENGTH, a, a));       // CHECK-NEXT: scale holds
  RUN(scale(100, a + 100, a));    // CHECK-NEXT: scale holds
  RUN(scale(100, a, a + 99));     // CHECK-NEXT: scale fails
  RUN(scale(100, a, a + 1));      // CHECK-NEXT: scale fails

  RUN(fill_rows(SIDE, SIDE, SIDE, a));             // CHECK-NEXT: fill_rows holds
  RUN(fill_rows(SIDE, SIDE, -SIDE, a + 2000));     // CHECK-NEXT: fill_rows holds
  RUN(fill_rows(SIDE, 0, 0, NULL));                // CHECK-NEXT: fill_rows holds
  RUN(fill_rows(SIDE, SIDE + 1, SIDE, a));         // CHECK-NEXT: fill_rows fails
  RUN(fill_rows(SIDE, 1, 0, a));                   // CHECK-NEXT: fill_rows fails

  RUN(sum_columns(SIDE, SIDE, SIDE, a));           // CHECK-NEXT: sum_columns holds
  RUN(sum_columns(SIDE, SIDE + 1, SIDE, a));       // CHECK-NEXT: sum_columns fails

  RUN(fill_tiles(1000, 64, 0, a));                 // CHECK-NEXT: fill_tiles holds
  RUN(fill_tiles(1000, 64, 1, a));                 // CHECK-NEXT: fill_tiles fails

  RUN(fill_wrapping(1, 1, a));                     // CHECK-NEXT: fill_wrapping holds
  RUN(fill_wrapping(1 << 20, 1 << 16, a));         // CHECK-NEXT: fill_wrapping fails
  RUN(add_limit(LENGTH, a));                       // CHECK-NEXT: add_limit holds
  RUN(add_limit(1, &limit));                       // CHECK-NEXT: add_limit fails

  RUN(narrow_values(100, (char *)a, (float *)b));  // CHECK-NEXT: narrow_values holds
  RUN(narrow_values(100, (char *)b, (float *)b));  // CHECK-NEXT: narrow_values fails

  RUN(eliminate_rows(SIDE, 5, a));                 // CHECK-NEXT: eliminate_rows holds
  RUN(clear_chunks(1000, 7, 0, a));                // CHECK-NEXT: clear_chunks holds
  RUN(clear_chunks(1000, 7, 1, a));                // CHECK-NEXT: clear_chunks fails
  return 0;
}
