// Has a 24 MiB thread-local work array, and one thread.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

_Thread_local int work[6 << 20];
int main(void) {
  for (int i = 0; i < 1000; i++) work[i * 6000] = i;
  printf("%ld %ld\n", sum_steps(60000), compute_checksum(work, 6 << 20));
  return 0;
}
