// A child process, and then a signal handler, increments an element that the
// loop skips. No increment may be lost.
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 140000, COUNTER_INDEX = 131071 };

struct shared_state {
  int step_counts[COUNT];
  volatile int increment_count, stop_requested;
};

static struct shared_state private_state, *state;

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}

// At COUNTER_INDEX, i + 1 is 2 to the power 17, so step_count is 17.
static void store_long_sequences(int *step_counts) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int step_count = count_steps(i + 1);
    if (step_count > 50)
      step_counts[i] = step_count;
  }
}

static void increment_counter(int signal_number) {
  (void)signal_number;
  state->step_counts[COUNTER_INDEX]++;
  state->increment_count++;
}

static void print_lost_count(void) {
  printf("%d lost\n", state->increment_count - state->step_counts[COUNTER_INDEX]);
}

int main(void) {
  state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = fork();
  if (child == 0) {
    for (alarm(30); !state->stop_requested; usleep(100))
      increment_counter(0);
    _exit(0);
  }
  store_long_sequences(state->step_counts);
  state->stop_requested = 1;
  waitpid(child, NULL, 0);
  print_lost_count();

  state = &private_state;
  signal(SIGALRM, increment_counter);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  store_long_sequences(state->step_counts);
  signal(SIGALRM, SIG_IGN);
  print_lost_count();
  return 0;
}
