// Two mappings of one file alias: each iteration reads through one what the previous wrote through the other.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

int main(void) {
  int descriptor = memfd_create("ring", 0);
  if (ftruncate(descriptor, 1 << 18)) return 2;
  int *output = mmap(NULL, 1 << 18, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  int *input = mmap(NULL, 1 << 18, PROT_READ, MAP_SHARED, descriptor, 0);
#pragma DOALL
  for (int i = 1; i < 60000; i++) output[i] = input[i - 1] + count_steps(i);
  printf("%d\n", output[59999]);
  return 0;
}
