// The handler of a fault in sequential code sees what a loop has computed.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { COUNT = 100000 };
static int step_counts[COUNT];
static int *volatile null_pointer;

static void handle_fault(int signal_number) {
  printf("signal %d, last %d\n", signal_number, step_counts[COUNT - 1]);
  fflush(stdout);
  _exit(3);
}

__attribute__((no_sanitize("null"))) int main(void) {
  signal(SIGSEGV, handle_fault);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int step_count = 0;
    for (long value = i + 1; value != 1; step_count++)
      value = value % 2 ? 3 * value + 1 : value / 2;
    step_counts[i] = step_count;
  }
  return *null_pointer;
}
