// Runs a loop, limits RLIMIT_DATA to 512 MiB, and allocates 16 MiB.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}
static long sum_steps(int count) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < count; i++)
    total += count_steps(i + 1);
  return total;
}
static long compute_checksum(const int *values, int count) {
  long total = 0;
  for (int i = 0; i < count; i++)
    total += (long)values[i] * (i % 13 + 1);
  return total;
}

int main(void) {
  printf("%ld\n", sum_steps(60000));
  struct rlimit limit = {512 << 20, 512 << 20};
  if (setrlimit(RLIMIT_DATA, &limit)) return 2;
  int *steps = calloc(4 << 20, sizeof *steps);
  if (!steps) { puts("out of memory"); return 1; }
#pragma DOALL
  for (int i = 0; i < 60000; i++) steps[i] = count_steps(i + 1);
  printf("%ld\n", compute_checksum(steps, 60000));
  return 0;
}
