// Another object file selects the C.UTF-8 locale. The loop sums the encoded
// lengths of wide characters with snprintf's %lc, which depends on the locale.
// BUILD: $CC $OPT -DPART=1 -c $SRC -o a.o && $CC $OPT -DPART=2 -c $SRC -o b.o && $CC a.o b.o -o prog -lm
// EXPECT: parallel
int select_locale(void);

#if PART == 1
#include <stdio.h>
#include <wchar.h>

int main(void) {
  if (!select_locale())
    return 2;
  long byte_count = 0;
#pragma DOALL
  for (int i = 0; i < 400000; i++) {
    char encoded[8];
    byte_count += snprintf(encoded, sizeof encoded, "%lc", (wint_t)(0x100 + i % 0x2000));
  }
  printf("%ld\n", byte_count);
  return 0;
}
#else
#include <locale.h>

int select_locale(void) { return setlocale(LC_ALL, "C.UTF-8") != 0; }
#endif
