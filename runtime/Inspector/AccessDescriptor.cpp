#include "AccessDescriptor.h"

#include <algorithm>
#include <memory>

namespace adppg {

using namespace runtime;

namespace {

/// The descriptor that receives new expression nodes.
thread_local AccessDescriptor *CurrentDescriptor = nullptr;

/// Closed descriptors keep their allocations for reuse.
struct DescriptorStack {
  std::vector<std::unique_ptr<AccessDescriptor>> Descriptors;
  std::size_t OpenCount = 0;
};

DescriptorStack &getDescriptorStack() {
  static auto *Stack = new DescriptorStack;
  return *Stack;
}

Expr addNode(const ExprNode &Node) {
  if (!CurrentDescriptor)
    return makeUnknown();
  CurrentDescriptor->Nodes.push_back(Node);
  return Expr::fromNodeIndex(std::ssize(CurrentDescriptor->Nodes) - 1);
}

BasePointer addLink(AccessDescriptor &Descriptor, const PointerLink &Link) {
  BasePointer Result = nullptr;
  Result.LinkIndex = std::ssize(Descriptor.Links);
  Descriptor.Links.push_back(Link);
  return Result;
}

std::optional<Wide> computeWide(ExprKind Operation, Wide Left, Wide Right) {
  constexpr int BitCount = 64;
  bool IsValidShift = Right >= 0 && Right < BitCount;
  switch (Operation) {
  case ExprKind::Add:
    return Left + Right;
  case ExprKind::Subtract:
    return Left - Right;
  case ExprKind::Multiply:
    return Left * Right;
  case ExprKind::Divide:
    return Right ? std::optional(Left / Right) : std::nullopt;
  case ExprKind::Remainder:
    return Right ? std::optional(Left % Right) : std::nullopt;
  case ExprKind::ShiftLeft:
    return IsValidShift ? std::optional(Left * (Wide(1) << Right))
                        : std::nullopt;
  case ExprKind::ShiftRight:
    return IsValidShift ? std::optional(Left >> Right) : std::nullopt;
  case ExprKind::BitAnd:
    return Left & Right;
  case ExprKind::BitOr:
    return Left | Right;
  case ExprKind::BitXor:
    return Left ^ Right;
  case ExprKind::Less:
    return Left < Right;
  case ExprKind::Equal:
    return Left == Right;
  case ExprKind::And:
    return Left && Right;
  case ExprKind::Or:
    return Left || Right;
  case ExprKind::WrapSigned:
  case ExprKind::WrapUnsigned: {
    Wide Modulus = Wide(1) << std::min<Wide>(Right, BitCount);
    Wide Low = Operation == ExprKind::WrapSigned ? -Modulus / 2 : 0;
    return ((Left - Low) & (Modulus - 1)) + Low;
  }
  default:
    return std::nullopt;
  }
}

void appendKeyField(Integer *&Key, Integer Value) { *Key++ = Value; }
void appendKeyField(Integer *&Key, const Expr &Expression) {
  appendKeyField(Key, Expression.Value);
  appendKeyField(Key, Expression.NodeIndex);
}
void appendKeyField(Integer *&Key, const BasePointer &Base) {
  for (Integer Field : {Base.Address, Base.Size, Base.LinkIndex})
    appendKeyField(Key, Field);
}
void appendKeyField(Integer *&Key, const MemoryRange &Location) {
  appendKeyField(Key, Location.Base);
  appendKeyField(Key, Location.Offset);
  appendKeyField(Key, Location.Size);
}

/// A depth-first search for the parallel index. Cursors may form cycles.
class IndexSearch {
public:
  explicit IndexSearch(const AccessDescriptor &Descriptor)
      : Descriptor(Descriptor), IsNodeVisited(Descriptor.Nodes.size()),
        IsLinkVisited(Descriptor.Links.size()) {}

  bool reachesIndex(Expr Expression) {
    if (Expression.NodeIndex < 0 || IsNodeVisited[Expression.NodeIndex])
      return false;
    IsNodeVisited[Expression.NodeIndex] = true;
    const ExprNode &Node = Descriptor.Nodes[Expression.NodeIndex];
    return Node.Operation == ExprKind::ParallelIndex ||
           reachesIndex(Node.First) || reachesIndex(Node.Second) ||
           reachesIndex(Node.Third) || reachesIndex(Node.Base);
  }

  bool reachesIndex(const MemoryRange &Range) {
    return reachesIndex(Range.Base) || reachesIndex(Range.Offset) ||
           reachesIndex(Range.Size);
  }

  bool reachesIndex(const BasePointer &Base) {
    if (Base.LinkIndex == BasePointer::NoLink || IsLinkVisited[Base.LinkIndex])
      return false;
    IsLinkVisited[Base.LinkIndex] = true;
    const PointerLink &Link = Descriptor.Links[Base.LinkIndex];
    return reachesIndex(Link.Location) || reachesIndex(Link.Condition) ||
           std::ranges::any_of(Descriptor.Edges, [&](const CursorEdge &Edge) {
             return Edge.Cursor == Base.LinkIndex &&
                    (reachesIndex(Edge.Base) || reachesIndex(Edge.Offset));
           });
  }

private:
  const AccessDescriptor &Descriptor;
  std::vector<bool> IsNodeVisited, IsLinkVisited;
};

} // namespace

bool runtime::mayDependOnIteration(const AccessDescriptor &Descriptor,
                                   const MemoryAccess &Access) {
  IndexSearch Search(Descriptor);
  return Search.reachesIndex(Access.Location) ||
         Search.reachesIndex(Access.Condition);
}

std::optional<Integer> runtime::foldConstants(ExprKind Operation, Integer Left,
                                              Integer Right) {
  std::optional<Wide> Result = computeWide(Operation, Left, Right);
  if (!Result || *Result != Integer(*Result))
    return std::nullopt;
  return Integer(*Result);
}

AccessDescriptor &AccessDescriptor::open() {
  DescriptorStack &Stack = getDescriptorStack();
  if (Stack.OpenCount == Stack.Descriptors.size())
    Stack.Descriptors.push_back(std::make_unique<AccessDescriptor>());
  CurrentDescriptor = Stack.Descriptors[Stack.OpenCount++].get();
  return *CurrentDescriptor;
}

void AccessDescriptor::close() {
  Nodes.clear();
  Links.clear();
  Edges.clear();
  Accesses.clear();
  Scalars.clear();
  Cost = makeUnknown();
  PivotIndex.reset();
  ColumnIndex.reset();
  ReducesByRow = MayBalance = false;
  GridIndices.clear();
  RepeatCount = 1;
  CurrentDiagnosticName = nullptr;
  DescriptorStack &Stack = getDescriptorStack();
  --Stack.OpenCount;
  CurrentDescriptor =
      Stack.OpenCount ? Stack.Descriptors[Stack.OpenCount - 1].get() : nullptr;
}

void AccessDescriptor::writeKey(std::vector<Integer> &Key) const {
  // Every dispatch writes a key, so append a whole record at a time.
  auto AppendFields = [&]<class... FieldTypes>(const FieldTypes &...Values) {
    Integer Record[(((sizeof(FieldTypes) - 1) / sizeof(Integer) + 1) + ...)];
    Integer *End = Record;
    (appendKeyField(End, Values), ...);
    Key.insert(Key.end(), Record, End);
  };
  AppendFields(std::ssize(Nodes), std::ssize(Links), std::ssize(Edges),
               std::ssize(Accesses), Cost, Integer(PivotIndex.has_value()),
               PivotIndex.value_or(0));
  for (const ExprNode &Node : Nodes)
    AppendFields(Integer(Node.Operation), Node.First, Node.Second, Node.Third,
                 Node.Base);
  for (const PointerLink &Link : Links)
    AppendFields(Integer(Link.IsCursor), Link.Location, Link.Condition);
  for (const CursorEdge &Edge : Edges)
    AppendFields(Edge.Cursor, Edge.Base, Edge.Offset);
  for (const MemoryAccess &Access : Accesses)
    AppendFields(Integer(Access.Kind), Access.Location, Access.Condition,
                 Integer(Access.HoldsPointers),
                 toAddress(Access.Reducer.Reduce));
  for (const ScalarVariable &Scalar : Scalars)
    AppendFields(Scalar.Begin, Scalar.Size, Integer(Scalar.Kind),
                 Integer(Scalar.IsAssigned));
}

Expr detail::makeExpr(ExprKind Kind, Expr Left, Expr Right) noexcept {
  if (Kind == ExprKind::ParallelIndex || !isConstant(Left) ||
      !isConstant(Right))
    return addNode({Kind, Left, Right, 0});
  if (Kind == ExprKind::HasIterations)
    return 1;
  std::optional<Integer> Folded = foldConstants(Kind, Left.Value, Right.Value);
  return Folded ? *Folded : makeUnknown();
}

Expr detail::makeExpr(ExprKind Kind, Expr First, Expr Second,
                      Expr Third) noexcept {
  if (Kind == ExprKind::Select && isConstant(First))
    return First.Value ? Second : Third;
  return addNode({Kind, First, Second, Third});
}

void detail::addAccess(AccessDescriptor &Descriptor, AccessKind Kind,
                       const MemoryRange &Target, Expr Condition) noexcept {
  if (!isConstant(Condition) || Condition.Value)
    Descriptor.Accesses.push_back(
        {Kind, Target, Condition, false, {}, Descriptor.CurrentDiagnosticName});
}

Expr detail::loadInteger(AccessDescriptor &Descriptor,
                         const MemoryRange &Source, Integer Size,
                         bool IsSigned) noexcept {
  addAccess(Descriptor, AccessKind::Read, {Source.Base, Source.Offset, Size},
            1);
  if (Size > Integer(sizeof(Integer)))
    return makeUnknown();
  return addNode({IsSigned ? ExprKind::LoadSigned : ExprKind::LoadUnsigned,
                  Source.Offset, Size, 0, Source.Base});
}

BasePointer detail::loadPointer(AccessDescriptor &Descriptor,
                                const MemoryRange &Source,
                                Expr Condition) noexcept {
  MemoryRange PointerLocation{Source.Base, Source.Offset, sizeof(void *)};
  Descriptor.Accesses.push_back({AccessKind::Read,
                                 PointerLocation,
                                 Condition,
                                 true,
                                 {},
                                 Descriptor.CurrentDiagnosticName});
  return addLink(Descriptor, {false, PointerLocation, Condition});
}

BasePointer detail::createCursor(AccessDescriptor &Descriptor) noexcept {
  return addLink(Descriptor, {true, {nullptr, 0, 0}, 1});
}

void detail::addPointsTo(AccessDescriptor &Descriptor, BasePointer Cursor,
                         BasePointer Pointee, Expr Offset) noexcept {
  Descriptor.Edges.push_back({Cursor.LinkIndex, Pointee, Offset});
}

void detail::addArrayReduction(AccessDescriptor &Descriptor,
                               const ArrayReducer &Reducer,
                               const MemoryRange &Target,
                               Expr Condition) noexcept {
  Descriptor.Accesses.push_back({AccessKind::Reduction, Target, Condition,
                                 false, Reducer,
                                 Descriptor.CurrentDiagnosticName});
}

void detail::addScalar(AccessDescriptor &Descriptor, Integer Address,
                       Integer Size, ValueKind Kind, bool IsAssigned) noexcept {
  Descriptor.Scalars.push_back({Address, Size, Kind, IsAssigned});
}

void detail::setIterationCost(AccessDescriptor &Descriptor,
                              Expr OperationCount) noexcept {
  Descriptor.Cost = OperationCount;
}

void detail::enableLoadBalancing(AccessDescriptor &Descriptor) noexcept {
  Descriptor.MayBalance = true;
}

void detail::addGridAxis(AccessDescriptor &Descriptor, Expr Index) noexcept {
  Descriptor.GridIndices.push_back(Index);
}

void detail::setRepeatCount(AccessDescriptor &Descriptor,
                            Integer RepeatCount) noexcept {
  Descriptor.RepeatCount = RepeatCount;
}

void detail::enablePipelining(AccessDescriptor &Descriptor, Expr Column,
                              bool ReducesByRow) noexcept {
  Descriptor.ColumnIndex = Column;
  Descriptor.ReducesByRow = ReducesByRow;
}

void detail::setPivotIteration(AccessDescriptor &Descriptor,
                               Expr Index) noexcept {
  Descriptor.PivotIndex = Index;
}

void detail::setDiagnosticName(AccessDescriptor &Descriptor,
                               const char *Name) noexcept {
  Descriptor.CurrentDiagnosticName = Name;
}

} // namespace adppg
