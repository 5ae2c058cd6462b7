// A loop that may call exit() is rolled back only if something can see its data
// afterwards. Each observer must find the sequential state.
// RUN: export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
// RUN: check() { \
// RUN:   adppg-cc --mpicxx=mpicxx.mpich -O1 -D$1 %s -o %t && ADPPG_STATS=%t.json %t %t.data > %t.out; \
// RUN:   FileCheck %s --check-prefix=$1 < $2; \
// RUN: }
// RUN: check NONE %t.json
// RUN: check HANDLER %t.out
// RUN: check DESTRUCTOR %t.out
// RUN: : > %t.data && check MAPPING %t.data
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 12 };
static char buffer[N + 1] = "............";

// HANDLER: xxxxx.......
// DESTRUCTOR: xxxxx.......
// MAPPING: xxxxx.......
#ifdef DESTRUCTOR
__attribute__((destructor))
#endif
void print_buffer(void) { puts(buffer); }

static void fill_until(char *marks, int last) {
#pragma DOALL
  // NONE: "line": [[@LINE+1]], "calls": 1, {{.*}} "threaded_calls": 1,
  for (int i = 0; i < N; i++) {
    if (i == last)
      exit(0);
    marks[i] = 'x';
  }
}

int main(int argc, char **argv) {
  char *marks = buffer;
  int file = open(argv[argc - 1], O_RDWR);
#if defined NONE
  fill_until(marks, N);
#elif defined HANDLER
  atexit(print_buffer);
#elif defined MAPPING
  if (write(file, buffer, N) != N)
    return 1;
  marks = mmap(NULL, N, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
#endif
  close(file);
  fill_until(marks, 5);
  return 1;
}
