// MPI leaves no trace in the descriptors, signals, environment or C library
// state that a program can observe.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_sum(int modulus) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < 2000000; i++)
    total += i % modulus;
  printf("%ld\n", total);
}

static void ignore_signal(int signal_number) { (void)signal_number; }

int main(void) {
  int initial_errno = errno;
  printf("errno %d, flags %d, optind %d, locale %s\n", initial_errno,
         fetestexcept(FE_ALL_EXCEPT), optind, setlocale(LC_ALL, NULL));
  printf("%d\n", rand());
  printf("%ld\n", lrand48());
  printf("first descriptor %d\n", open("/dev/null", O_RDONLY));
  printf("rank variables %d\n", getenv("PMI_RANK") || getenv("PMIX_RANK"));
  printf("default %d\n", signal(SIGSEGV, ignore_signal) == SIG_DFL);
  printf("handler %d\n", signal(SIGSEGV, SIG_DFL) == ignore_signal);
  struct sigaction action;
  sigaction(SIGHUP, NULL, &action);
  printf("not caught %d\n",
         action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);

  for (int descriptor = 3; descriptor < 200; descriptor++)
    dup2(STDOUT_FILENO, descriptor);
  print_sum(3);
  for (int descriptor = 3; descriptor < 8192; descriptor++)
    close(descriptor);
  print_sum(5);
  printf("wait %d\n", wait(NULL));

  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  int signal_descriptor = signalfd(-1, &signals, 0);
  kill(getpid(), SIGTERM);
  print_sum(7);
  struct signalfd_siginfo info;
  if (read(signal_descriptor, &info, sizeof info) > 0)
    printf("signal %d\n", info.ssi_signo);
#if __GLIBC_PREREQ(2, 34)
  closefrom(3);
#endif
  print_sum(11);

  fflush(stdout);
  raise(SIGUSR2);
  return 0;
}
