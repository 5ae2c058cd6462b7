// abort() ends the program after a SIGABRT handler returns. A handler with
// SA_RESETHAND runs once.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void report_signal(int signal_number) {
  if (write(STDOUT_FILENO, "handler\n", 8) < 0)
    _exit(signal_number);
}

int main(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    total += i % 7;
  struct sigaction action = {.sa_handler = report_signal,
                             .sa_flags = SA_RESETHAND};
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  sigaction(SIGUSR1, NULL, &action);
  printf("%ld %d\n", total, action.sa_handler == SIG_DFL);
  fflush(stdout);
  signal(SIGABRT, report_signal);
  abort();
}
