// A body receives a local array by a restricted reference, unless a pointer to
// the array may exist.
// RUN: adppg-cc --emit %s | grep LoopChunk | FileCheck %s

// CHECK-DAG: double (&__restrict weights)[64]
// CHECK-DAG: double (&escaping)[64]
void scale_elements(double *out, int use_local) {
  double weights[64] = {1}, escaping[64] = {2};
  const double *source = use_local ? escaping : out;
#pragma DOALL
  for (int i = 0; i < 64; i++)
    escaping[i] = weights[i] * source[i];
  out[0] = escaping[0];
}
