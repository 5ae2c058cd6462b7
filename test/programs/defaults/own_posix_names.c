// The program and its shared library define names that ISO C does not reserve,
// and that MPI and the runtime use. The library calls back into the executable.
// BUILD: $CC $OPT -std=c11 -DLIBRARY -fPIC -shared $SRC -o libown.so && $CC $OPT -std=c11 -rdynamic $SRC -o prog -L. -lown -Wl,-rpath,$PWD
#include <stdio.h>

int send(int value);
int socket(int value);

#ifdef LIBRARY
int socket(int value) { return send(value) + 1; }
int poll(void) { return puts("own poll"); }
int readlink(void) { return puts("own readlink"); }
#else
int time[4] = {1, 2, 3, 4}, select = 5, getpid = 6;
double signal[2] = {7, 8};

int send(int value) { return value * 2; }
int read(void) { return puts("own read"); }
int write(void) { return puts("own write"); }
int open(void) { return puts("own open"); }
int close(void) { return puts("own close"); }
int getline(void) { return puts("own getline"); }
int sched_yield(void) { return puts("own sched_yield"); }
int event_add(void) { return puts("own event_add"); }

int main(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    total += time[i % 4] * (i % select) + getpid;
  printf("%ld %d %g\n", total, socket(20), signal[1]);
  return read() < 0 || close() < 0;
}
#endif
