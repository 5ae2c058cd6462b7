// Pointers that a loop copies or compares without loading them as pointers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 2000 };

struct entry {
  int *target;
  int weight;
};

static void copy_bytes(void *destination, const void *source, size_t size) {
  for (size_t k = 0; k < size; k++)
    ((char *)destination)[k] = ((const char *)source)[k];
}

static int count_matches(int **table, const int *values) {
  int match_count = 0;
  for (int i = 0; i < COUNT; i++)
    match_count += table[i] == &values[i];
  memset(table, 0, COUNT * sizeof *table);
  return match_count;
}

int main(void) {
  int *values = calloc(COUNT, sizeof *values);
  int **table = calloc(COUNT, sizeof *table);
  struct entry *entries = calloc(COUNT, sizeof *entries);
  char *buffer = (char *)table;
  for (int i = 0; i < COUNT; i++)
    entries[i] = (struct entry){&values[i % 2 ? i : 0], values[i] = i};

#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int *element = &values[i];
    copy_bytes(buffer + i * sizeof element, &element, sizeof element);
  }
  printf("%d\n", count_matches(table, values));
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int *element = &values[i];
    memcpy(buffer + i * sizeof element, &element, sizeof element);
  }
  printf("%d\n", count_matches(table, values));
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    union {
      int *pointer;
      uintptr_t bits;
    } both;
    both.pointer = &values[i];
    const uintptr_t bits = both.bits;
    memcpy(buffer + i * sizeof bits, &bits, sizeof bits);
  }
  printf("%d\n", count_matches(table, values));

  long total = 0;
  const void *untyped = entries;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    int *element;
    copy_bytes(&element, (const char *)untyped + i * sizeof(struct entry),
               sizeof element);
    total += *element;
  }
  printf("%ld\n", total);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    struct entry copy = entries[i];
    copy.weight++;
    total += copy.target == values ? copy.weight : 0;
  }
  printf("%ld\n", total);
  return 0;
}
