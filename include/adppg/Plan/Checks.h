#ifndef ADPPG_PLAN_CHECKS_H
#define ADPPG_PLAN_CHECKS_H

// The instrumentation that a --check build adds to a parallel loop.
#include "adppg/Program/Program.h"

namespace adppg {

/// An lvalue, or a pointer argument of a C library call, whose bytes must carry
/// no dependence between iterations.
struct InstrumentedAccess {
  enum class WriteKind : uint8_t {
    None,
    Plain,
    Initializing, ///< To memory that appears private: only a read of another
                  ///< iteration's value conflicts.
    MaybeSilent,  ///< The pivot iteration may store the value that is already
                  ///< there.
  };
  const Expr *Expression = nullptr;
  /// False for a Plain write, which conflicts with everything that a read does.
  bool Reads = false;
  WriteKind Write = WriteKind::None;
  /// For a pointer, the expressions whose product is the size in bytes.
  std::vector<const Expr *> SizeFactors;
  /// The array or pointer that is its base on every path, or null.
  const Variable *BaseVariable = nullptr;
};

/// A subscript whose offset from Index must be in [MinOffset, MaxOffset], as
/// DISTANCE states.
struct BoundedSubscript {
  const Expr *Subscript = nullptr;
  const Expr *Modulus = nullptr; ///< Set if the subscript is a remainder.
  const Variable *Array = nullptr, *Index = nullptr;
  size_t Dimension = 0;
  int64_t MinOffset = 0, MaxOffset = 0;
};

struct LoopCheck {
  size_t Id = 0; ///< Unique within the file.
  std::vector<InstrumentedAccess> Accesses;
  std::vector<BoundedSubscript> Subscripts;
  std::vector<const Expr *> FreedPointers; ///< By an iteration.
  /// In bytes: a power of two that divides the size of every write.
  int64_t ShadowGranularity = 16;
  /// Whether the footprint alone can prove that the accesses do not conflict.
  bool HasStaticPrecheck = true;
  /// DISTANCE bounds are verified in a sequential execution.
  bool RunsSequentially = false;
};

} // namespace adppg

#endif
