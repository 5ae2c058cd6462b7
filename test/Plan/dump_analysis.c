// The dumps of the lowered program, the effects, the dependences and the loop
// selection cover rejected loops too.
// RUN: adppg-cc -w --emit -o %t.cpp --dump=program %s 2>&1 | FileCheck %s --check-prefix=PROGRAM
// RUN: adppg-cc -w --emit -o %t.cpp --dump=effects %s 2>&1 | FileCheck %s --check-prefix=EFFECTS
// RUN: adppg-cc -w --emit -o %t.cpp --dump=dependences %s 2>&1 | FileCheck %s --check-prefix=DEPS
// RUN: adppg-cc -w --emit -o %t.cpp --dump=loops %s 2>&1 | FileCheck %s --check-prefix=LOOPS

// PROGRAM:      function shift(n: int, a: pointer<double>, b: pointer<double>)
// PROGRAM-NEXT:   compound
// PROGRAM-NEXT:     DOALL for (load(i) < load(n)), postfix(i += 1)
// PROGRAM-NEXT:       declare i: int = 0
// PROGRAM-NEXT:       expression (deref((load(a) + load(i))) = load(deref((load(b) + (load(i) + 1)))))
void shift(int n, double *a, double *b) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    a[i] = b[i + 1];
  // EFFECTS:      loop at line [[#@LINE-2]]
  // EFFECTS-NEXT:   index i from 0 to n - 1 step 1
  // EFFECTS-DAG:    write a[i]: base a, offset {{i \* 8|8 \* i}}, size 8
  // EFFECTS-DAG:    read b[i + 1]: base b,
  // DEPS:           loop at line [[#@LINE-6]]
  // DEPS-DAG:         write a[i]: independent
  // DEPS-DAG:         read b[i + 1]: independent
  // LOOPS:          block at line [[#@LINE-10]] in shift
  // LOOPS-NEXT:       line [[#@LINE-10]]: parallel over i{{$}}
}

void recur(int n, double *a) {
#pragma DOALL
  for (int i = 2; i < n; i++)
    a[i] = a[i - 2];
  // DEPS:      loop at line [[#@LINE-2]]
  // DEPS-NEXT:   dependence between write a[i] and read a[i - 2], distance 2
  // LOOPS:     line [[#@LINE-4]]: sequential: it has a loop-carried dependence
}

void external(int);
void call(int n) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    external(i);
  // EFFECTS: obstacle at line [[#@LINE-1]]: it calls 'external'
  // LOOPS:   line [[#@LINE-3]]: sequential: it calls 'external'
}

void count(int n, const int *key, int *histogram) {
#pragma DOALL
  for (int i = 0; i < n; i++)
    histogram[key[i]]++;
  // DEPS: histogram[key[i]]: reduction
}
