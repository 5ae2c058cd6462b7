/* Long rows at every alignment, and a parallel loop that is its own pivot row. */
#include <stdio.h>

enum { N = 21, M = 803 };
static int d[N * M], w[M];

int main(void) {
  for (int e = 0; e < N * M; e++)
    d[e] = w[e % M] = e * 31 % 997;
  for (int k = 0; k < M; k += 401) {
#pragma DOALL
    for (int i = 0; i < N; i++)
      for (int j = i % 3; j < M; j++)
        d[i * M + j] = (d[i * M + j] + d[i * M + k]) % 1009;
#pragma DOALL
    for (int j = 0; j < M; j++)
      if (d[k] + w[j] < d[j])
        d[j] = d[k] + w[j];
  }
  unsigned hash = 0;
  for (int e = 0; e < N * M; e++)
    hash = hash * 31 + d[e];
  printf("%x\n", hash);
}
