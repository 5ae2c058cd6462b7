// A loop reloads a pointer that it has stored, under another name for the table.
#include <stdio.h>

enum { COUNT = 64 };
static long cells[COUNT], shared_cell;
static long *table[COUNT];

static void redirect_and_update(long **written, long **read, long *target) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    written[i] = target;
    long value = *read[i];
    for (int step = 0; step < 20000; step++)
      value = (value * 31 + i) % 1000003;
    *read[i] = value;
  }
}

int main(void) {
  for (int i = 0; i < COUNT; i++)
    table[i] = &cells[i];
  redirect_and_update(table, table, &shared_cell);
  printf("%ld %ld\n", shared_cell, cells[1]);
  return 0;
}
