// A footprint is a superset. The pages of it that the loop never accesses may
// be inaccessible, read-only, or part of another mapping.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNT = 32768, BYTES = COUNT * sizeof(int) };

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

static void fill_table(int *table) {
  for (int i = 0; i < COUNT; i++)
    table[i] = i % 1000 + 1;
}

// The subscript cannot be inspected, so the footprint is the whole object.
static long sum_lookups(const int *table) {
  long total = 0;
#pragma DOALL
  for (int i = 1; i <= COUNT; i++)
    total += table[count_steps(i) * 97 % COUNT];
  return total;
}

static long repair_table(int *table) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int step_count = count_steps(table[i]);
    if (step_count > 1000)
      table[i] = 1;
    total += step_count;
  }
  return total;
}

int main(void) {
  long page_size = sysconf(_SC_PAGESIZE);
  int *block = aligned_alloc(page_size, 2 * BYTES);
  fill_table(block);
  mprotect(block, BYTES, PROT_READ);
  printf("read-only heap block %ld\n", repair_table(block));
  mprotect(block + COUNT, page_size, PROT_NONE);
  printf("guard page %ld\n", sum_lookups(block));
  mprotect(block, 2 * BYTES, PROT_READ | PROT_WRITE);

  FILE *file = tmpfile();
  fwrite(block, 1, BYTES, file);
  fflush(file);
  int *mapped = mmap(NULL, 4 * BYTES, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  printf("mapping longer than its file %ld\n", sum_lookups(mapped));

  int *halves = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill_table(halves);
  mprotect(halves, BYTES / 2, PROT_READ);
  printf("two protections %ld\n", sum_lookups(halves));
  return 0;
}
