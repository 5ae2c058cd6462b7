// Library calls whose strings span more than the element that the argument
// addresses. The formats decide which arguments are strings.
// EXPECT: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { COUNT = 500, WIDTH = 16 };

static int words[4 * COUNT], numbers[COUNT], offsets[COUNT], quotients[COUNT];
static wchar_t wide[4 * COUNT];
static char payload[8];

int main(void) {
  char *labels = calloc(COUNT, WIDTH);
  long total = 0;
  for (int i = 0; i < COUNT; i++) {
    sprintf((char *)&words[4 * i], "%d and more", i);
    wcscpy(&wide[4 * i], i % 2 ? L"abc" : L"de");
    quotients[i] = i;
  }
  strcpy(payload, "0x123");
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    snprintf(labels + i * WIDTH, WIDTH, "%*d %ls", 4, i, &wide[4 * i]);
    total += strlen((char *)&words[4 * i]);
  }
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    sscanf(labels + i * WIDTH, "%d %*[^]c]%n", &numbers[i], &offsets[i]);
    const double marked = nan(payload);
    long bits;
    memcpy(&bits, &marked, sizeof bits);
    total += bits & 0xfff;
    total += isnan(remquo(5.0, i % 2 * 2.0, &quotients[i]));
  }
  for (int i = 0; i < COUNT; i++)
    total = total * 3 % 1000003 + numbers[i] + offsets[i] + quotients[i];
  printf("%ld %s\n", total, labels + (COUNT - 1) * WIDTH);
  return 0;
}
