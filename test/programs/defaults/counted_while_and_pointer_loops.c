// EXPECT: parallel
// Loops that count their iterations without being a 'for' over an integer.
#include <stdio.h>

enum { COUNT = 120 };
struct particle { long position, velocity; };

static long values[COUNT], copies[COUNT];
static struct particle particles[COUNT];

static long sum_range(const long *begin, const long *end) {
  long sum = 0;
#pragma DOALL
  while (begin != end) {
    sum += *begin;
    ++begin;
  }
  return sum;
}

int main(void) {
  int i = 0;
#pragma DOALL
  while (i < COUNT) {
    values[i] = i * i % 37;
    i++;
  }
  printf("%d\n", i);

  int remaining = COUNT;
#pragma DOALL
  while (remaining--)
    particles[remaining].velocity = values[remaining] - remaining;

#pragma DOALL
  for (i = 1; i < COUNT;) {
    values[i] += 5;
    i += 2;
  }

#pragma DOALL
  for (struct particle *particle = particles; particle < particles + COUNT; particle++)
    particle->position += 3 * particle->velocity;

  long *source, *target;
#pragma DOALL
  for (source = values + COUNT - 1, target = copies; source > values; source -= 2, target++)
    *target = *source + particles[COUNT / 2].position;
  printf("%ld %ld\n", (long)(source + 2 - values), (long)(target - copies));

  printf("%ld %ld %ld\n", sum_range(values, values + COUNT),
         sum_range(copies, copies + COUNT), sum_range(values, values));
  return 0;
}
