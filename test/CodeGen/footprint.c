// A footprint is a string, in which accesses at adjacent constant offsets form
// one range.
// RUN: adppg-cc --emit %s | grep '^ *["{]' | FileCheck %s

struct point {
  double x, y, z;
  long tag;
};
double cells[100][6];

// CHECK:      "given points;"
// CHECK:      "read bytes(points)[i * 32 : 16];"
// CHECK-NEXT: "write bytes(points)[i * 32 + 16 : 16];",
// CHECK-NEXT: {(adppg::BasePointer)points});
void coalesce_members(struct point *points, int n) {
#pragma DOALL
  for (int i = 0; i < n; i++) {
    points[i].tag = 1;
    points[i].z = points[i].y + points[i].x;
  }
}

// A gap or a different condition ends a range.
// CHECK:      "write cells[i * 6 : 2];"
// CHECK-NEXT: "write cells[i * 6 + 3];"
// CHECK-NEXT: "write cells[i * 6 + 4] if i < n;",
void keep_gaps(int n) {
#pragma DOALL
  for (int i = 0; i < 100; i++) {
    cells[i][0] = cells[i][1] = 0;
    cells[i][3] = 0;
    if (i < n)
      cells[i][4] = 0;
  }
}

// A range is no longer than the stride between iterations.
// CHECK:      "read in[i : 2];"
// CHECK-NEXT: "read in[i + 2];"
void limit_to_stride(const float *in, float *out, int n) {
#pragma DOALL
  for (int i = 0; i < n; i += 2)
    out[i] = in[i] + in[i + 1] + in[i + 2];
}

// An unsigned subscript may wrap between the two elements.
// CHECK:      "read in[wrapUnsigned(
// CHECK-NEXT: "read in[wrapUnsigned(
void keep_wrapping_subscripts(const float *in, float *out, unsigned shift) {
#pragma DOALL
  for (int i = 0; i < 100; i++)
    out[i] = in[(2 * i + shift) % 256 - 1u] + in[(2 * i + shift) % 256 - 2u];
}
