// On a team, output appears in iteration order, and the earliest iteration that
// terminates the program wins, even if later ones hang or fault.
// RUN: mkdir -p %t.gcc %t.team && %gcc %s -o %t.gcc/prog
// RUN: adppg-cc %may-crash --mpicxx=mpicxx.mpich -O2 %s -o %t.team/prog
// RUN: compare() { \
// RUN:   local mode=$1; shift; \
// RUN:   (cd %t.gcc && exec ./prog $mode > out 2> err) || echo $? >> %t.gcc/out; \
// RUN:   (cd %t.team && exec "$@" ./prog $mode > out 2> err) || echo $? >> %t.team/out; \
// RUN:   sed -i '/^adppg: error: /d' %t.team/err; \
// RUN:   for file in out err log; do cmp %t.gcc/$file %t.team/$file; done; \
// RUN: }; ulimit -c 0; export OMP_WAIT_POLICY=passive ADPPG_STATS=%t.json
// RUN: compare print env OMP_NUM_THREADS=3 timeout 60
// RUN: FileCheck %s -DKIND=threaded < %t.json
// RUN: for mode in exit assert fault; do compare $mode env OMP_NUM_THREADS=3 timeout 60; done
// RUN: compare print env ADPPG_MEMORY=shared %mpirun-mpich -n 2
// RUN: FileCheck %s -DKIND=split < %t.json
// RUN: for mode in exit assert fault; do compare $mode env ADPPG_MEMORY=shared %mpirun-mpich -n 2; done
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 60 };
static long starts[N];
static FILE *log_file;

// Does not terminate for 0.
static int count_collatz_steps(long n) {
  int count = 0;
  for (; n != 1; count++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}

static void print_row(int i) {
  printf("%d %.3f", i, i / 7.0);
  putchar(' ');
  puts("row");
  fputs("to ", stderr);
  fprintf(stderr, "stderr %d\n", i);
  fputc('a' + i % 26, log_file);
  fwrite(&starts[i], sizeof starts[i], 1, log_file);
  if (i % 7 == 0)
    fflush(stdout);
}

int main(int argc, char **argv) {
  char mode = argv[argc - 1][0];
  log_file = fopen("log", "w");
  for (int i = 0; i < N; i++)
    starts[i] = i < 25 ? i + 1 : i == 25 ? -1 : 0;
  if (mode == 'p') {
    // The first task's output exceeds the buffer, and is spilled to a file.
#pragma DOALL
    // CHECK: "line": [[@LINE+1]], {{.*}} "[[KIND]]_calls": 1,
    for (int i = N - 1; i >= 0; i--) {
      print_row(i);
      printf("%*d\n", i == N - 1 ? 5000000 : 2000, i);
    }
  } else if (mode == 'e') {
#pragma DOALL P=SS
    for (int i = 0; i < N; i++) {
      print_row(i);
      if (starts[i] < 0 || i == N - 1)
        exit(i);
      printf("%d\n", count_collatz_steps(starts[i]));
    }
  } else if (mode == 'a') {
#pragma DOALL
    for (int i = 0; i < N; i++) {
      print_row(i);
      assert(starts[i] >= 0);
      printf("%ld\n", 100 / starts[i]);
    }
  } else {
#pragma DOALL
    for (int i = 0; i < N; i++) {
      print_row(i);
      printf("%ld\n", 100 / (starts[i] + 1));
      assert(starts[i] != 0);
    }
  }
  return 0;
}
