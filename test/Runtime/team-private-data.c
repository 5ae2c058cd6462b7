// Every loop here has private data or array reductions, and runs on the team.
// RUN: %gcc %s -o %t.gcc && %t.gcc > %t.expected
// RUN: adppg-cc -O1 -Werror %s -o %t
// RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ADPPG_STATS=%t.json %t > %t.out 2>&1
// RUN: cmp %t.expected %t.out && FileCheck %s < %t.json
// CHECK: "threaded_calls"
// CHECK-NOT: "threaded_calls": 0
#include <stdio.h>
#include <stdlib.h>

enum { N = 100, WIDTH = 8 };
static long output[N];
static long row[WIDTH], temporary, total;
long *heap_row;

static void print_checksum(const char *name, const long *values, int count) {
  unsigned long checksum = 0;
  for (int i = 0; i < count; i++)
    checksum = checksum * 31 + values[i];
  printf("%s %lu\n", name, checksum);
}

static long sum_squares(int seed) {
  static long squares[WIDTH], sum;
  for (int k = 0; k < WIDTH; k++)
    squares[k] = row[k] * (seed + k);
  sum = 0;
  for (int k = 0; k < WIDTH; k++)
    sum += squares[WIDTH - 1 - k] * k;
  total += seed;
  return sum;
}

static void test_statics(void) {
  static int k;
#pragma DOALL
  for (int i = 0; i < N; i++) {
    temporary = 3 * i;
    for (k = 0; k < WIDTH; k++) {
      row[k] = temporary + k;
      heap_row[k] = temporary - k;
    }
    output[i] = sum_squares(i) + heap_row[i % 2 ? 1 : 6];
  }
  print_checksum("statics", output, N);
  print_checksum("last row", row, WIDTH);
  print_checksum("last heap row", heap_row, WIDTH);
  printf("%ld %ld %d %ld\n", temporary, total, k, sum_squares(1));
}

// Shared and private members of one object.
typedef struct {
  long scale, results[N], sum, work[WIDTH];
  int minimum;
  double weight;
} State;

static void test_members(State *state) {
#pragma DOALL
  for (int i = 0; i < N; i++) {
    state->results[i] = i * state->scale;
    state->sum += i;
    state->weight += i * 0.5;
    if ((i - 40) * (i - 40) + 3 < state->minimum)
      state->minimum = (i - 40) * (i - 40) + 3;
  }
  print_checksum("members", state->results, N);
  printf("%ld %d %g\n", state->sum, state->minimum, state->weight);
}

typedef struct {
  long *work, *results;
} Buffers;

static void test_loaded_pointers(const Buffers *buffers) {
#pragma DOALL
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < WIDTH; k++)
      buffers->work[k] = i ^ k;
    output[i] = buffers->work[2] * buffers->work[7] + buffers->results[i];
  }
  print_checksum("loaded pointers", output, N);
  print_checksum("last work", buffers->work, WIDTH);
}

// Two rows of the table are the same, and one is missing.
static void test_row_table(void) {
  long **rows = calloc(6, sizeof *rows);
  for (int r = 0; r < 4; r++)
    rows[r] = calloc(WIDTH, sizeof **rows);
  rows[4] = rows[1];
#pragma DOALL
  for (int i = 0; i < N; i++)
    rows[i * i % 5][i % WIDTH] += i;
  for (int r = 0; r < 4; r++)
    print_checksum("row table", rows[r], WIDTH);
}

static void test_interleaved_reductions(void) {
  struct {
    double sum;
    int count, center;
  } clusters[4] = {{0, 0, 1}, {0, 0, 2}, {0, 0, 3}, {0, 0, 4}};
#pragma DOALL
  for (int i = 0; i < N; i++) {
    int nearest = i * 7 % 11 & 3;
    clusters[nearest].sum += i * clusters[nearest].center;
    clusters[nearest].count++;
  }
  for (int c = 0; c < 4; c++)
    printf("%g %d %d\n", clusters[c].sum, clusters[c].count,
           clusters[c].center);
}

// The scratch array and the output are parts of one block.
static void test_shared_block(long *work, long *results) {
#pragma DOALL
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < WIDTH; k++)
      work[k] = i + k;
    results[i] = work[1] * work[5];
  }
  print_checksum("shared block", work, WIDTH + N);
}

// The histogram is large enough for the team to share its merge.
static void test_large_histogram(void) {
  enum { BIN_COUNT = 40001 };
  long *bins = calloc(BIN_COUNT, sizeof *bins);
#pragma DOALL
  for (int i = 0; i < 3 * BIN_COUNT; i++)
    bins[i * 7919L % BIN_COUNT] += i;
  print_checksum("histogram", bins, BIN_COUNT);
}

int main(void) {
  heap_row = malloc(WIDTH * sizeof *heap_row);
  test_statics();
  State state = {.scale = 5, .sum = 1, .minimum = 1000};
  test_members(&state);
  long *block = calloc(WIDTH + N, sizeof *block);
  test_shared_block(block, block + WIDTH);
  test_loaded_pointers(&(Buffers){heap_row, block});
  test_row_table();
  test_interleaved_reductions();
  test_large_histogram();
  return 0;
}
