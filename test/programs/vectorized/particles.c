/* Lanes whose loads are packed, that skip a round, and that finish apart. */
#include <math.h>
#include <stdio.h>

#define N 150
#define CENTRES 9
struct body { double x, y, force; } body[N];
double point[N][5], centre[CENTRES][5];
int label[N], escape[20][70];

int main(void) {
  int n = N;
  long rounds = 0;
  for (int i = 0; i < N; i++) {
    body[i] = (struct body){sin(i), cos(3 * i), 0};
    for (int d = 0; d < 5; d++)
      centre[i % CENTRES][d] = point[i][d] = i * (d + 2) % 17 / 3.0;
  }

  /* DOALL_BEGIN */
  for (int i = 0; i < n; i++) {
    double pull = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      double dx = body[j].x - body[i].x, dy = body[j].y - body[i].y;
      pull += dx / sqrt(dx * dx + dy * dy);
    }
    body[i].force = pull;
  }
  for (int i = 0; i < n; i++) {
    double nearest = 1e9;
    int best = 0;
    for (int c = 0; c < CENTRES; c++) {
      double distance = 0;
      for (int d = 0; d < 5; d++)
        distance += fabs(point[i][d] - centre[c][d]);
      if (distance < nearest) {
        nearest = distance;
        best = c;
      }
    }
    label[i] = best;
  }
  for (int row = 0; row < 20; row++)
    for (int column = 0; column < 70; column++) {
      double x = 0, y = 0, t;
      int steps, more = 0;
      for (steps = 0; steps < 40; steps++) {
        t = x * x - y * y + column / 28.0 - 2;
        y = 2 * x * y + row / 10.0 - 1;
        x = t;
        if (x * x + y * y > 4)
          break;
      }
      do {
        x /= 2;
        if (++more % 2)
          continue;
        steps += 100;
      } while (fabs(x) > 0.1);
      escape[row][column] = steps;
      rounds += more;
    }
  /* DOALL_END */

  double check = 0;
  for (int i = 0; i < 1400; i++)
    check += i * (body[i % N].force + label[i % N] + escape[i / 70][i % 70]);
  printf("%a %ld\n", check, rounds);
  return 0;
}
