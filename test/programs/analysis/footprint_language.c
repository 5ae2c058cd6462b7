// Footprints with coalesced ranges, negative literals, and variables that are
// named like the keywords and functions of the footprint language.
#include <stdio.h>

enum { COUNT = 240 };
struct record {
  short first, second;
  int skipped, third;
};
static struct record records[COUNT];
static long given[COUNT][5], update[3 * COUNT + 8];

static void permute_rows(int unknown, unsigned char bytes, _Bool cursor) {
#pragma DOALL
  for (int select = 0; select < COUNT; select++) {
    int row = cursor ? COUNT - 1 - select : (unsigned char)(select + bytes) % COUNT;
    update[3 * select + 1] = given[row][0] + given[row][1] * given[row][3];
    update[3 * select] = given[(select * -7 + 7 * COUNT) % COUNT][4];
    if (select >= unknown && (select & 3) != 1)
      update[3 * select + 2] = select;
  }
}

int main(void) {
  for (int i = 0; i < COUNT; i++)
    records[i].skipped = update[3 * i + 2] = i;
  for (int step = 0; step < 4; step++) {
#pragma DOALL
    for (int write = 0; write < COUNT; write++) {
      const long *source = &update[3 * (COUNT - 1 - write)];
      records[write].second = source[1] % 1000;
      records[write].first = source[0] % 1000;
      records[write].third = source[2];
      given[write][0] = given[write][1] = write + step;
      given[write][3] = given[write][4] = source[2] % 17;
    }
    permute_rows(50 * step, 200, step % 2);
  }
  unsigned long checksum = 0;
  for (int i = 0; i < COUNT; i++)
    checksum = checksum * 31 + records[i].first + 3 * records[i].second +
               5 * records[i].skipped + 7 * records[i].third + update[3 * i] +
               update[3 * i + 1] + update[3 * i + 2];
  printf("%lu\n", checksum);
  return 0;
}
