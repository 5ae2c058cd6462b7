// RUN: adppg-cc --from-openmp --emit -Xclang -verify %s -o %t.cpp
#include <omp.h>
int a[100], b[100], calls;
int next(void);
#pragma omp threadprivate(calls)

void constructs(int n) {
  // expected-warning@+1 {{'omp parallel sections' runs sequentially: only 'omp parallel for' and 'omp for' are parallelized}}
#pragma omp parallel sections
  {
    // expected-warning@+1 {{'omp section' runs sequentially}}
#pragma omp section
    a[0] = 1;
  }
  // expected-warning@+1 {{'omp parallel' runs sequentially: it contains no 'omp for'}}
#pragma omp parallel
  {
    // expected-warning@+1 {{'omp task' runs sequentially}}
#pragma omp task depend(out : a)
    a[0] = 1;
    // expected-warning@+1 {{'omp taskwait' runs sequentially}}
#pragma omp taskwait
  }
  // expected-warning@+1 {{'omp target teams distribute parallel for' runs sequentially}}
#pragma omp target teams distribute parallel for map(a[0 : n])
  for (int i = 0; i < n; i++)
    a[i] = i;
}

void clauses(int n) {
  // expected-warning@+1 {{'omp parallel for' runs sequentially: its 'linear' clause is not supported}}
#pragma omp parallel for linear(n)
  for (int i = 0; i < n; i++)
    a[i] = i;
  // expected-warning@+1 {{its 'private' clause names no variable}}
#pragma omp parallel for private(absent)
  for (int i = 0; i < n; i++)
    a[i] = i;
  // expected-warning@+1 {{its 'schedule' clause is not supported}}
#pragma omp parallel for schedule(fast)
  for (int i = 0; i < n; i++)
    a[i] = i;
  // expected-warning@+1 {{its 'collapse' clause does not match the depth}}
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    a[i] = i;
  // expected-warning@+2 {{the 'if' clause is ignored}}
  // expected-warning@+1 {{the chunk size of 'schedule' is ignored}}
#pragma omp parallel for if (next()) schedule(dynamic, n++)
  for (int i = 0; i < n; i++)
    a[i] = i;
  // expected-warning@+1 {{OpenMP directive is ignored: expected ')'}}
#pragma omp parallel for private(n
  for (int i = 0; i < n; i++)
    a[i] = i;
  // expected-warning@+1 {{no 'for' follows it}}
#pragma omp parallel for
  while (n--)
    a[n] = 0;
}

int oneThread(int n) {
  int first = 0, last = 0, seen = 0, mixed = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int me = omp_get_thread_num();
    if (omp_get_thread_num() == 0)
      first = i;
    if (!me && a[i])
      last = i;
    if (me == 0)
      seen = mixed = i; // expected-warning {{race on 'seen'}} expected-warning {{race on 'mixed'}}
    if (me == 1)
      mixed = 0;
    b[i] = seen;
  }
  return first + last + mixed;
}

int races(int n, int m[n][n], omp_lock_t *lock) {
  int t, j, sum = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    t = a[i] * 2; // expected-warning {{threads would race on 't'; it is treated as private}}
    sum += t;     // expected-warning {{threads would race on 'sum'; it is treated as a reduction}}
  }
#pragma omp parallel for private(j)
  for (int i = 1; i < n; i++) // expected-warning {{it has a loop-carried dependence}}
    for (j = 0; j < n; j++)
      m[i][j] = m[i - 1][j]; // expected-note {{written one iteration earlier}}
#pragma omp parallel for
  for (int i = 0; i < n; i++) { // expected-warning {{'omp critical' is parallelized only as a reduction}}
#pragma omp critical            // expected-note {{'omp critical' is here}}
    b[i] = sum += i;            // expected-note {{reads 'sum'}}
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) // expected-warning {{it calls 'omp_set_lock'}}
    omp_set_lock(lock);       // expected-note {{here}}
  return sum;
}
