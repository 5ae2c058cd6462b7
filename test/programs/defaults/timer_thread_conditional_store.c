// A SIGEV_THREAD timer, whose thread the C library creates, writes an element that the loop skips.
#define _GNU_SOURCE
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int count_steps(long value) {
  int step_count = 0;
  for (; value != 1; step_count++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return step_count;
}
static long compute_checksum(const int *values, int count) {
  long total = 0;
  for (int i = 0; i < count; i++)
    total += (long)values[i] * (i % 13 + 1);
  return total;
}

static int steps[200000];
static sem_t finished;
static void mark_element(union sigval value) { steps[131071] = value.sival_int; sem_post(&finished); }
int main(void) {
  sem_init(&finished, 0, 0);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = mark_element, .sigev_value.sival_int = 77};
  struct itimerspec delay = {{0, 0}, {0, 8000000}};
  timer_t timer;
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &delay, NULL);
#pragma DOALL
  for (int i = 0; i < 200000; i++) { int step_count = count_steps(i + 1); if (step_count > 50) steps[i] = step_count; }
  sem_wait(&finished);
  printf("%d %ld\n", steps[131071], compute_checksum(steps, 200000));
  return 0;
}
