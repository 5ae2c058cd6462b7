// Replaces malloc with a bump allocator over a static arena of 1 MiB, ample for the program.
// OPT: -O2 -fno-builtin
#define _GNU_SOURCE
#include <errno.h>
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
static long compute_checksum(const int *values, int count) {
  long total = 0;
  for (int i = 0; i < count; i++)
    total += (long)values[i] * (i % 13 + 1);
  return total;
}

static _Alignas(16) char arena[1 << 20];
static size_t arena_used;
void *malloc(size_t size) {
  if (size > sizeof arena) return NULL;
  size_t total = (size + 31) & ~(size_t)15, offset = __atomic_fetch_add(&arena_used, total, __ATOMIC_RELAXED);
  if (offset + total > sizeof arena) { errno = ENOMEM; return NULL; }
  memcpy(arena + offset, &size, sizeof size);
  return arena + offset + 16;
}
void free(void *block) { (void)block; }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *block, size_t size) {
  void *copy = malloc(size);
  size_t old_size;
  if (copy && block) { memcpy(&old_size, (char *)block - 16, sizeof old_size); memcpy(copy, block, old_size < size ? old_size : size); }
  return copy;
}
int main(void) {
  int *steps = malloc(60000 * sizeof *steps);
  if (!steps) return 1;
#pragma DOALL
  for (int i = 0; i < 60000; i++) steps[i] = count_steps(i + 1);
  printf("%ld\n", compute_checksum(steps, 60000));
  return 0;
}
