// Two names of one array leave the loop to the inspector.
// RUN: adppg-cc --emit %s -o %t.cpp --dump=execution 2>&1 | FileCheck %s
// CHECK: guard: none
int values[1000] = {1};
extern int same_values[1000] __attribute__((alias("values")));

void propagate_values(void) {
#pragma DOALL
  for (int i = 1; i < 1000; i++)
    values[i] = same_values[i - 1];
}
