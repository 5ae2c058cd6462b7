// Embeds this file, where the compiler has #embed.
// EXPECT: parallel
#include <stdio.h>

#if __GNUC__ >= 15
static const unsigned char bytes[] = {
#embed "c23_embed.c" limit(64)
};
static const int words[] = {
#embed "c23_embed.c" limit(64) suffix(, 7)
};
#else
static const unsigned char bytes[64] = {1, 2};
static const int words[65] = {3, 4};
#endif

int main(void) {
  long total = 0;
#pragma DOALL
  for (int i = 0; i < (int)sizeof bytes; i++)
    total += bytes[i] * words[i + 1];
  printf("%ld %zu\n", total, sizeof words);
}
