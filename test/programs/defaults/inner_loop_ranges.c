// Inner loops that visit other values than their headers suggest. Each row
// starts with a value that only the elements visited may lose.
#include <stdio.h>

enum { ROWS = 64, COLUMNS = 256 };

static int table[ROWS][COLUMNS];
static int weights[COLUMNS];

static void print_and_reset(void) {
  unsigned long hash = 0;
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
      hash = hash * 31 + table[i][j];
      table[i][j] = i * j + 1;
    }
  for (int j = 0; j < COLUMNS; j++)
    weights[j] += j + 1;
  printf("%lu\n", hash);
}

int main(int argc, char **argv) {
  (void)argv;
  const int down = -argc, start = 100 * argc;
  const unsigned limit = 50u * argc;
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = start; j != 20; j += down)
      table[i][j] = 7;
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = start; j < 20; j += down)
      table[i][j] = 7;
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = start; j < COLUMNS && j >= 0; j += down)
      table[i][0] += weights[j];
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = start; j < COLUMNS; j--) {
      if (j < 0)
        break;
      table[i][0] += weights[j];
    }
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j != down; j++) {
      if (j == COLUMNS)
        break;
      table[i][0] += weights[j];
    }
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = down; j < limit; j++)
      table[i][j + 1] = 7;
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (unsigned char j = 250; j < 255; j += 7)
      table[i][0] += weights[j];
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (unsigned char j = 0; j != 7; j += 3)
      table[i][0] += weights[j];
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    for (int j = 120; j > 0; j = (signed char)(j + 1))
      table[i][0] += weights[j];
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++)
    if (i << 26 < 0)
      table[i][0] += weights[(i << 26 >> 26) + 32];
  print_and_reset();
#pragma DOALL
  for (int i = 0; i < ROWS; i++) {
    int counter = 0;
    for (int j = 0; j < 8; j++) {
      counter += 0x30000000u;
      if (counter < 0)
        table[i][0] += weights[j];
    }
  }
  print_and_reset();
  return 0;
}
