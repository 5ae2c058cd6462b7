// Updates that differ from a reduction in one conversion, literal or callee.
#include <math.h>
#include <stdio.h>

enum { COUNT = 3000 };

static double get_sample(int i) { return (i * 37 % 1000) / 10.0 + i * 0.001; }
static double select_by_integer_part(double a, double b) {
  return (int)a > (int)b ? a : b;
}

int main(void) {
  double a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    if (get_sample(i) > (int)a)
      a = get_sample(i);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    b = (int)get_sample(i) > (int)b ? get_sample(i) : b;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    c = (signed char)(int)(get_sample(i) * 2 > c ? get_sample(i) * 2 : c);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    d = select_by_integer_part(get_sample(i), d);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    e = fmax((int)e, get_sample(i) * 0.1);
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    f = get_sample(i) + 0.5 > f ? get_sample(i) + 7.5 : f;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    if ((double[]){1, 2}[i % 2] * i > g)
      g = (double[]){9, 5}[i % 2] * i;
  printf("%.4f %.4f %.4f %.4f %.4f %.4f %.4f\n", a, b, c, d, e, f, g);

  int narrowed = 0;
  unsigned char position = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    if (i * 7 % 1500 > narrowed)
      narrowed = (unsigned char)(i * 7 % 1500);
  static int keys[COUNT];
  for (int i = 0; i < COUNT; i++)
    keys[i] = i * 7919 % 2003;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    if (keys[i] > keys[position])
      position = i;
  printf("%d %d\n", narrowed, position);

  // Taking an address moves these from scalars to memory.
  int residue = 0, best = 0, best_index = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    (void)&residue;
    residue = (residue + keys[i]) % 1009;
  }
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    (void)&best;
    if (keys[i] > best) {
      best = keys[i];
      best_index = i;
    }
  }
  printf("%d %d %d\n", residue, best, best_index);
  return 0;
}
