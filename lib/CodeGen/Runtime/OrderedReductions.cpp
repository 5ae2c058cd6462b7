#include "OrderedReductions.h"

#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

/// Divides an update into operands that any rank can evaluate, and a function
/// that combines them with the target. The function keeps the structure of the
/// user's expression, including its products, so that the same operations are
/// fused.
class OrderedUpdateWriter {
public:
  OrderedUpdateWriter(const Updates &Reductions, const Update &U)
      : Reductions(Reductions), U(U) {
    const Expr &Assignment = *U.Assignment;
    Parameters = {U.target().Of->Spelling + " *adppg_target"};
    Value = Assignment.Op == Operator::None
                ? printExpr(*Assignment.Operands[1])
                : "(" + Assignment.Computed->Spelling + ")*adppg_target " +
                      spelling(Assignment.Op) + " " +
                      printExpr(*Assignment.Operands[1]);
  }

  /// The function's parameter list and body.
  std::string printDefinition() const {
    return "(" + llvm::join(Parameters, ", ") + ") { *adppg_target = " + Value +
           "; }";
  }
  Code printCall(const std::string &FunctionName) const {
    Code Text = {"(adppg::OrderedUpdate<" + FunctionName + ">{"};
    llvm::append_range(Text, Arguments);
    Text.insert(Text.end(), {"&(", U.target().Range, ")})"});
    return Text;
  }

private:
  bool readsTarget(const Expr &E) const {
    bool ReadsTarget = false;
    forEachExpr(E, [&](const Expr &Child) {
      ReadsTarget |= Reductions.at(Child) == &U;
    });
    return ReadsTarget;
  }

  std::string addOperand(const Expr &E) {
    std::string ParameterName = "adppg_x" + std::to_string(Parameters.size());
    Parameters.push_back(E.Of->Spelling + " " + ParameterName);
    Arguments.emplace_back("(" + E.Of->Spelling + ")(");
    // The 1 of an increment has no source text.
    if (unconverted(E).Is == Expr::Kind::Integer && unconverted(E).Value == 1)
      Arguments.emplace_back("1");
    else
      Arguments.emplace_back(E.Range);
    Arguments.emplace_back("), ");
    return ParameterName;
  }

  std::string
  printBinary(const Expr &E,
              std::string (OrderedUpdateWriter::*PrintOperand)(const Expr &)) {
    std::string Left = (this->*PrintOperand)(*E.Operands[0]);
    return "(" + Left + " " + spelling(E.Op) + " " +
           (this->*PrintOperand)(*E.Operands[1]) + ")";
  }

  std::string printExpr(const Expr &E) {
    if (readsTarget(E)) {
      if (E.Is == Expr::Kind::Load)
        return "*adppg_target";
      return E.Is == Expr::Kind::Convert
                 ? "(" + E.Of->Spelling + ")" + printExpr(*E.Operands[0])
                 : printBinary(E, &OrderedUpdateWriter::printExpr);
    }
    bool MayFuse = U.How == Combine::Add && !E.Of->isInteger();
    if (MayFuse && E.Is == Expr::Kind::Unary && E.Op == Operator::Negate)
      return "(-" + printExpr(*E.Operands[0]) + ")";
    if (MayFuse && E.Is == Expr::Kind::Binary && E.Op == Operator::Multiply)
      return printBinary(E, &OrderedUpdateWriter::addOperand);
    return addOperand(E);
  }

  const Updates &Reductions;
  const Update &U;
  std::vector<std::string> Parameters;
  Code Arguments;
  std::string Value;
};

} // namespace

void emitOrderedReductions(const Plan &ProgramPlan, Edits &Changes) {
  if (ProgramPlan.OrderedUpdates.empty())
    return;
  Changes.Prologue += "#include <adppg/ordered_update.h>\n";
  for (auto [UpdateIndex, U] : llvm::enumerate(ProgramPlan.OrderedUpdates)) {
    OrderedUpdateWriter Writer(ProgramPlan.Analysis->Reductions, *U);
    std::string FunctionName = "adppg_update" + std::to_string(UpdateIndex + 1);
    Changes.Prologue +=
        "static inline void " + FunctionName + Writer.printDefinition() + "\n";
    Changes.respell(U->Assignment->Range, Writer.printCall(FunctionName));
  }
}

} // namespace adppg
