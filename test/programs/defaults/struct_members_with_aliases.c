// Structs whose members must stay in memory while a marked loop runs.
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100 };
struct pair { long first, second; };

static long output[COUNT];
static struct pair shared, at_exit;
static struct pair *remembered;

static void remember_pair(struct pair *pair) { remembered = pair; }
static long read_shared(void) { return shared.first; }
static void print_at_exit(void) { printf("%ld\n", at_exit.first); }
static void print_output(void) {
  long checksum = 0;
  for (int i = 0; i < COUNT; i++)
    checksum = checksum * 31 % 1000003 + output[i];
  printf("%ld\n", checksum);
}

int main(void) {
  struct pair captured = {0, 0};
  remember_pair(&captured);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    captured.first += i;
    output[i] = remembered->first;
  }
  print_output();

  struct pair late = {0, 0};
  const struct pair *alias = &captured;
  for (int pass = 0; pass < 2; pass++) {
#pragma DOALL
    for (int i = 0; i < COUNT; i++) {
      late.second += i;
      output[i] = alias->second;
    }
    alias = &late;
  }
  print_output();

#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    shared.first += i;
    output[i] = read_shared();
  }
  print_output();

  union { int integer; float real; } bits = {0};
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    bits.real = i;
    output[i] = bits.integer;
  }
  print_output();

  struct pair left = {0, 0};
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    left.first += i;
    if (left.first > 500)
      goto done;
  }
done:
  printf("%ld\n", left.first);

  atexit(print_at_exit);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    at_exit.first = i;
    if (i == 60)
      exit(3);
  }
  return 0;
}
