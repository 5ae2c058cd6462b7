// A transformed inner loop is empty if its bound is far below its start, whatever
// the bound's type. Generated names do not collide with those derived from `done`.
// EXPECT: parallel
#include <limits.h>
#include <stdio.h>

enum { COUNT = 200 };
static double input[COUNT][COUNT], output[COUNT][COUNT];

__attribute__((noipa)) static void multiply_int(int bound) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    for (int j = 5; j < bound; j++) {
      double sum = 0;
      for (int k = 0; k < COUNT; k++)
        sum += input[i][k] * input[k][j];
      output[i][j] += sum;
    }
}

__attribute__((noipa)) static void iterate_int(int bound) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    for (int j = 5; j < bound; j++) {
      double value = input[i][j];
      int done = 0;
      while (value < 1000 && done < 100) {
        value = value * 1.5 + 1;
        done++;
      }
      output[i][j] += done;
    }
}

__attribute__((noipa)) static void relax_int(int bound) {
  for (int k = 0; k < 8; k++)
#pragma DOALL
    for (int i = 8; i < COUNT; i++)
      for (int j = 5; j < bound; j++)
        if (output[i][j] > output[i][k] + input[k][j])
          output[i][j] = output[i][k] + input[k][j];
}

__attribute__((noipa)) static void multiply_long(long bound) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    for (int j = 5; j < bound; j++) {
      double sum = 0;
      for (int k = 0; k < COUNT; k++)
        sum += input[i][k] * input[k][j];
      output[i][j] += sum;
    }
}

__attribute__((noipa)) static void iterate_long(long bound) {
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    for (int j = 5; j < bound; j++) {
      double value = input[i][j];
      int done = 0;
      while (value < 1000 && done < 100) {
        value = value * 1.5 + 1;
        done++;
      }
      output[i][j] += done;
    }
}

__attribute__((noipa)) static void relax_long(long bound) {
  for (int k = 0; k < 8; k++)
#pragma DOALL
    for (int i = 8; i < COUNT; i++)
      for (int j = 5; j < bound; j++)
        if (output[i][j] > output[i][k] + input[k][j])
          output[i][j] = output[i][k] + input[k][j];
}

static void print_checksum(void) {
  double checksum = 0;
  for (int i = 0; i < COUNT; i++)
    for (int j = 0; j < COUNT; j++)
      checksum += output[i][j] * (i + 2 * j);
  printf("%.0f\n", checksum);
}

int main(void) {
  for (int i = 0; i < COUNT; i++)
    for (int j = 0; j < COUNT; j++)
      input[i][j] = (i * 7 + j) % 13;
  void (*int_kernels[])(int) = {multiply_int, iterate_int, relax_int};
  void (*long_kernels[])(long) = {multiply_long, iterate_long, relax_long};
  for (int kernel = 0; kernel < 3; kernel++) {
    int_kernels[kernel](INT_MIN);
    long_kernels[kernel](LONG_MIN);
    long_kernels[kernel](100 - (1L << 32));
    print_checksum();
    int_kernels[kernel](COUNT);
    long_kernels[kernel](COUNT - 3);
    print_checksum();
  }
  return 0;
}
