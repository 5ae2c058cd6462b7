// A late iteration aborts. The file has the lines that were flushed before
// that, and none of those that were still in the stream's buffer.
#include <stdio.h>
#include <stdlib.h>

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

int main(void) {
  FILE *log_file = fopen("steps.txt", "w");
#pragma DOALL
  for (int i = 1; i < 60000; i++) {
    if (count_steps(i) > 280)
      fprintf(log_file, "%d\n", i);
    if (i == 35000)
      fflush(log_file);
    if (i == 55000)
      abort();
  }
  return 0;
}
