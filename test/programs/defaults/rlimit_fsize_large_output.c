// Sets RLIMIT_FSIZE to 1 MiB and writes 15 MB to /dev/null from a loop; devices have no size limit.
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

int main(void) {
  FILE *trace = fopen("/dev/null", "w");
  struct rlimit limit = {1 << 20, 1 << 20};
  if (setrlimit(RLIMIT_FSIZE, &limit)) return 2;
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 60000; i++) {
    int step_count = count_steps(i + 1);
    fprintf(trace, "%250d\n", step_count);
    total += step_count;
  }
  printf("%ld %d\n", total, fclose(trace));
  return 0;
}
