// C23's types and literals, in and around a parallel loop. A compiler that has
// only the draft of C23 builds the loop alone.
// OPT: -O2 -std=gnu2x
// EXPECT: parallel
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

enum wide { SMALL = 1, LARGE = 1L << 40 };
enum { COUNT = 1'000, MASK = 0b1011 };

#if __GNUC__ >= 14
#include <stdckdint.h>

enum level : unsigned char { LOW, HIGH = 200 };
enum later : short;
enum later : short { LATER = -3 };
struct holder {
  enum : long { NESTED = 5 } kind;
};
constexpr int SCALE = 3;
constexpr double HALF = 0.5;
static_assert(SCALE == 3);
static_assert(LATER < 0, "the type is signed");

[[nodiscard]] static int ignore_argument(int value, int) { return value; }
static int get_seven() { return 7; }

static void print_c23_values() {
  auto ratio = 2.5;
  auto is_less = ratio < 3;
  auto letter = 'a';
  auto text = "text";
  static const auto limit = 5000000000;
  auto int explicit_int = 2.5;
  printf("%g %zu %zu %s %ld %d\n", ratio, sizeof is_less, sizeof letter, text,
         limit, explicit_int);

  bool flag = true;
  int *pointer = nullptr;
  nullptr_t null = nullptr;
  bool has_pointer = null;
  printf("%zu %d %d %d\n", sizeof true, flag + flag, pointer == null,
         has_pointer);

  const int fixed = 4;
  typeof_unqual(fixed) copy = fixed;
  typeof(ratio < 1) comparison = 9;
  printf("%d %d\n", ++copy, comparison);

  unsigned char stored[] = u8"é";
  printf("%d %d %d %zu\n", u8"é"[0], u8'\xff', stored[1], sizeof u8"é");

  enum level level = LOW;
  level--;
  struct holder holder = {NESTED};
  printf("%d %zu %zu %d %zu\n", level, sizeof HIGH, sizeof(enum later), LATER,
         sizeof holder.kind);

  int zero = {}, sum, lengths[copy] = {};
  bool overflowed = ckd_add(&sum, INT_MAX, 1);
  printf("%d %d %d %d %d\n", zero, lengths[4], overflowed, sum,
         ignore_argument(get_seven(), 0));
  switch (zero) {
  case 0:
    [[fallthrough]];
  case SCALE:
    [[maybe_unused]] int after_label = 1;
    break;
  default:
    unreachable();
  }

  double values[COUNT];
  constexpr int OFFSET = 2;
#pragma DOALL
  for (int i = 0; i < COUNT; i++) {
    auto scaled = i * HALF;
    int window[OFFSET] = {SCALE, u8"é"[0]};
    typeof_unqual(fixed) step = true;
    int *none = nullptr;
    values[i] = scaled + window[i % OFFSET] + step + (none == nullptr);
  }
  printf("%g %g\n", values[3], values[COUNT - 2]);
}
#else
static void print_c23_values(void) {}
#endif

#define ADD(first, ...) (first __VA_OPT__(+__VA_ARGS__))

int main(void) {
  print_c23_values();
  printf("%g %g\n", DBL_NORM_MAX, FLT_NORM_MAX);
  long total = 0;
#pragma DOALL
  for (int i = 0; i < COUNT; i++)
    total += (SMALL - 2 < 0) + sizeof SMALL + ADD(i & MASK) + ADD(1, 2);
  printf("%ld\n", total);
}
