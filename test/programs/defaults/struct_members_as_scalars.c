// EXPECT: parallel
// Members of local and static structs as temporaries, reductions, argmins and
// last values.
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 200 };
enum parity { EVEN, ODD };
typedef struct { double x, y; } Vector;
struct summary {
  struct { long cost; int index; } best;
  long total;
  enum parity last_parity;
  int class; // A keyword of C++.
  unsigned is_complete : 1;
  int counts[40];
};

static int degree[COUNT];
static Vector force[COUNT];
static struct { int low, high; } range = {INT_MAX, INT_MIN};

#define SQUARE(value) ((value) * (value))

static long compute_cost(int site) { return (site * 7919L) % 101 + 3; }
static void reset_summary(struct summary *summary) {
  memset(summary, 0, sizeof *summary);
  summary->best.cost = LONG_MAX;
}
static void print_summary(const struct summary *summary) {
  printf("%ld %d %ld %d %d %d\n", summary->best.cost, summary->best.index,
         summary->total, summary->last_parity, summary->class,
         summary->counts[1]);
}

static void compute_forces(void) {
  Vector offset;
  for (int step = 0; step < 3; step++) {
#pragma DOALL
    for (int node = 0; node < COUNT; node++)
      for (int edge = 0; edge < degree[node]; edge++) {
        offset.x = edge - node;
        offset.y = edge + step;
        force[node].x += SQUARE(offset.x);
        force[node].y += offset.x * offset.y;
      }
  }
#pragma DOALL
  for (int node = 0; node < COUNT; node++)
    if (node % 7 == 3) {
      offset.x = force[node].x;
      force[node].y -= offset.x;
    }
  printf("%.1f %.1f\n", offset.x, offset.y);
}

int main(void) {
  for (int node = 0; node < COUNT; node++)
    degree[node] = node % 5;
  compute_forces();

  struct summary summary;
  reset_summary(&summary);
  for (int pass = 0; pass < 2; pass++) {
#pragma DOALL
    for (int site = 0; site < COUNT; site++) {
      long cost = compute_cost(site + pass);
      summary.total += cost;
      summary.counts[site % 40]++;
      summary.last_parity = cost % 2;
      if (cost > 100)
        summary.class = site;
      if (cost < summary.best.cost) {
        summary.best.cost = cost;
        summary.best.index = site;
      }
    }
    print_summary(&summary);
  }

#pragma DOALL
  for (int node = 0; node < COUNT; node++) {
    int value = (int)force[node].y;
    if (value < range.low)
      range.low = value;
    if (value > range.high)
      range.high = value;
  }
  printf("%d %d\n", range.low, range.high);
  return 0;
}
