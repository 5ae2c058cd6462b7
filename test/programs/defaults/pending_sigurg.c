// Blocks SIGURG and raises it before a loop that may call exit; it stays pending until unblocked.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

static volatile sig_atomic_t signal_count;
static void count_signal(int number) { (void)number; signal_count++; }
int main(void) {
  sigset_t set;
  sigemptyset(&set); sigaddset(&set, SIGURG);
  signal(SIGURG, count_signal);
  sigprocmask(SIG_BLOCK, &set, NULL);
  raise(SIGURG);
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 60000; i++) { int step_count = count_steps(i + 1); if (step_count > 1000) exit(1); total += step_count; }
  int count_before = signal_count;
  sigprocmask(SIG_UNBLOCK, &set, NULL);
  printf("%ld %d %d\n", total, count_before, (int)signal_count);
  return 0;
}
