// Loop headers that depend on what the loop changes, through a callee or an
// alias.
#include <stdio.h>

enum { COUNT = 4000 };

static int position;
static int cells[COUNT];

static int get_limit(void) { return COUNT - position; }

static void mark_cells(int *marks, const int *step) {
#pragma DOALL
  for (int i = 0; i < COUNT; i += *step)
    marks[i] = 3;
}

int main(void) {
  long total = 0;
#pragma DOALL
  for (position = 0; position < get_limit(); position++)
    total += position;
  printf("%ld %d\n", total, position);

  cells[100] = 1;
  mark_cells(cells, &cells[100]);
  for (int i = 0; i < COUNT; i++)
    total += cells[i] * i;
  printf("%ld\n", total);

  // A step with a narrowing conversion ends the loop before its bound.
#pragma DOALL
  for (int i = 100; i > 0; i = (signed char)(i + 1))
    total += i;
  printf("%ld\n", total);
  return 0;
}
