// A shared library's constructor takes an exclusive flock on the working directory, to allow one instance.
// BUILD: $CC $OPT -DLIBRARY -fPIC -shared $SRC -o libpart.so && $CC $OPT $SRC -o prog -L. -lpart -Wl,-rpath,$PWD -lm
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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

int get_count(void);
#ifdef LIBRARY
__attribute__((constructor)) static void lock_directory(void) {
  if (flock(open(".", O_RDONLY), LOCK_EX | LOCK_NB)) { puts("already running"); exit(9); }
}
int get_count(void) { return 60000; }
#else
int main(void) { printf("%ld\n", sum_steps(get_count())); return 0; }
#endif
