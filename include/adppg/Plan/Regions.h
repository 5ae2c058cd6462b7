// The data of which each task of a team has its own copy, and the shared data
// that a rollback restores. adppg/regions.h is the counterpart at run time.
#ifndef ADPPG_PLAN_REGIONS_H
#define ADPPG_PLAN_REGIONS_H

#include "adppg/Analysis/Effects.h"

namespace adppg {

/// A superset of the bytes of an access, relative to its base: Size bytes at
/// Offset plus one offset of each dimension. All terms are loop-invariant, and
/// load no memory.
struct OffsetPattern {
  /// The offsets 0, Stride, ..., (Count - 1) * Stride or, if Count is null, all
  /// multiples of Stride.
  struct Dimension {
    const Term *Stride = nullptr, *Count = nullptr;

    bool operator==(const Dimension &) const = default;
  };
  const Term *Size = nullptr, *Offset = nullptr;
  std::vector<Dimension> Dimensions;

  bool operator==(const OffsetPattern &) const = default;
};

/// The memory that one base pointer of a loop's accesses points into.
struct MemoryRegion {
  /// As adppg::ByteUse.
  enum class UseKind : uint8_t {
    Read,
    Write,
    Scratch,
    LastPrivate,
    Scalar,
    Logged,
    SharedLink,
    Saved,
    Reduction,
  };
  struct Use {
    UseKind Kind = UseKind::Read;
    OffsetPattern Bytes;
    /// Only for a reduction.
    Combine Op = Combine::Add;
    const Type *Element = nullptr;

    bool operator==(const Use &) const = default;
  };

  /// The variable itself, or what it points to if IsPointee; null if the base
  /// is loaded from the Links of the region with index Parent.
  const Variable *Var = nullptr;
  bool IsPointee = false;
  size_t Parent = 0;
  OffsetPattern Links;
  /// The variable from which the region is reached, for warnings.
  const Variable *Root = nullptr;
  /// Each task uses a copy. Otherwise all uses are Saved.
  bool IsRedirected = false;
  std::vector<Use> Uses;
};

/// What the tasks of a loop need besides shared memory.
struct TaskDataPlan {
  /// The loop has private data, or may be rolled back.
  bool IsNeeded = false;
  /// The regions describe all of that; otherwise no team can run the loop.
  bool IsSupported = true;
  /// Parents precede their children.
  std::vector<MemoryRegion> Regions;
  /// The loop compares or subtracts pointers, which may point into copies.
  bool ComparesPointers = false;

  /// The redirected statics that the loop's own statements name.
  VariableSet StaticsInBody;
  /// The references to redirected statics in its callees.
  std::vector<const Expr *> StaticReferences;
};

} // namespace adppg

#endif
