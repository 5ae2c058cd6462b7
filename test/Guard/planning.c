// What the compiler proves needs no test at run time.
// RUN: adppg-cc --emit %s -o %t.cpp --dump=execution 2>&1 | grep -v 'cost\|flags' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: adppg-cc --emit %s -o %t.cpp --dump=execution -fno-strict-aliasing 2>&1 | grep -v 'cost\|flags' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LAX
#include <stdlib.h>
#include <string.h>

struct node { int key; char *name; struct node *next; };
double cube[40][40][40][5];
int records[1000 * 7];

void sweep_plane(int n, int plane) {
#pragma DOALL
  for (int j = 0; j < n; j++) // CHECK: loop at line [[@LINE]]
    for (int k = 1; k < n; k++) // CHECK-NEXT: guard: true
      for (int m = 0; m < 5; m++)
        cube[plane][j][k][m] = cube[plane - 1][j + 1][k][m] + cube[plane][j][k - 1][0];
}

void scatter_fields(int n) {
#pragma DOALL
  for (int i = 70; i < n; i += 7) { // CHECK: loop at line [[@LINE]]
    records[i - 70] = records[i + 6]; // CHECK-NEXT: guard: true
    records[i + 15] = i;
  }
}

void count_keys(int n, const struct node *list, double *counts) {
#pragma DOALL
  for (int i = 0; i < n; i++) // CHECK: loop at line [[@LINE]]
    for (const struct node *p = list; p; p = p->next) // STRICT-NEXT: guard: true
      counts[i] += p->key < i; // LAX-NEXT: guard: none
}

static char *last_matches;
const char *get_last_matches(void) { return last_matches; }

int match_names(int n, const struct node *list) {
  char *confined = calloc(n, 1), *exposed = calloc(n, 1);
  last_matches = exposed;
#pragma DOALL
  for (int i = 0; i < n; i++) // CHECK: loop at line [[@LINE]]
    for (const struct node *p = list; p; p = p->next) // CHECK-NEXT: guard: true
      confined[i] |= p->name[0] == i;
#pragma DOALL
  for (int i = 0; i < n; i++) // CHECK: loop at line [[@LINE]]
    for (const struct node *p = list; p; p = p->next) // CHECK-NEXT: guard: none
      exposed[i] |= p->name[0] == i;
  int result = memcmp(confined, exposed, n);
  free(confined);
  return result;
}

void shift_copy(int n) {
  int *values = calloc(n + 1, sizeof *values), *shifted = &values[1];
#pragma DOALL
  for (int i = 0; i < n; i++) // CHECK: loop at line [[@LINE]]
    shifted[i] = values[i] + 1; // CHECK-NEXT: guard{{$}}
}
