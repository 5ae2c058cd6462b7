// Input, output, files and random numbers happen once, and an early exit has the
// sequential exit status.
// RUN: %check-plain --ranks 3 %s 9
// RUN: %check-plain --ranks 2 --mpi mpich %s 4
// RUN: %check-plain --ranks 2 %s
#include <stdio.h>
#include <stdlib.h>

struct body {
  float mass;
  char tag;
  double x;
};
typedef enum { Small, Large } scale;

static int size, rank;

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory)
    exit(9);
  return memory;
}

static double dot(const int n, const double *a, const double *b) {
  if (n == 0)
    return -1;
  double sum = 0;
#pragma DOALL
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  if (sum > 1e7) {
    puts("too large");
    exit(0);
  }
  return sum;
}

static void read_size(void) { scanf("%d", &size); }

int main(int argc, char **argv) {
  if (argc < 2) {
    puts("usage: sequential ROUNDS");
    return 3;
  }
  const int rounds = atoi(argv[1]);
  scale kind = rand() % 2;
  read_size();
  double *a = allocate(size * sizeof *a), weights[size];
  struct body bodies[size], centre = {rand() % 9, 'c', 2};
  FILE *log = fopen("log", "a");
  for (int i = 0; i < size; i++) {
    scanf("%lf", &a[i]);
    weights[i] = rand() % 5;
    bodies[i] = (struct body){i, 'a' + i, 0};
  }

  for (int round = 0; scanf("%d", &rank) == 1; round++) {
    if (rank < 0)
      continue;
    if (a[0] > 1e9 || round == rounds)
      break;
#pragma DOALL
    for (int i = 0; i < size; i++) {
      a[i] = a[i] * rank + kind;
      bodies[i].x += bodies[i].mass * centre.mass;
    }
    fprintf(log, "%d %g\n", round, dot(size - a[0] / 1e9, a, weights));
    double both = dot(size, a, a) - dot(0, a, a);
    printf("%g %c %g\n", both, bodies[size - 1].tag, bodies[size - 1].x);
  }
  while (dot(size, a, weights) > 100)
    for (int i = 0; i < size; i++)
      a[i] /= 2;
  printf("%g\n", a[1]);
  return 5;
}
