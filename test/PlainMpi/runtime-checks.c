// The assumptions of the independence proof are checked at run time, and rank 0
// runs a loop alone if one fails.
// RUN: %check-plain --may-run-alone --ranks 2,3 %s
#include <stdio.h>

static int data[200];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < 200; i++) {
    hash = hash * 31 + data[i];
    data[i] = i % 17;
  }
  printf("%u\n", hash);
}

static void add(int n, int *to, const int *from, const int *weights) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    to[i] += from[i] * (weights ? weights[i] : 2);
}

static void rows(int count, int stride, int width, int *a) {
#pragma DOALL
  for (int i = 0; i < count; i++)
    for (int j = 0; j < width; j++)
      a[i * stride + j] = 3 * a[i * stride + j] + i;
}

static void columns(int n, int *a) {
#pragma DOALL P=CYC(n / 4)
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      a[i * n + j] += a[(i - 1) * n + j];
}

static int gain = 2;
static void scale(int n, int *a) {
  int total = 0;
#pragma DOALL
  for (int i = 0; i < n; i++)
    total += a[i] = gain * 5;
  printf("%d %d\n", total, gain);
}

static void wraps(unsigned char from, unsigned char to) {
  unsigned char i;
#pragma DOALL
  for (i = from; i != to; i++)
    data[i % 200] = i;
  printf("%d\n", i);
}

static void sweeps(int n, int *u, int *v) {
#pragma DOALL
  for (int t = 0; t < 3; t++) {
    for (int i = 1; i < n; i++)
      v[i] = u[i - 1] + u[i];
    int *old = u;
    u = v;
    v = old;
  }
}

int main(void) {
  show();
  add(50, data, data + 60, data + 120), show();
  add(50, data + 1, data, NULL), show();
  add(50, data, data + 60, NULL), show();
  rows(9, 10, 10, data), show();
  rows(9, 10, 14, data), show();
  rows(9, 0, 3, data), show();
  columns(13, data), show();
  scale(9, data);
  scale(1, &gain);
  wraps(3, 90), show();
  wraps(250, 7), show();
  sweeps(40, data, data + 50), show();
  sweeps(40, data, data), show();

  int i = 4;
  double limit = 17.5;
#pragma DOALL
  for (; i <= limit; i += 3)
    data[i] = -i;
#pragma DOALL
  for (int low = i, j = 60; j - 1 > low; j--)
    data[j] = low;
  show();
  return 0;
}
