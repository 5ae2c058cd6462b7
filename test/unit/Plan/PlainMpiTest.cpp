// The plain-MPI plan is plain data, which can be checked without printing it.
#include "adppg/Plan/PlainMpi.h"
#include "../Frontend/Fixture.h"

namespace adppg::plain {
namespace {
using enum ArrayTransfer::TransferKind;
using TransferList =
    std::vector<std::pair<ArrayTransfer::TransferKind, std::string>>;

TransferList listTransfers(const std::vector<ArrayTransfer> &Transfers) {
  TransferList List;
  for (const ArrayTransfer &Transfer : Transfers)
    List.emplace_back(Transfer.Kind, Transfer.Array->Name);
  return List;
}

class PlainMpiTest : public FrontendFixture {
protected:
  const ReplicatedFunction &planMain(const std::string &Body) {
    Parsed = readProgram({write("a.c", "#include <stdlib.h>\n"
                                       "int a[99], b[99];\n"
                                       "int main(int argc, char **argv) {\n" +
                                           Body + "}"),
                          "gcc",
                          {"-w"}})
                 .value();
    ProgramPlan = planProgram(*Parsed.Code, *Parsed.File,
                              {.WholeProgram = true, .PlainMpi = true});
    return ProgramPlan.PlainMpi->Functions.back();
  }

  Plan ProgramPlan;
};

TEST_F(PlainMpiTest, BroadcastsOnlyDivergentScalars) {
  const ReplicatedFunction &Main = planMain(R"(
    int divergent = atoi(argv[1]), uniform = 2;
    #pragma DOALL
    for (int i = 0; i < 99; i++)
      a[i] = divergent + uniform;
  )");
  std::vector<std::string> Names;
  for (const StatementPlan &Statement : Main.Statements)
    for (const Variable *V : Statement.Broadcasts)
      Names.push_back(V->Name);
  EXPECT_EQ(Names, std::vector<std::string>{"divergent"});
}

TEST_F(PlainMpiTest, StencilStaysDistributedBetweenSteps) {
  const ReplicatedFunction &Main = planMain(R"(
    #pragma DOALL
    for (int t = 0; t < 9; t++) {
      for (int i = 1; i < 98; i++)
        b[i] = a[i - 1] + a[i + 1];
      for (int i = 1; i < 98; i++)
        a[i] = b[i];
    }
  )");
  ASSERT_EQ(Main.Regions.size(), 1U);
  const RegionPlan &Planned = Main.Regions.front();
  ASSERT_EQ(Planned.StepTransfers.size(), 2U);
  EXPECT_EQ(listTransfers(Planned.StepTransfers[0].Before),
            (TransferList{{ExchangeHalos, "a"}}));
  EXPECT_TRUE(Planned.StepTransfers[1].Before.empty());
  EXPECT_EQ(listTransfers(Planned.Transfers.After),
            (TransferList{{Gather, "a"}, {Gather, "b"}}));
}

TEST_F(PlainMpiTest, RootOnlyStoreEndsTheRegion) {
  const ReplicatedFunction &Main = planMain(R"(
    for (int t = 0; t < 9; t++) {
      #pragma DOALL
      for (int i = 0; i < 99; i++)
        a[i] += i;
      a[t] = 0;
    }
  )");
  ASSERT_EQ(Main.Regions.size(), 1U);
  EXPECT_FALSE(Main.Regions.front().Region.IsRepeated);
  EXPECT_EQ(
      llvm::count_if(Main.Statements, std::mem_fn(&StatementPlan::IsRootOnly)),
      1);
}

TEST_F(PlainMpiTest, RefusedLoopBecomesSequential) {
  const ReplicatedFunction &Main = planMain(R"(
    #pragma DOALL P=GSS
    for (int i = 0; i < 99; i++)
      a[i] = i;
  )");
  EXPECT_TRUE(Main.Replicated.empty());
  const BlockPlan &Block = ProgramPlan.Blocks.front();
  EXPECT_TRUE(Block.ParallelLoops.empty());
  ASSERT_EQ(Block.SequentialLoops.size(), 1U);
  EXPECT_EQ(Block.SequentialLoops.front().Cause.Reason,
            RejectionReason::UnsupportedByPlainMpi);
}

} // namespace
} // namespace adppg::plain
