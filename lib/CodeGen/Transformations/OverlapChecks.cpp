#include "Writers.h"
#include "adppg/Analysis/TermPrinter.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {

namespace {
/// Prints a term in the interval arithmetic of adppg::ValueRange.
class RangePrinter : public TermPrinter {
public:
  RangePrinter(const NamePrinter &Names, const Term *Index,
               const std::string &IndexRange)
      : TermPrinter(Style::ParenthesizedOperations), Names(Names), Index(Index),
        IndexRange(IndexRange) {}

private:
  std::optional<PrintedTerm> printSpecial(const Term *T) override {
    if (!T->Varies)
      return {{"adppg::ValueRange(" + printValue(Names, T) + ")"}};
    if (T == Index)
      return {{IndexRange}};
    if (T->Is == Term::Kind::Operation)
      return std::nullopt;
    if (T->Is != Term::Kind::Index)
      return printOperand(T, 0);
    const auto &Bounds = T->Operands;
    const Term *Step = Bounds[2];
    if (!Step->isConstant())
      return {{"(" + print(Bounds[0]) + " | " + print(Bounds[1]) + ")"}};
    return {{printCall("adppg::makeRange",
                       {Bounds[Step->Value < 0], Bounds[Step->Value > 0]})}};
  }

  const NamePrinter &Names;
  const Term *Index;
  const std::string &IndexRange;
};
} // namespace

std::string OverlapCheckWriter::printSpan(const Term *T) const {
  return RangePrinter(Parent.Names, Reorderable.Iteration.Index, IndexSpan)
      .print(T);
}

void OverlapCheckWriter::addCondition(std::string Condition) {
  if (!llvm::is_contained(Conditions, Condition))
    Conditions.push_back(std::move(Condition));
}

std::string
OverlapCheckWriter::printRegion(const OverlapChecks::Region &Region) const {
  if (Region.Scalar) {
    std::string Name = Parent.Names.getName(*Region.Scalar);
    return "adppg::getAddressRange(&" + Name + ", 0, sizeof " + Name + ")";
  }
  std::vector<std::string> Ranges;
  for (auto [Base, EntryOffset, Offset, Size] : Region.Ranges) {
    std::string Arguments = printValue(Parent.Names, Base) +
                            (EntryOffset ? ", " + printSpan(EntryOffset) : "") +
                            ", " + printSpan(Offset) + ", " +
                            std::to_string(Size);
    std::string Range = EntryOffset
                            ? "adppg::IndirectRows{" + Arguments + "}"
                            : "adppg::getAddressRange(" + Arguments + ")";
    if (!llvm::is_contained(Ranges, Range))
      Ranges.push_back(std::move(Range));
  }
  return llvm::join(Ranges, " | ");
}

void OverlapCheckWriter::requireDisjointAccesses() {
  const OverlapChecks &Checks = Reorderable.Checks;
  for (auto [First, Second] : Checks.DisjointPairs)
    addCondition("adppg::areDisjoint(" + printRegion(Checks.Regions[First]) +
                 ", " + printRegion(Checks.Regions[Second]) + ")");
  if (!Checks.HasPointerTables)
    return;
  std::vector<std::string> Arguments;
  Arguments.reserve(Checks.Regions.size());
  for (const OverlapChecks::Region &Region : Checks.Regions)
    Arguments.push_back(
        (Region.IsWritten ? "adppg::makeRowWrite(" : "adppg::makeRowRead(") +
        printRegion(Region) + ")");
  addCondition("adppg::areRowsDisjoint(" + llvm::join(Arguments, ", ") + ")");
}

void OverlapCheckWriter::emitChecks(std::string IfPrefix,
                                    llvm::ArrayRef<std::string> Guards,
                                    LineBuffer &Out) {
  for (const Term *Index : Reorderable.Checks.NonEmptyLoops)
    addCondition("!" + printSpan(Index) + ".isEmpty()");
  for (const std::string &Guard : Guards)
    addCondition(Guard);
  for (const Term *Conversion : Reorderable.Checks.Conversions)
    addCondition("adppg::fitsInType<" + Conversion->Of->Spelling + ">(" +
                 printSpan(Conversion) + ")");
  for (const RowAssumption &Row : Reorderable.RowAssumptions)
    addCondition("adppg::fitsInRow(" + printSpan(Row.Offset) + ", " +
                 std::to_string(Row.Size) + ", " + printSpan(Row.Stride) + ")");
  requireDisjointAccesses();
  for (const std::string &Condition : Conditions)
    Out.addLine(std::exchange(IfPrefix, "    " + Condition) + " &&");
  Out.openBlock(IfPrefix + ") {");
}

} // namespace adppg
