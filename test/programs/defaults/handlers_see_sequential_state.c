// Handlers of signals that an iteration or an assertion raises see the data as
// the sequential program has it at that moment.
#define _GNU_SOURCE
#include <assert.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 60000 };

static int step_counts[COUNT], marks[COUNT];
static sigjmp_buf recovery;

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

static void print_totals(int signal_number) {
  long total = 0, mark_count = 0;
  for (int i = 0; i < COUNT; i++) {
    total += step_counts[i];
    mark_count += marks[i];
  }
  printf("signal %d: %ld, %ld\n", signal_number, total, mark_count);
  siglongjmp(recovery, 1);
}

static void fill_then_assert(void) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    step_counts[i] = count_steps(i + 1);
  assert(step_counts[0] < 0);
}

static void assert_in_loop(void) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    assert(i != COUNT / 3);
    marks[i] += count_steps(i + 1);
  }
}

static void divide_in_loop(void) {
  feenableexcept(FE_DIVBYZERO);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    marks[i] += count_steps(i + 1) + (int)(1.0 / (i - COUNT * 3 / 4));
}

int main(void) {
  static void (*const cases[])(void) = {fill_then_assert, assert_in_loop,
                                        divide_in_loop};
  static const int signals[] = {SIGABRT, SIGABRT, SIGFPE};
  for (volatile int k = 0; k < 3; k++) {
    signal(signals[k], print_totals);
    if (sigsetjmp(recovery, 1) == 0)
      cases[k]();
  }
  return 0;
}
