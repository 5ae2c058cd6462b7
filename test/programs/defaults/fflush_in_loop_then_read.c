// Writes large primes to a file and calls fflush after each line. A second
// stream counts the lines while the first is still open.
// EXPECT: parallel
#include <stdio.h>

static int is_prime(int value) {
  for (int divisor = 2; divisor * divisor <= value; divisor++)
    if (value % divisor == 0)
      return 0;
  return 1;
}

int main(void) {
  FILE *writer = fopen("primes.txt", "w");
  if (!writer)
    return 2;
#pragma DOALL
  for (int i = 2; i < 200000; i++)
    if (is_prime(i) && i % 1000 == 1) {
      fprintf(writer, "%d\n", i);
      fflush(writer);
    }
  FILE *reader = fopen("primes.txt", "r");
  int line_count = 0;
  for (int character; (character = fgetc(reader)) != EOF;)
    line_count += character == '\n';
  printf("%d lines\n", line_count);
  fclose(reader);
  fclose(writer);
  return 0;
}
