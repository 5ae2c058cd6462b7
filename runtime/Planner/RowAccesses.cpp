#include "RowAccesses.h"

#include <cstdlib>

namespace adppg::runtime {
namespace {

/// Magnitude limits on columns and values, within which no sum overflows.
constexpr Integer MaxColumn = Integer(1) << 40, MaxValue = Integer(1) << 58;
constexpr ColumnRange AllColumns{-MaxColumn, MaxColumn};

/// The abstract value of an expression in one row: in column C it lies in [Low
/// + Slope * C, High + Slope * C].
struct AffineBounds {
  Integer Low = 0, High = 0, Slope = 0;
  /// The columns in which the bounds hold; empty for an unknown value.
  ColumnRange ValidColumns;
  /// The columns in which the value may be nonzero, and may be zero.
  ColumnRange MayBeTrue = AllColumns, MayBeFalse = AllColumns;

  bool isConstant() const {
    return !ValidColumns.empty() && !Slope && Low == High;
  }
};

AffineBounds makeConstant(Integer Value) {
  if (Value < -MaxValue || Value > MaxValue)
    return {};
  return {Value,
          Value,
          0,
          AllColumns,
          Value ? AllColumns : ColumnRange(),
          Value ? ColumnRange() : AllColumns};
}

AffineBounds makeBoolean(ColumnRange MayBeTrue, ColumnRange MayBeFalse) {
  if (MayBeTrue.empty() || MayBeFalse.empty())
    return makeConstant(MayBeFalse.empty());
  return {0, 1, 0, AllColumns, MayBeTrue, MayBeFalse};
}

/// Returns the columns C of \p Range for which Intercept + Slope * C >= 0.
ColumnRange findNonNegativeColumns(Integer Intercept, Integer Slope,
                                   ColumnRange Range) {
  if (Slope > 0)
    return Range & ColumnRange{ceilDiv(-Intercept, Slope), MaxColumn};
  if (Slope < 0)
    return Range & ColumnRange{-MaxColumn, floorDiv(Intercept, -Slope)};
  return Intercept >= 0 ? Range : ColumnRange();
}

/// Returns bounds with slope \p Slope that contain \p Value in the columns \p
/// Range.
AffineBounds changeSlope(AffineBounds Value, Integer Slope, ColumnRange Range) {
  Integer FirstOffset = (Value.Slope - Slope) * Range.First;
  Integer LastOffset = (Value.Slope - Slope) * Range.Last;
  return {Value.Low + std::min(FirstOffset, LastOffset),
          Value.High + std::max(FirstOffset, LastOffset), Slope,
          Value.ValidColumns};
}

Integer loadInteger(Address Source, Integer Size, bool IsSigned) {
  auto LoadAs = [&]<class Type>(Type) -> Integer {
    auto Value = detail::loadUnaligned<Type>(toPointer(Source));
    return IsSigned ? Integer(Value)
                    : Integer(std::make_unsigned_t<Type>(Value));
  };
  return Size == 1   ? LoadAs(std::int8_t())
         : Size == 2 ? LoadAs(std::int16_t())
         : Size == 4 ? LoadAs(std::int32_t())
                     : LoadAs(std::int64_t());
}

/// Evaluates the expressions of an AccessDescriptor one row at a time.
class RowEvaluator {
public:
  RowEvaluator(const AccessDescriptor &Descriptor,
               std::span<const std::size_t> AccessIndices,
               const ByteMap &LoadedBytes);

  /// Evaluates the row whose loop index is \p Index, and returns its columns.
  ColumnRange evaluateRow(Integer Index);
  /// Appends the access to \p Accesses if it executes in the current row.
  /// Returns false if its address is unknown.
  bool appendRowAccess(std::size_t AccessIndex, Integer Row,
                       std::vector<RowAccess> &Accesses) const;

private:
  void markRequired(Expr Expression);
  void markRequired(const BasePointer &Pointer);
  AffineBounds getBounds(Expr Expression) const {
    return isConstant(Expression) ? makeConstant(Expression.Value)
           : Expression.NodeIndex == Expr::UnknownNode
               ? AffineBounds()
               : NodeBounds[Expression.NodeIndex];
  }
  AffineBounds makeAffine(Wide Low, Wide High, Wide Slope,
                          ColumnRange ValidColumns) const;
  AffineBounds evaluateSum(const AffineBounds &Left, const AffineBounds &Right,
                           Integer Sign) const;
  AffineBounds evaluateProduct(const AffineBounds &Left,
                               const AffineBounds &Right) const;
  AffineBounds joinBounds(const AffineBounds &Left, ColumnRange LeftColumns,
                          const AffineBounds &Right,
                          ColumnRange RightColumns) const;
  AffineBounds evaluateLess(const AffineBounds &Left,
                            const AffineBounds &Right) const;
  AffineBounds evaluateEqual(const AffineBounds &Left,
                             const AffineBounds &Right) const;
  AffineBounds evaluateWrap(AffineBounds Value, Integer BitWidth,
                            bool IsSigned) const;
  AffineBounds evaluateColumnIndex(const ExprNode &IndexNode);
  AffineBounds scanIndexArray(const RowAccess &Elements, bool IsSigned) const;
  AffineBounds evaluateLoad(Integer NodeIndex);
  AffineBounds evaluateNode(Integer NodeIndex, Integer Index);
  bool isLoaded(const RowAccess &Elements) const;
  std::optional<RowAccess> resolveRange(const MemoryRange &Range,
                                        ColumnRange Columns) const;

  const AccessDescriptor &Descriptor;
  const ByteMap &LoadedBytes;
  std::vector<bool> IsRequired;
  std::vector<Integer> RequiredNodes;
  std::vector<AffineBounds> NodeBounds;
  /// For each load node, the elements from which its bounds were computed.
  std::vector<std::optional<RowAccess>> ScannedElements;
  /// The columns of the current row, once its inner loop has been evaluated.
  ColumnRange RowColumns;
};

RowEvaluator::RowEvaluator(const AccessDescriptor &Descriptor,
                           std::span<const std::size_t> AccessIndices,
                           const ByteMap &LoadedBytes)
    : Descriptor(Descriptor), LoadedBytes(LoadedBytes),
      IsRequired(Descriptor.Nodes.size()), NodeBounds(Descriptor.Nodes.size()),
      ScannedElements(Descriptor.Nodes.size()) {
  markRequired(*Descriptor.ColumnIndex);
  for (std::size_t AccessIndex : AccessIndices) {
    const MemoryAccess &CurrentAccess = Descriptor.Accesses[AccessIndex];
    markRequired(CurrentAccess.Location.Base);
    for (Expr Operand : {CurrentAccess.Location.Offset,
                         CurrentAccess.Location.Size, CurrentAccess.Condition})
      markRequired(Operand);
  }
}

void RowEvaluator::markRequired(Expr Expression) {
  if (Expression.NodeIndex < 0 || IsRequired[Expression.NodeIndex])
    return;
  IsRequired[Expression.NodeIndex] = true;
  const ExprNode &CurrentNode = Descriptor.Nodes[Expression.NodeIndex];
  markRequired(CurrentNode.Base);
  for (Expr Operand :
       {CurrentNode.First, CurrentNode.Second, CurrentNode.Third})
    markRequired(Operand);
  RequiredNodes.push_back(Expression.NodeIndex);
}

void RowEvaluator::markRequired(const BasePointer &Pointer) {
  if (Pointer.LinkIndex == BasePointer::NoLink)
    return;
  markRequired(Descriptor.Links[Pointer.LinkIndex].Location.Base);
  markRequired(Descriptor.Links[Pointer.LinkIndex].Location.Offset);
}

AffineBounds RowEvaluator::makeAffine(Wide Low, Wide High, Wide Slope,
                                      ColumnRange ValidColumns) const {
  auto IsInRange = [](Wide Value) {
    return Value >= -MaxValue && Value <= MaxValue;
  };
  if (ValidColumns.empty() || !IsInRange(Low) || !IsInRange(High) ||
      !IsInRange(Slope) || !IsInRange(Slope * RowColumns.First) ||
      !IsInRange(Slope * RowColumns.Last))
    return {};
  return {Integer(Low), Integer(High), Integer(Slope), ValidColumns};
}

AffineBounds RowEvaluator::evaluateSum(const AffineBounds &Left,
                                       const AffineBounds &Right,
                                       Integer Sign) const {
  return makeAffine(Left.Low + (Sign > 0 ? Right.Low : -Right.High),
                    Left.High + (Sign > 0 ? Right.High : -Right.Low),
                    Left.Slope + Sign * Right.Slope,
                    Left.ValidColumns & Right.ValidColumns);
}

AffineBounds RowEvaluator::evaluateProduct(const AffineBounds &Left,
                                           const AffineBounds &Right) const {
  if (!Right.isConstant())
    return Left.isConstant() ? evaluateProduct(Right, Left) : AffineBounds();
  Wide LowProduct = Wide(Left.Low) * Right.Low,
       HighProduct = Wide(Left.High) * Right.Low;
  return makeAffine(
      std::min(LowProduct, HighProduct), std::max(LowProduct, HighProduct),
      Wide(Left.Slope) * Right.Low, Left.ValidColumns & Right.ValidColumns);
}

/// Returns bounds for a value that is \p Left in \p LeftColumns or \p Right in
/// \p RightColumns.
AffineBounds RowEvaluator::joinBounds(const AffineBounds &Left,
                                      ColumnRange LeftColumns,
                                      const AffineBounds &Right,
                                      ColumnRange RightColumns) const {
  if (LeftColumns.size() < RightColumns.size())
    return joinBounds(Right, RightColumns, Left, LeftColumns);
  if (RightColumns.empty())
    return Left;
  if (!Left.ValidColumns.contains(LeftColumns) ||
      !Right.ValidColumns.contains(RightColumns))
    return {};
  AffineBounds AdjustedRight = changeSlope(Right, Left.Slope, RightColumns);
  return makeAffine(std::min(Left.Low, AdjustedRight.Low),
                    std::max(Left.High, AdjustedRight.High), Left.Slope,
                    AllColumns);
}

AffineBounds RowEvaluator::evaluateLess(const AffineBounds &Left,
                                        const AffineBounds &Right) const {
  AffineBounds Difference = evaluateSum(Left, Right, -1);
  if (!Difference.ValidColumns.contains(RowColumns))
    return makeBoolean(RowColumns, RowColumns);
  return makeBoolean(
      findNonNegativeColumns(-1 - Difference.Low, -Difference.Slope,
                             RowColumns),
      findNonNegativeColumns(Difference.High, Difference.Slope, RowColumns));
}

AffineBounds RowEvaluator::evaluateEqual(const AffineBounds &Left,
                                         const AffineBounds &Right) const {
  AffineBounds Less = evaluateLess(Left, Right),
               Greater = evaluateLess(Right, Left);
  AffineBounds Equal = makeBoolean(Less.MayBeFalse & Greater.MayBeFalse,
                                   Less.MayBeTrue | Greater.MayBeTrue);
  // Logical negation is represented as a comparison with zero.
  if (Right.isConstant() && !Right.Low &&
      Right.ValidColumns.contains(RowColumns))
    return makeBoolean(Equal.MayBeTrue & Left.MayBeFalse,
                       Equal.MayBeFalse & Left.MayBeTrue);
  return Equal;
}

AffineBounds RowEvaluator::evaluateWrap(AffineBounds Value, Integer BitWidth,
                                        bool IsSigned) const {
  Integer Limit =
      BitWidth < 60 ? Integer(1) << (BitWidth - IsSigned) : 4 * MaxValue;
  Value.ValidColumns =
      findNonNegativeColumns(Value.Low + (IsSigned ? Limit : 0), Value.Slope,
                             Value.ValidColumns) &
      findNonNegativeColumns(Limit - 1 - Value.High, -Value.Slope,
                             Value.ValidColumns);
  return {Value.Low, Value.High, Value.Slope, Value.ValidColumns};
}

AffineBounds RowEvaluator::evaluateColumnIndex(const ExprNode &IndexNode) {
  AffineBounds First = getBounds(IndexNode.First),
               Last = getBounds(IndexNode.Second);
  Integer Step = IndexNode.Third.Value;
  RowColumns = {Step * First.Low, Step * Last.Low};
  if (!First.isConstant() || !Last.isConstant() ||
      !AllColumns.contains(RowColumns))
    RowColumns = {};
  return {0, 0, Step, AllColumns};
}

bool RowEvaluator::isLoaded(const RowAccess &Elements) const {
  if (LoadedBytes.isKnownToContain(Elements.getLowerBound(),
                                   Elements.getUpperBound()))
    return true;
  ByteMap MissingBytes = Elements.getBytes(Elements.Columns);
  MissingBytes.removeAll(LoadedBytes);
  return MissingBytes.empty();
}

/// Bounds the values of an index array, using the slope of the line through its
/// first and last element.
AffineBounds RowEvaluator::scanIndexArray(const RowAccess &Elements,
                                          bool IsSigned) const {
  ColumnRange Columns = Elements.Slope ? Elements.Columns : ColumnRange{0, 0};
  auto LoadElement = [&](Integer Column) {
    Integer Value = loadInteger(Elements.Begin + Elements.Slope * Column,
                                Elements.End - Elements.Begin, IsSigned);
    return IsSigned ? Wide(Value) : Wide(detail::Unsigned(Value));
  };
  Wide ColumnDelta = std::max<Integer>(1, Columns.Last - Columns.First);
  Wide ValueDelta = LoadElement(Columns.Last) - LoadElement(Columns.First);
  Wide Slope =
      (2 * ValueDelta + (ValueDelta < 0 ? -ColumnDelta : ColumnDelta)) /
      (2 * ColumnDelta);
  Wide Low = LoadElement(Columns.First) - Slope * Columns.First, High = Low;
  for (Integer Column = Columns.First; Column <= Columns.Last; ++Column) {
    Low = std::min(Low, LoadElement(Column) - Slope * Column);
    High = std::max(High, LoadElement(Column) - Slope * Column);
  }
  return makeAffine(Low, High, Slope, Elements.Columns);
}

AffineBounds RowEvaluator::evaluateLoad(Integer NodeIndex) {
  const ExprNode &LoadNode = Descriptor.Nodes[NodeIndex];
  std::optional<RowAccess> Elements = resolveRange(
      {LoadNode.Base, LoadNode.First, LoadNode.Second}, RowColumns);
  if (Elements && Elements->End - Elements->Begin != LoadNode.Second.Value)
    Elements.reset();
  std::optional<RowAccess> PreviousElements =
      std::exchange(ScannedElements[NodeIndex], Elements);
  if (!Elements)
    return {};
  if (PreviousElements && PreviousElements->Begin == Elements->Begin &&
      PreviousElements->Slope == Elements->Slope &&
      PreviousElements->Columns == Elements->Columns)
    return NodeBounds[NodeIndex];
  return isLoaded(*Elements)
             ? scanIndexArray(*Elements,
                              LoadNode.Operation == ExprKind::LoadSigned)
             : AffineBounds();
}

AffineBounds RowEvaluator::evaluateNode(Integer NodeIndex, Integer Index) {
  const ExprNode &CurrentNode = Descriptor.Nodes[NodeIndex];
  if (NodeIndex == Descriptor.ColumnIndex->NodeIndex)
    return evaluateColumnIndex(CurrentNode);
  AffineBounds First = getBounds(CurrentNode.First),
               Second = getBounds(CurrentNode.Second);
  switch (CurrentNode.Operation) {
  case ExprKind::ParallelIndex:
    return makeConstant(Index);
  case ExprKind::Add:
    return evaluateSum(First, Second, 1);
  case ExprKind::Subtract:
    return evaluateSum(First, Second, -1);
  case ExprKind::Multiply:
    return evaluateProduct(First, Second);
  case ExprKind::Less:
    return evaluateLess(First, Second);
  case ExprKind::Equal:
    return evaluateEqual(First, Second);
  case ExprKind::And:
    return makeBoolean(First.MayBeTrue & Second.MayBeTrue,
                       First.MayBeFalse | Second.MayBeFalse);
  case ExprKind::Or:
    return makeBoolean(First.MayBeTrue | Second.MayBeTrue,
                       First.MayBeFalse & Second.MayBeFalse);
  case ExprKind::HasIterations:
    return makeBoolean(RowColumns, RowColumns);
  case ExprKind::Select:
    return joinBounds(Second, First.MayBeTrue & RowColumns,
                      getBounds(CurrentNode.Third),
                      First.MayBeFalse & RowColumns);
  case ExprKind::InnerIndex:
    return joinBounds(First, RowColumns, Second, RowColumns);
  case ExprKind::Bounded:
    return First.ValidColumns.empty()
               ? joinBounds(Second, RowColumns, getBounds(CurrentNode.Third),
                            RowColumns)
               : First;
  case ExprKind::WrapSigned:
  case ExprKind::WrapUnsigned:
    return evaluateWrap(First, Second.Low,
                        CurrentNode.Operation == ExprKind::WrapSigned);
  case ExprKind::LoadSigned:
  case ExprKind::LoadUnsigned:
    return evaluateLoad(NodeIndex);
  default:
    break;
  }
  std::optional<Integer> Folded;
  if (First.isConstant() && Second.isConstant())
    Folded = foldConstants(CurrentNode.Operation, First.Low, Second.Low);
  return Folded ? makeAffine(*Folded, *Folded, 0,
                             First.ValidColumns & Second.ValidColumns)
                : AffineBounds();
}

ColumnRange RowEvaluator::evaluateRow(Integer Index) {
  RowColumns = AllColumns;
  for (Integer NodeIndex : RequiredNodes) {
    NodeBounds[NodeIndex] = evaluateNode(NodeIndex, Index);
    if (RowColumns.empty())
      break;
  }
  return RowColumns;
}

std::optional<RowAccess> RowEvaluator::resolveRange(const MemoryRange &Range,
                                                    ColumnRange Columns) const {
  Address BaseAddress = Range.Base.Address;
  if (Range.Base.LinkIndex != BasePointer::NoLink) {
    const PointerLink &PointerLink = Descriptor.Links[Range.Base.LinkIndex];
    std::optional<RowAccess> PointerAccess =
        PointerLink.IsCursor ? std::nullopt
                             : resolveRange(PointerLink.Location, Columns);
    if (!PointerAccess || PointerAccess->Slope ||
        PointerAccess->End - PointerAccess->Begin != sizeof(void *) ||
        !isLoaded(*PointerAccess))
      return std::nullopt;
    BaseAddress = *toPointer<Address>(PointerAccess->Begin);
  }
  AffineBounds Start = evaluateSum(makeConstant(BaseAddress),
                                   getBounds(Range.Offset), 1),
               Size = getBounds(Range.Size);
  if (!(Start.ValidColumns & Size.ValidColumns).contains(Columns) ||
      Size.Slope || Size.High < 1)
    return std::nullopt;
  return RowAccess{Start.Low, Start.High + Size.High, Start.Slope, Columns};
}

bool RowEvaluator::appendRowAccess(std::size_t AccessIndex, Integer Row,
                                   std::vector<RowAccess> &Accesses) const {
  const MemoryAccess &CurrentAccess = Descriptor.Accesses[AccessIndex];
  ColumnRange Columns =
      getBounds(CurrentAccess.Condition).MayBeTrue & RowColumns;
  if (Columns.empty())
    return true;
  std::optional<RowAccess> Resolved =
      resolveRange(CurrentAccess.Location, Columns);
  if (!Resolved)
    return false;
  Resolved->Row = Row;
  Resolved->AccessIndex = unsigned(AccessIndex);
  Resolved->IsRead = CurrentAccess.Kind != AccessKind::Write;
  Resolved->IsWrite = CurrentAccess.Kind != AccessKind::Read;
  Accesses.push_back(*Resolved);
  return true;
}

} // namespace

ByteMap RowAccess::getBytes(ColumnRange Range) const {
  RowAccess Clipped = *this;
  Clipped.Columns = Columns & Range;
  if (Clipped.Columns.empty())
    return {};
  if (std::abs(Slope) <= End - Begin)
    return {Clipped.getLowerBound(), Clipped.getUpperBound()};
  return ByteMap(Clipped.getLowerBound(), Clipped.getLowerBound() + End - Begin)
      .repeatWithStride(std::abs(Slope), Clipped.Columns.size());
}

std::optional<RowAccessTable> computeRowAccesses(
    const AccessDescriptor &Descriptor, const detail::LoopHeader &Loop,
    std::span<const std::size_t> AccessIndices, const ByteMap &LoadedBytes) {
  RowEvaluator Evaluator(Descriptor, AccessIndices, LoadedBytes);
  RowAccessTable Table;
  Table.Accesses.reserve(Loop.TripCount * AccessIndices.size());
  for (Integer Row = 0; Row < Loop.TripCount; ++Row) {
    Wide Index = Loop.FirstIndex + Wide(Row) * Loop.Step;
    ColumnRange RowColumns = Evaluator.evaluateRow(Integer(Index));
    if (RowColumns.empty() || Index != Integer(Index))
      return std::nullopt;
    Table.ColumnSpan = Table.ColumnSpan | RowColumns;
    for (std::size_t AccessIndex : AccessIndices)
      if (!Evaluator.appendRowAccess(AccessIndex, Row, Table.Accesses))
        return std::nullopt;
  }
  return Table;
}

} // namespace adppg::runtime
