// usage: cpu-limit MILLISECONDS PROGRAM [ARGUMENT...]
// Runs PROGRAM, which receives SIGPROF after MILLISECONDS of CPU time. Unlike a
// wall-clock timeout, this does not depend on the machine's load.
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

int main(int ArgumentCount, char **Arguments) {
  if (ArgumentCount < 3)
    return 125;
  const long Milliseconds = atol(Arguments[1]);
  const struct itimerval Timer = {
      .it_value = {Milliseconds / 1000, Milliseconds % 1000 * 1000}};
  if (setitimer(ITIMER_PROF, &Timer, NULL) == 0)
    execv(Arguments[2], Arguments + 2);
  return 125;
}
