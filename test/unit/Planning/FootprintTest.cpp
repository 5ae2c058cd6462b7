// Compares the footprints of random accesses with those found by executing
// their loops.
#include "Support.h"

#include <functional>
#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

struct IterationPoint {
  Integer I, J, K;
};

/// A symbolic expression and a function that evaluates it.
struct TestExpr {
  Expr Symbolic;
  std::function<Integer(IterationPoint)> Evaluate;
};

class ExprGenerator {
public:
  ExprGenerator(unsigned Seed, FakeAddressSpace &Memory)
      : Random(Seed), IndexTable(24) {
    for (int &Entry : IndexTable)
      Entry = int(Random(-3, 40));
    Memory.addBlock(IndexTable);
  }

  TestExpr makeConstant(Integer Low, Integer High) {
    Integer Value = Random(Low, High);
    return {Value, [=](IterationPoint) { return Value; }};
  }

  static TestExpr makeBinary(ExprKind Operation, const TestExpr &Left,
                             const TestExpr &Right) {
    return {detail::makeExpr(Operation, Left.Symbolic, Right.Symbolic),
            [=](IterationPoint Point) {
              return *foldConstants(Operation, Left.Evaluate(Point),
                                    Right.Evaluate(Point));
            }};
  }

  TestExpr makeLinear() {
    TestExpr Sum = makeConstant(-4, 12);
    for (const TestExpr &Index : Indices)
      if (Random(0, 2))
        Sum = makeBinary(ExprKind::Add, Sum,
                         makeBinary(ExprKind::Multiply, Index,
                                    Random(0, 3) ? makeConstant(-1, 2)
                                                 : makeConstant(-9, 14)));
    return Sum;
  }

  TestExpr makeRandomExpr(TestLoop &Loop, int Depth) {
    if (!Depth)
      return makeLinear();
    TestExpr Left = makeRandomExpr(Loop, Depth - 1);
    switch (Random(0, 8)) {
    case 0:
      return makeBinary(
          Random(0, 1) ? ExprKind::Divide : ExprKind::Remainder, Left,
          Random(0, 5) ? makeConstant(1, 20) : makeConstant(-6, -1));
    case 1:
      return makeBinary(
          Random(0, 1) ? ExprKind::ShiftLeft : ExprKind::ShiftRight, Left,
          makeBinary(ExprKind::BitAnd, makeLinear(), makeConstant(0, 3)));
    case 2:
      return makeBinary(
          ExprKind(Random(int(ExprKind::BitAnd), int(ExprKind::BitXor))), Left,
          makeConstant(-2, 16));
    case 3:
      return makeBinary(Random(0, 1) ? ExprKind::WrapSigned
                                     : ExprKind::WrapUnsigned,
                        Left, makeConstant(8, 8));
    case 4: {
      TestExpr Condition =
                   makeBinary(ExprKind::Less, makeLinear(), makeLinear()),
               ElseValue = makeLinear();
      return {makeSelect(Condition.Symbolic, Left.Symbolic, ElseValue.Symbolic),
              [=](IterationPoint Point) {
                return (Condition.Evaluate(Point) ? Left : ElseValue)
                    .Evaluate(Point);
              }};
    }
    case 5: {
      TestExpr Index = makeBinary(ExprKind::BitAnd, Left, makeConstant(15, 15));
      return {Loop.loadInteger<int>(
                  getElementRange(IndexTable.data(), Index.Symbolic)),
              [=, this](IterationPoint Point) {
                return IndexTable[Index.Evaluate(Point)];
              }};
    }
    case 6:
      return makeBinary(
          Random(0, 1) ? ExprKind::Divide : ExprKind::Remainder, Left,
          makeBinary(ExprKind::BitOr, makeLinear(), makeConstant(1, 1)));
    default:
      constexpr ExprKind TotalOperations[] = {
          ExprKind::Add,    ExprKind::Subtract, ExprKind::Multiply,
          ExprKind::BitXor, ExprKind::Less,     ExprKind::Equal,
          ExprKind::And,    ExprKind::Or,       ExprKind::BitOr,
          ExprKind::BitAnd};
      return makeBinary(TotalOperations[Random(0, 9)], Left,
                        makeRandomExpr(Loop, Depth - 1));
    }
  }

  RandomGenerator Random;
  std::vector<TestExpr> Indices;

private:
  std::vector<int> IndexTable;
};

struct InnerLoop {
  TestExpr First, Last;
  Integer Step;

  bool isInRange(Integer Index, IterationPoint Point) const {
    return (Last.Evaluate(Point) - Index) * Step >= 0;
  }
};

void checkRandomAccess(unsigned Seed) {
  FakeAddressSpace Memory;
  ExprGenerator Generator(Seed, Memory);
  RandomGenerator &Random = Generator.Random;
  constexpr Integer ArraySize = 700, BaseOffset = 200;
  char *Array = Memory.addUnbackedBlock<char>(ArraySize);
  TestLoop Loop(Random(0, 1) ? makeCyclicSchedule(Random(1, 3))
                             : makeBlockSchedule(),
                Random(-4, 6), Random(1, 24), Random(0, 3) ? 1 : -2);
  Generator.Indices.push_back(
      {Loop.I, [](IterationPoint Point) { return Point.I; }});
  auto AddLoop = [&](Integer IterationPoint::*Coordinate) {
    InnerLoop NewLoop{Generator.makeConstant(-2, 3),
                      Generator.makeConstant(0, 7),
                      std::array{1, 1, 1, -1, 2, -3}[Random(0, 5)]};
    for (TestExpr *Bound : {&NewLoop.First, &NewLoop.Last})
      if (!Random(0, 2))
        *Bound = ExprGenerator::makeBinary(ExprKind::Add, *Bound,
                                           Generator.Indices.back());
    if (NewLoop.Step < 0)
      std::swap(NewLoop.First, NewLoop.Last);
    Generator.Indices.push_back(
        {Loop.addInnerLoop(NewLoop.First.Symbolic, NewLoop.Last.Symbolic,
                           NewLoop.Step),
         [=](IterationPoint Point) { return Point.*Coordinate; }});
    return NewLoop;
  };
  InnerLoop Outer = AddLoop(&IterationPoint::J),
            Inner = AddLoop(&IterationPoint::K);
  TestExpr Index = Generator.makeRandomExpr(Loop, int(Random(0, 2)));
  TestExpr Condition = Random(0, 1) ? Generator.makeConstant(1, 1)
                                    : Generator.makeRandomExpr(Loop, 1);
  Integer Size = Random(1, 3), Stride = Random(1, 5);
  Loop.addWrite(getByteRange(Array + BaseOffset, Index.Symbolic * Stride, Size),
                hasIterations(Generator.Indices[1].Symbolic) &&
                    hasIterations(Generator.Indices[2].Symbolic) &&
                    Condition.Symbolic);

  IterationSet LocalIterations =
      getStaticIterations(Loop.Header, int(Random(0, 1)), 2);
  std::vector<Label> Expected(ArraySize);
  for (Integer Iteration : listIterations(LocalIterations)) {
    IterationPoint Point{
        Integer(Loop.Header.FirstIndex) + Iteration * Loop.Header.Step, 0, 0};
    for (Point.J = Outer.First.Evaluate(Point); Outer.isInRange(Point.J, Point);
         Point.J += Outer.Step)
      for (Point.K = Inner.First.Evaluate(Point);
           Inner.isInRange(Point.K, Point); Point.K += Inner.Step)
        if (Condition.Evaluate(Point))
          for (Integer Byte = BaseOffset + Index.Evaluate(Point) * Stride,
                       End = Byte + Size;
               Byte < End; ++Byte)
            if (Byte >= 0 && Byte < ArraySize)
              Expected[Byte] = 1;
  }

  for (InspectorOptions Options :
       {InspectorOptions{false, 1}, InspectorOptions{false, 200},
        InspectorOptions{true, 1 << 20}}) {
    ByteMap MaySet, MustSet;
    Inspector(Loop.getDescriptor(), Loop.Header, Memory, Options)
        .computeFootprint(
            Loop.getDescriptor().Accesses.size() - 1, LocalIterations,
            [&](ByteMap &Set, const MemoryObject &, bool IsExact) {
              MaySet.insertAll(Set);
              if (IsExact)
                MustSet.insertAll(Set);
            });
    Address Begin = toAddress(Array);
    std::vector<Label> MayLabels =
        expandLabels(MaySet, Begin, Begin + ArraySize);
    std::vector<Label> MustLabels =
        expandLabels(MustSet, Begin, Begin + ArraySize);
    for (Integer Byte = 0; Byte < ArraySize; ++Byte)
      ASSERT_TRUE(MustLabels[Byte] <= Expected[Byte] &&
                  Expected[Byte] <= MayLabels[Byte] &&
                  (!Options.IsExactMode || MayLabels[Byte] == Expected[Byte]))
          << "seed " << Seed << ", boxes " << Options.MaxBoxCount << ", byte "
          << Byte << ": " << MustLabels[Byte] << Expected[Byte]
          << MayLabels[Byte];
  }
}

TEST(Footprint, BoundsAccessedBytesAndIsExactInExactMode) {
  for (unsigned Seed = 0; Seed < 3000 && !HasFailure(); ++Seed)
    checkRandomAccess(Seed);
}

} // namespace
} // namespace adppg::runtime
