// The user's body, comments and macros stay, and messages point at the C source.
// RUN: adppg-cc --diff %s | grep -v "^ *//" | FileCheck %s
// RUN: adppg-cc --emit %s | grep -v LINES | FileCheck %s --check-prefix=LINES
#define SQUARE(x) ((x) * (x))

// Names of the generated code that the user has taken.
#define chunk 2
int loop;

long squares(int n, const int *in, long *out) {
  long sum = 0;
#pragma DOALL P=CYC(4)
  for (int i = 1; i < n; i++) {
    out[i] = SQUARE(in[i - 1]) * chunk; /* the user's remark */
    sum += out[i];
  }
  return sum + out[n / 2];
}

// CHECK:      + adppg::InlineLoop adppg_loop(ADPPG_SITE("{{.*}}loop.c", 13), adppg::makeCyclicSchedule(4));
// CHECK-NEXT: + adppg_loop.setCostEstimate({{[0-9]+}}.0);
// CHECK-NEXT: + adppg_loop.setIterationSpace<int>(1, adppg::Comparison::Less, n);
// CHECK:      + adppg_loop.describe(
// CHECK-NEXT: + "given in, out;"
// CHECK-NEXT: + "i = parallelIndex();"
// CHECK:      + "write out[i];",
// CHECK-NEXT: + {in, out});
// CHECK:      + adppg_loop.run([](adppg::LoopChunk &adppg_chunk,
// CHECK-NEXT: + auto sum_result = adppg::trackReduction<adppg::ReductionOp::Add>(adppg_chunk, sum);
// CHECK:      + for (int i = local_range.begin; i < local_range.end; i++) {
// CHECK-NEXT: {{^}} out[i] = SQUARE(in[i - 1]) * chunk; /* the user's remark */
// CHECK:      + adppg_loop.storeResults(sum);
// CHECK:      + "read out[n / 2];",
// CHECK-NOT:  #line

// LINES:      #line 13
// LINES-NEXT: for (int i = local_range.begin
// LINES:      #line 17
// LINES:      #line 17
// LINES-NEXT: return sum
