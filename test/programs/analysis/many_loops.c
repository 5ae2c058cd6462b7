// A function with so many loops that each is generated in a function of its
// own.
#include <stdio.h>

#define UPDATE                                                                 \
  _Pragma("DOALL") for (i = 0; i < count; i++) {                               \
    data[i] = (data[i] * 3 + sum) % 1009;                                      \
  }                                                                            \
  sum += data[i / 2];
#define REPEAT6(code) code code code code code code

int main(void) {
  int data[64] = {1, 2, 3}, count = 64, sum = 1, i;
  REPEAT6(REPEAT6(UPDATE))
  printf("%d %d\n", sum, data[2]);
  return 0;
}
