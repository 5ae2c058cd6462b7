#ifndef ADPPG_TEST_PLANNING_SUPPORT_H
#define ADPPG_TEST_PLANNING_SUPPORT_H

#include "Planner/LoopPlan.h"

#include <map>
#include <random>
#include <vector>

namespace adppg::runtime {

class RandomGenerator {
public:
  explicit RandomGenerator(unsigned Seed) : Engine(Seed) {}

  /// A random integer in [Low, High].
  Integer operator()(Integer Low, Integer High) {
    return Low + Integer(Engine() % (High - Low + 1));
  }

private:
  std::mt19937_64 Engine;
};

/// The label of each byte in [Begin, End). \p Map must have no label outside
/// that range.
inline std::vector<Label> expandLabels(const ByteMap &Map, Address Begin,
                                       Address End) {
  std::vector<Label> Labels(End - Begin);
  Map.forEachRange([&](Label Value, const StridedRange &Bytes) {
    for (Integer Run = 0; Run < Bytes.Count; ++Run)
      for (Integer Byte = 0; Byte < Bytes.Length; ++Byte)
        // A byte visited twice gets an incorrect label.
        Labels.at(Bytes.Begin + Run * Bytes.Stride + Byte - Begin) += Value;
  });
  return Labels;
}

inline std::vector<Integer> listIterations(const IterationSet &Iterations) {
  std::vector<Integer> IterationNumbers;
  for (IndexRange<Integer> Chunk :
       detail::RangeIterator<Integer>(Iterations, 0, 1, false))
    for (Integer I = Chunk.begin; I != Chunk.end; ++I)
      IterationNumbers.push_back(I);
  return IterationNumbers;
}

/// Heap blocks at given addresses. Their bytes need not be mapped unless they
/// are loaded.
class FakeAddressSpace final : public AddressSpace {
public:
  template <class T> T *addBlock(T *First, Integer Count) {
    BlockEnds[toAddress(First)] = toAddress(First) + Count * Integer(sizeof(T));
    return First;
  }
  template <class T> T *addBlock(std::vector<T> &Elements) {
    return addBlock(Elements.data(), std::ssize(Elements));
  }
  template <class T> T *addUnbackedBlock(Integer Count) {
    return addBlock(toPointer<T>(Address(BlockEnds.size() + 1) << 40), Count);
  }

  MemoryObject findObject(Address Pointer, Integer) override {
    auto NextBlock = BlockEnds.upper_bound(Pointer);
    if (NextBlock == BlockEnds.begin() ||
        Pointer > std::prev(NextBlock)->second)
      return {};
    auto [Begin, End] = *std::prev(NextBlock);
    return {StorageKind::Heap, Begin, End, /*IsResident=*/true};
  }
  void fetchBytes(const ByteMap &) override {}

private:
  std::map<Address, Address> BlockEnds;
};

/// A loop's access descriptor, built without an MPI job.
class TestLoop : public Footprint {
public:
  TestLoop(Schedule LoopSchedule, Integer First, Integer Count,
           Integer Step = 1)
      : Footprint(&AccessDescriptor::open()),
        Header{LoopSchedule, First, Step, Count} {}
  ~TestLoop() { Descriptor->close(); }

  AccessDescriptor &getDescriptor() { return *Descriptor; }
  LoopPlan buildPlan(int RankCount, AddressSpace &Memory) {
    return planLoop(*Descriptor, Header, RankCount, Memory, {}, GridShape);
  }

  ProcessGrid GridShape;
  const LoopHeader Header;
  const Expr I = detail::makeExpr(ExprKind::ParallelIndex, 0, 0);
};

} // namespace adppg::runtime

#endif
