// Wherever isl's budget is exhausted, the property being proved stays unproved,
// or is left to a run-time check.
#include "../Frontend/Fixture.h"
#include "adppg/Plan/Plan.h"

#include <isl/ctx.h>

/// Replaces the compiler's limit on isl's operations while it is set.
static std::optional<unsigned long> Budget;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void __real_isl_ctx_set_max_operations(isl_ctx *, unsigned long);
extern "C" void __wrap_isl_ctx_set_max_operations(isl_ctx *IslContext,
                                                  unsigned long Limit) {
  __real_isl_ctx_set_max_operations(IslContext, Budget.value_or(Limit));
}
// NOLINTEND(readability-identifier-naming)

namespace adppg {
namespace {

bool isTestedAtRunTime(Role AccessRole) {
  return AccessRole == Role::Checked || AccessRole == Role::Logged;
}

class BudgetTest : public FrontendFixture {
protected:
  ~BudgetTest() override { Budget.reset(); }

  void parseLoop(const std::string &Body) {
    Parsed = readProgram({write("a.c", "int a[999], b[999], t[9];\n"
                                       "void f(int n) {\n"
                                       "#pragma DOALL\n"
                                       "for (int i = 1; i < n; i++) {" +
                                           Body + "}}"),
                          "gcc",
                          {"-w"}})
                 .value();
  }

  /// Returns nullopt if the loop runs sequentially.
  std::optional<std::vector<Role>> computeRoles(unsigned long MaxOperations) {
    Budget = MaxOperations;
    const Plan ProgramPlan = planProgram(*Parsed.Code, *Parsed.File, {});
    if (ProgramPlan.Loops.empty())
      return std::nullopt;
    return ProgramPlan.Loops.front().DependenceInfo.Roles;
  }

  /// Returns whether the loop is parallelized under an unlimited budget.
  bool checkAllBudgets(const std::string &Body) {
    parseLoop(Body);
    const auto Unlimited = computeRoles(0);
    for (unsigned long Limit = 1; Limit < 20'000; Limit += 1 + Limit / 32)
      if (const auto Limited = computeRoles(Limit);
          Limited && std::ranges::none_of(*Limited, isTestedAtRunTime)) {
        EXPECT_EQ(Limited, Unlimited) << "with " << Limit << " operations";
      }
    return Unlimited.has_value();
  }
};

TEST_F(BudgetTest, ExhaustionHidesNoDependence) {
  EXPECT_FALSE(checkAllBudgets("a[i] = a[i - 1];"));
  EXPECT_FALSE(checkAllBudgets("a[i / 2] = a[i] + 1;"));
  EXPECT_FALSE(checkAllBudgets("t[0] = i; b[i] = t[1]; t[1] = a[i];"));
}

TEST_F(BudgetTest, ConstantStridesNeedNoBudget) {
  parseLoop("a[2 * i] = a[2 * i + 1];");
  EXPECT_EQ(computeRoles(1), std::vector(2, Role::Plain));
}

TEST_F(BudgetTest, ExhaustionStepsDownToRuntimeCheck) {
  parseLoop("a[i * i] = i;");
  EXPECT_EQ(computeRoles(1), std::vector{Role::Checked});
  parseLoop("t[0] = i; t[1] = t[0];");
  EXPECT_EQ(computeRoles(1), std::vector(3, Role::Logged));
}

TEST_F(BudgetTest, ExhaustionChangesNoRole) {
  EXPECT_TRUE(checkAllBudgets("a[2 * i] = a[2 * i + 1];"));
  EXPECT_TRUE(checkAllBudgets("t[0] = a[i]; b[i] = t[0];"));
  EXPECT_TRUE(checkAllBudgets("t[i % 9] += a[i];"));
}

} // namespace
} // namespace adppg
