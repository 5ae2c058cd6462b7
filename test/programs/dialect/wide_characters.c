// Wide characters are typedefs in C, but distinct types in C++.
#include <stdio.h>
#include <uchar.h>
#include <wchar.h>

enum { COUNT = 1000 };
static long values[COUNT];

int main(void) {
  const char16_t *narrow = u"abcd";
  const char32_t *wide = U"wxyz";
  wchar_t text[] = L"lookup", highest = 0;
  const wchar_t *match = wcschr(text, L'k');
  long offset = (wcschr(text, L'u') - text) + (wmemchr(text, L'p', 6) - match);
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    values[i] = narrow[i % 4] * wide[i % 3] + text[i % 6] + *match + offset;
    if (text[i % 6] > highest)
      highest = text[i % 6];
  }
  printf("%ld %ld %d\n", values[1], values[COUNT - 1], (int)highest);
  return 0;
}
