// Each loop is distributed, and the output is that of the sequential build.
// RUN: %gcc -w %s -o %t.gcc -lgomp && %t.gcc > %t.wanted
// RUN: adppg-cc --from-openmp -fopenmp -Wall -Werror --mpicxx=mpicxx.mpich %s -o %t
// RUN: env ADPPG_STATS=%t.json %mpirun-mpich -n 2 %t | diff %t.wanted -
// RUN: env OMP_NUM_THREADS=3 %t | diff %t.wanted -
// RUN: tr -d ' \n' < %t.json | sed 's/"line"/\n&/g' | FileCheck %s
#include <omp.h>
#include <stdio.h>

#define N 100
#define PRAGMA(words) _Pragma(#words)
#define PARALLEL_SUM(total) PRAGMA(omp parallel for reduction(+ : total))

static int a[N], grid[2][N], bins[4];
static struct {
  char tag;
  omp_lock_t lock;
  int value;
} cells[N];

static void orphan(int by) {
#pragma omp for nowait
  for (int i = 0; i < N; i++) // CHECK-DAG: "line":[[@LINE]],{{.*}}"iterations":[50,50]
    cells[i].value = a[i] * by;
}

int main(int argc, char **argv) {
  double start = omp_get_wtime();
  int i, j, t, last = 0, base = 7, chunk = 30 * argc, most = 0, count = 0;
  long sum = 0, shares[1] = {0};
#pragma omp parallel for private(t), firstprivate(base) lastprivate(last)      \
    schedule(static, chunk) default(none) shared(a, chunk) num_threads(4)
  for (i = 0; i < N; i++) { // CHECK-DAG: "line":[[@LINE]],{{.*}}"iterations":[60,40]
    t = i * i % 17;
    last = a[i] = t + base;
  }

  PARALLEL_SUM(sum)
  for (i = 0; i < N; i++) // CHECK-DAG: "line":[[@LINE]],{{.*}}"iterations":[50,50]
    sum += a[i];

#pragma omp parallel for simd collapse(2)
  for (i = 0; i < 2; i++)
    for (j = 0; j < N; j++) // CHECK-DAG: "line":[[@LINE]],{{.*}}"iterations":[100,100]
      grid[i][j] = a[j] + i;

#pragma omp parallel for if (parallel : argc > N)
  for (i = 0; i < N; i++) // CHECK-DAG: "line":[[@LINE]],{{.*}}"iterations":[100,0]
    a[i] += grid[1][i];

#pragma omp parallel if (argc < N)
  {
    int mine = 0;
#pragma omp for schedule(nonmonotonic : dynamic, 4)
    for (i = 0; i < N; i++) { // CHECK-DAG: "line":[[@LINE]],{{.*}}"split_calls":1,
      mine += a[i] % 2;
      shares[omp_get_thread_num()] += a[i];
#pragma omp atomic
      bins[a[i] % 4]++;
#pragma omp critical(best)
      if (a[i] > most)
        most = a[i];
    }
#pragma omp critical
    count += mine;
#pragma omp barrier
    orphan(omp_get_num_threads() + 1);
  }
  printf("%d %ld %d %d %ld %d %d %d\n", last, sum, most, count, shares[0],
         bins[3], cells[N - 1].value, omp_get_wtime() >= start);
  return 0;
}
