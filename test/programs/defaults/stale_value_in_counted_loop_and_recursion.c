// Each iteration reads the hashed slot that the previous one wrote. A stale 0
// would make a counted loop all but endless, and a recursion overflow its stack.
#include <stdio.h>

enum { COUNT = 20000 };

static unsigned long slots[65536], other_slots[65536];

static unsigned hash_index(unsigned index) {
  do
    index = (index * 40505u + 1) & 65535;
  while (index >= COUNT + 1);
  return index;
}

static unsigned long mix_bits(unsigned long round_count) {
  unsigned long state = 1;
  for (unsigned long round = 0; round < round_count; round++)
    state = state * 6364136223846793005u + (state >> 7);
  return state;
}

static unsigned long mix_recursively(unsigned long depth) {
  return depth == 1 ? 1 : mix_recursively(depth - 1) % 1009 * 31 + depth;
}

int main(void) {
  slots[hash_index(0)] = other_slots[hash_index(0)] = 27;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    slots[hash_index(i + 1)] = mix_bits(slots[hash_index(i)] - 1) % 200 + 1;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    other_slots[hash_index(i + 1)] = mix_recursively(other_slots[hash_index(i)]) % 200 + 1;
  printf("%lu %lu\n", slots[hash_index(COUNT)], other_slots[hash_index(COUNT)]);
  return 0;
}
