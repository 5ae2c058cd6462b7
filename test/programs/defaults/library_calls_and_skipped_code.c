// EXPECT: parallel
// Library functions that use only their arguments, and calls that never run.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tgmath.h>
#include <time.h>

enum { COUNT = 48, WIDTH = 12 };

static volatile int is_cancelled;
static int is_tracing;
static long results[COUNT];
static int table[COUNT][WIDTH];
static unsigned short seeds[COUNT][3];
static clock_t start_time;

static int compare_integers(const void *left, const void *right) {
  assert(left && right);
  return *(const int *)left - *(const int *)right;
}

static void start_timer(void) { start_time = clock(); }

static void print_results(void) {
  long checksum = 0;
  for (int i = 0; i < COUNT; i++)
    checksum = checksum * 31 % 1000003 + results[i];
  printf("%ld\n", checksum);
}

static void accumulate_indices(int draws_numbers) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    if (draws_numbers)
      rand();
    results[i] += i;
  }
}

int main(void) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    seeds[i][1] = i;
    for (int j = 0; j < WIDTH; j++)
      table[i][j] = nrand48(seeds[i]) % 30;
    qsort(table[i], WIDTH, sizeof(int), compare_integers);
    int key = i;
    const int *found = bsearch(&key, table[i], WIDTH, sizeof(int), compare_integers);
    results[i] = table[i][3] + (found ? *found : 0) + (long)(100 * sqrt((float)i) + cos(i));
  }
  print_results();

#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    char line[64], *position;
    snprintf(line, sizeof line, "%d,%d,%d", i, table[i][0], table[i][5]);
    for (char *field = strtok_r(line, ",", &position); field; field = strtok_r(NULL, ",", &position))
      results[i] += atoi(field);
  }
  print_results();

#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    if (is_cancelled)
      continue;
    if (is_tracing)
      start_timer();
    if (sizeof(int) == 1)
      __asm__("nop");
    results[i] += seeds[i][2];
  }
  accumulate_indices(0);
  print_results();
  return 0;
}
