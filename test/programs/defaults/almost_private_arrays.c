// Arrays that look private to an iteration, but carry a value from an earlier
// one.
#include <stdio.h>
#include <string.h>

enum { COUNT = 600, SIZE = 16 };

static int flags[SIZE] = {0, 1, 0, 1, 1, 0, 1, 1, 0, 1};
static long results[COUNT];

static void print_results(void) {
  unsigned long hash = 0;
  for (int i = 0; i < COUNT; i++)
    hash = hash * 31 + results[i];
  printf("%lu\n", hash);
}

int main(int argc, char **argv) {
  (void)argv;
  int shifted[SIZE + 1], ranged[SIZE], wide[SIZE], changed[SIZE];
  for (int j = 0; j < SIZE; j++)
    shifted[j] = shifted[j + 1] = ranged[j] = wide[j] = changed[j] = j + 5;
  flags[0] = argc - 1;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    for (int j = 1; j < SIZE; j++)
      if (flags[j])
        shifted[j] = shifted[j - 1] = 0, shifted[j] = i;
    for (int j = 1; j < SIZE; j++)
      if (flags[j] && j < SIZE - 1)
        results[i] += shifted[j + 1];
  }
  print_results();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    for (int j = 0; j < SIZE; j++)
      if ((unsigned)(j - 1) < SIZE)
        ranged[j] = i;
    for (int j = 0; j < SIZE; j++)
      results[i] += ranged[j];
  }
  print_results();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    __int128 even = i % 2 == 0, odd = i % 2;
    if (even)
      wide[0] = i;
    if (odd)
      results[i] += wide[0];
  }
  print_results();
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int state = i % 3;
    for (int j = 0; j < 2; j++) {
      if (state > 0)
        changed[j] = i;
      state = state * state + (j == 1);
    }
    if (state > 0)
      results[i] += changed[0];
  }
  print_results();

  // The second half is private, until the next round reads it.
  int halves[2][SIZE] = {{1}, {2}};
  for (int round = 0; round < 3; round++) {
    const int own = round % 2;
#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
      halves[own][0] = i + round;
      results[i] += halves[own][0] * halves[own ^ 1][0];
    }
  }
  print_results();

  char label[SIZE] = "first";
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    snprintf(label, i % 50 == 0 ? SIZE : 0, "%d", i);
    results[i] += strlen(label);
  }
  print_results();
  return 0;
}
