// The text form of footprints, and the budget of their inspection.
#include "Support.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

TEST(FootprintText, FollowsThePrecedenceOfC) {
  TestLoop Loop(makeBlockSchedule(), 0, 1);
  Loop.describe("given a, b; c = a - -2 * b;", {7, 3});
  auto Evaluate = [&](const char *Text) {
    return Loop.evaluateInteger(Text).Value;
  };
  EXPECT_EQ(Evaluate("c"), 13);
  EXPECT_EQ(Evaluate("a - b - 1"), 3);
  EXPECT_EQ(Evaluate("a / b * b + a % b"), 7);
  EXPECT_EQ(Evaluate("a <= 7 && b != 3 || (a >> 1) == b"), 1);
  EXPECT_EQ(Evaluate("select(a < b, 1, wrapSigned(255, 8))"), -1);
  EXPECT_EQ(Evaluate("-9223372036854775808"), INT64_MIN);
}

TEST(FootprintText, UnrepresentableValuesAreUnknown) {
  TestLoop Loop(makeBlockSchedule(), 0, 1);
  Loop.describe("given large, zero;", {~0ULL, 0});
  EXPECT_EQ(Loop.evaluateInteger("large").NodeIndex, Expr::UnknownNode);
  EXPECT_EQ(Loop.evaluateInteger("1 / zero").NodeIndex, Expr::UnknownNode);
}

TEST(FootprintText, UnknownValuesAreDistinct) {
  FakeAddressSpace Memory;
  auto *Data = Memory.addUnbackedBlock<char>(100);
  TestLoop Loop(makeBlockSchedule(), 0, 1);
  Loop.describe("given data;"
                "read data[50 + bounded(unknown(), 0, 9) - "
                "bounded(unknown(), 0, 9)];",
                {Data});
  EXPECT_EQ(Loop.buildPlan(1, Memory).Readers.getByteCount(), 19);
}

TEST(FootprintText, TextIsParsedAgainIfItChanges) {
  TestLoop Loop(makeBlockSchedule(), 0, 1);
  char Text[] = "1 + 2";
  EXPECT_EQ(Loop.evaluateInteger(Text).Value, 3);
  Text[2] = '-';
  EXPECT_EQ(Loop.evaluateInteger(Text).Value, -1);
}

class InspectionBudget : public testing::Test {
protected:
  static constexpr Integer Count = 10'000;

  /// Checks that the loop is independent, and that a tenth of its steps stops
  /// the inspection early.
  void expectBudgetIsEnforced() {
    auto PlanWithin = [&](Integer MaxStepCount) {
      return planLoop(Loop.getDescriptor(), Loop.Header, 2, Memory,
                      {.MaxStepCount = MaxStepCount});
    };
    const LoopPlan Complete = PlanWithin(StepBudget::Unlimited);
    EXPECT_EQ(Complete.Dependence, DependenceResult::Independent);
    EXPECT_FALSE(Complete.IsOverBudget);
    EXPECT_EQ(PlanWithin(Complete.StepCount).Dependence,
              DependenceResult::Independent);

    const LoopPlan Partial = PlanWithin(Complete.StepCount / 10);
    EXPECT_TRUE(Partial.IsOverBudget);
    EXPECT_EQ(Partial.Dependence, DependenceResult::UnknownFootprint);
    EXPECT_LT(Partial.StepCount, Complete.StepCount / 2);
  }

  FakeAddressSpace Memory;
  TestLoop Loop{makeBlockSchedule(), 0, Count};
};

TEST_F(InspectionBudget, LimitsIndexArrays) {
  std::vector<int> Permutation(Count);
  for (Integer I = 0; I < Count; ++I)
    Permutation[I] = int(I * 7919 % Count);
  Loop.describe(
      "given out, permutation;"
      "i = parallelIndex();"
      "write out[loadSigned(permutation[i])];",
      {Memory.addUnbackedBlock<double>(Count), Memory.addBlock(Permutation)});
  expectBudgetIsEnforced();
}

TEST_F(InspectionBudget, LimitsLinkedLists) {
  struct ListNode {
    ListNode *Next;
    Integer Padding;
  };
  std::vector<ListNode> Nodes(Count);
  for (Integer I = 0; I + 1 < Count; ++I)
    Nodes[I].Next = &Nodes[I + 1];
  Loop.describe("given head;"
                "node = cursor();"
                "pointsTo(node, head, 0);"
                "pointsTo(node, loadPointer(bytes(node)[0 : 8]), 0);",
                {Memory.addBlock(Nodes)});
  expectBudgetIsEnforced();
}

/// Plans `out[column] = f(table[0][column], table[1][column], ...)`.
class RowTable : public testing::Test {
protected:
  static constexpr Integer RowCount = 1000, ColumnCount = 16;

  RowTable() {
    for (Integer Row = 0; Row < RowCount; ++Row)
      Table.push_back(Memory.addUnbackedBlock<double>(ColumnCount + 1));
    Memory.addBlock(Table);
  }

  LoopPlan planColumns(double *Out, bool OmitsUnwrittenObjects) {
    TestLoop Loop(makeBlockSchedule(), 0, ColumnCount);
    Loop.describe("given table, out, last_row;"
                  "column = parallelIndex();"
                  "row = loadPointer(table[innerIndex(0, last_row)]);"
                  "read bytes(row)[column * 8 : 8];"
                  "write out[column];",
                  {Table.data(), Out, RowCount - 1});
    return planLoop(Loop.getDescriptor(), Loop.Header, 8, Memory,
                    {.OmitsUnwrittenObjects = OmitsUnwrittenObjects});
  }

  FakeAddressSpace Memory;
  std::vector<double *> Table;
};

TEST_F(RowTable, UnwrittenRowsAreVisitedOnce) {
  auto *Out = Memory.addUnbackedBlock<double>(ColumnCount);
  const LoopPlan Plan = planColumns(Out, /*OmitsUnwrittenObjects=*/true);
  EXPECT_EQ(Plan.Dependence, DependenceResult::Independent);
  EXPECT_LT(Plan.StepCount * 10, planColumns(Out, false).StepCount);
  // The plan is valid only while the table is unchanged.
  EXPECT_EQ(Plan.ValidityKey.LoadedBytes.getByteCount(), RowCount * 8);
}

TEST_F(RowTable, WrittenRowsAreTested) {
  EXPECT_EQ(planColumns(Table[500], true).Dependence,
            DependenceResult::Independent);
  EXPECT_EQ(planColumns(Table[500] + 1, true).Dependence,
            DependenceResult::Conflict);
}

} // namespace
} // namespace adppg::runtime
