#include "Estimates.h"

#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

constexpr unsigned MaxCallDepth = 4, MaxCallSiteCount = 3;

std::optional<int64_t> evaluateConstant(const Context &C, const Expr &Root,
                                        unsigned Depth = 0);

/// The value that all calls in the file pass for the parameter \p V.
std::optional<int64_t> findConstantArgument(const Context &C, const Variable &V,
                                            size_t ParameterIndex,
                                            unsigned Depth) {
  std::optional<int64_t> UniqueValue;
  if (llvm::is_contained(C.Known.pointedTo(), V.Owner))
    return std::nullopt;
  for (const Facts::CallSite &Site : C.Known.callsOf(*V.Owner)) {
    const Expr &E = *Site.Call;
    if (ParameterIndex >= E.Operands.size())
      return std::nullopt;
    std::optional<int64_t> Argument =
        evaluateConstant(C, *E.Operands[ParameterIndex], Depth + 1);
    if (!Argument || (UniqueValue && UniqueValue != Argument))
      return std::nullopt;
    UniqueValue = Argument;
  }
  return UniqueValue;
}

std::optional<int64_t> evaluateConstant(const Context &C, const Expr &Root,
                                        unsigned Depth) {
  if (const Expr &E = unconverted(Root); E.Is == Expr::Kind::Integer)
    return E.Value;
  const Variable *V = loadedVariable(Root);
  if (!V || Depth > MaxCallDepth || !C.Known.isNeverWritten(*V))
    return std::nullopt;
  if (V->Initial)
    return evaluateConstant(C, *V->Initial, Depth + 1);
  if (!V->Owner)
    return std::nullopt;
  auto Parameter = llvm::find(V->Owner->Parameters, V);
  if (Parameter == V->Owner->Parameters.end())
    return std::nullopt;
  return findConstantArgument(C, *V, Parameter - V->Owner->Parameters.begin(),
                              Depth);
}

double countExecutions(const Context &C, const Function &Owner, const Stmt &S,
                       unsigned Depth) {
  // For a loop that may exit early, or whose trip count is an input.
  constexpr double DefaultTripCount = 16;
  double ExecutionCount = 1;
  for (const Stmt *Enclosing = S.Parent; Enclosing;
       Enclosing = Enclosing->Parent) {
    if (!Enclosing->isLoop() || runsOnce(*Enclosing))
      continue;
    std::optional<LoopForm> Form = matchLoop(*Enclosing, C.Known);
    double TripCount =
        Form ? estimateTripCount(C, *Form).value_or(DefaultTripCount)
             : DefaultTripCount;
    ExecutionCount *= Form && Form->HasOtherTests
                          ? std::min(TripCount, DefaultTripCount)
                          : TripCount;
  }
  double CallCount = 0;
  if (Depth < MaxCallDepth)
    for (const auto &Site : C.Known.callsOf(Owner).take_front(MaxCallSiteCount))
      CallCount += countExecutions(C, *Site.Caller, *Site.In, Depth + 1);
  return ExecutionCount * std::max(CallCount, 1.0);
}

} // namespace

std::optional<double> estimateTripCount(const Context &C,
                                        const LoopForm &Form) {
  if (!Form.First || !Form.ConstantStep)
    return std::nullopt;
  std::optional<int64_t> First = evaluateConstant(C, *Form.First);
  std::optional<int64_t> Bound =
      First ? evaluateConstant(C, *Form.Bound) : First;
  if (!Bound)
    return std::nullopt;
  bool IsInclusive =
      Form.Test == Operator::LessEqual || Form.Test == Operator::GreaterEqual;
  return (double(*Bound) - double(*First)) / double(*Form.ConstantStep) +
         IsInclusive;
}

int64_t estimateExecutionCount(const Context &C, const Function &Owner,
                               const Stmt &S) {
  constexpr double MaxExecutionCount = 256;
  return int64_t(
      std::clamp(countExecutions(C, Owner, S, 0), 1.0, MaxExecutionCount));
}

} // namespace adppg
