// The accesses of one statement, as recorded by the generated code.
#ifndef ADPPG_INSPECTOR_ACCESSDESCRIPTOR_H
#define ADPPG_INSPECTOR_ACCESSDESCRIPTOR_H

#include "Support/Address.h"
#include "Support/IntegerMath.h"
#include "Support/Serialization.h"
#include "adppg/loop.h"

#include <optional>
#include <vector>

namespace adppg {
namespace runtime {

using detail::AccessKind;
using detail::ArrayReducer;
using detail::ExprKind;
using detail::ValueKind;

inline bool isConstant(Expr Expression) {
  return Expression.NodeIndex == Expr::ConstantNode;
}

/// Applies \p Operation to constants. Returns nullopt if the result is
/// undefined or overflows.
std::optional<Integer> foldConstants(ExprKind Operation, Integer Left,
                                     Integer Right);

struct ExprNode {
  ExprKind Operation;
  Expr First, Second, Third;
  /// Only for a load.
  BasePointer Base = nullptr;
};

inline bool isLoad(const ExprNode &Node) {
  return Node.Operation == ExprKind::LoadSigned ||
         Node.Operation == ExprKind::LoadUnsigned;
}

/// A pointer loaded from memory, or a cursor (a pointer with many values).
struct PointerLink {
  bool IsCursor;
  MemoryRange Location;
  Expr Condition;
};

/// One possible value of a cursor: Base + Offset.
struct CursorEdge {
  Integer Cursor;
  BasePointer Base;
  Expr Offset;
};

struct MemoryAccess {
  AccessKind Kind;
  MemoryRange Location;
  Expr Condition;
  /// Location contains pointers, which must be translated for the workers.
  bool HoldsPointers = false;
  /// For AccessKind::Reduction.
  ArrayReducer Reducer{};
  /// The name to report for a conflict, or null to report none.
  const char *DiagnosticName = nullptr;
};

/// A variable that the loop body references directly.
struct ScalarVariable {
  Address Begin;
  Integer Size;
  ValueKind Kind;
  bool IsAssigned;
};

} // namespace runtime

struct detail::AccessDescriptor {
  std::vector<runtime::ExprNode> Nodes;
  std::vector<runtime::PointerLink> Links;
  std::vector<runtime::CursorEdge> Edges;
  std::vector<runtime::MemoryAccess> Accesses;
  std::vector<runtime::ScalarVariable> Scalars;
  Expr Cost = makeUnknown();
  std::optional<Expr> PivotIndex;
  /// The inner index of a pipelined nest.
  std::optional<Expr> ColumnIndex;
  bool ReducesByRow = false, MayBalance = false;
  /// The indices of the inner loops that may be distributed over a process
  /// grid.
  std::vector<Expr> GridIndices;
  Integer RepeatCount = 1;
  /// The MemoryAccess::DiagnosticName of subsequently added accesses.
  const char *CurrentDiagnosticName = nullptr;

  /// Returns an empty descriptor, which receives this thread's expressions
  /// until close(). Descriptors nest, and all must belong to one thread.
  static AccessDescriptor &open();
  void close();

  /// Appends a cache key to \p Key. Equal keys imply equivalent descriptors.
  void writeKey(std::vector<Integer> &Key) const;
};

namespace runtime {
using detail::AccessDescriptor;

/// False only if \p Access has the same bytes in every iteration of the
/// parallel loop.
bool mayDependOnIteration(const AccessDescriptor &Descriptor,
                          const MemoryAccess &Access);
} // namespace runtime
} // namespace adppg

#endif
