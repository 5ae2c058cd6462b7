// The program's shared library has its own event queue, with the names event_add and event_base_new.
// BUILD: $CC $OPT -DLIBRARY -fPIC -shared $SRC -o libpart.so && $CC $OPT $SRC -o prog -L. -lpart -Wl,-rpath,$PWD -lm
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LIBRARY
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
#endif

int event_add(int time);
int event_base_new(void);
#ifdef LIBRARY
static int event_total;
int event_base_new(void) { return event_total = 0; }
int event_add(int time) { return event_total += time; }
#else
int main(void) {
  event_base_new();
  printf("%d %ld\n", event_add(5), sum_steps(60000));
  return 0;
}
#endif
