// The operations of the footprint language, and the execution of a footprint's
// text.
#include "FootprintProgram.h"

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <functional>
#include <unordered_map>

namespace adppg {
namespace runtime {
namespace {

template <class Function>
FootprintValue applyInfix(AccessDescriptor &, const FootprintOperands &Inputs) {
  return {Function()(Inputs[0]->Number, Inputs[1]->Number)};
}

template <ExprKind Kind>
FootprintValue applyBinary(AccessDescriptor &,
                           const FootprintOperands &Inputs) {
  return {detail::makeExpr(Kind, Inputs[0]->Number, Inputs[1]->Number)};
}

template <ExprKind Kind>
FootprintValue applyTernary(AccessDescriptor &,
                            const FootprintOperands &Inputs) {
  return {detail::makeExpr(Kind, Inputs[0]->Number, Inputs[1]->Number,
                           Inputs[2]->Number)};
}

FootprintValue applyAssignment(AccessDescriptor &,
                               const FootprintOperands &Inputs) {
  return *Inputs[0];
}

FootprintValue applyUnknown(AccessDescriptor &, const FootprintOperands &) {
  return {makeUnknown()};
}

FootprintValue applyBytes(AccessDescriptor &, const FootprintOperands &Inputs) {
  return {.Base = Inputs[0]->Base};
}

FootprintValue applySubscript(AccessDescriptor &,
                              const FootprintOperands &Inputs) {
  const auto &[Array, First, Count] = Inputs;
  if (Array->Size.Value == 1)
    return {First->Number, Array->Base, Count->Number};
  return {First->Number * Array->Size, Array->Base,
          Count->Number * Array->Size};
}

template <bool IsSigned>
FootprintValue applyLoad(AccessDescriptor &Descriptor,
                         const FootprintOperands &Inputs) {
  return {detail::loadInteger(Descriptor, Inputs[0]->getRange(),
                              Inputs[0]->Size.Value, IsSigned)};
}

FootprintValue applyPointerLoad(AccessDescriptor &Descriptor,
                                const FootprintOperands &Inputs) {
  return {.Base = detail::loadPointer(Descriptor, Inputs[0]->getRange(),
                                      Inputs[1]->Number)};
}

FootprintValue applyCursor(AccessDescriptor &Descriptor,
                           const FootprintOperands &) {
  return {.Base = detail::createCursor(Descriptor)};
}

FootprintValue applyPointsTo(AccessDescriptor &Descriptor,
                             const FootprintOperands &Inputs) {
  detail::addPointsTo(Descriptor, Inputs[0]->Base, Inputs[1]->Base,
                      Inputs[2]->Number);
  return {};
}

template <AccessKind Kind>
FootprintValue applyAccess(AccessDescriptor &Descriptor,
                           const FootprintOperands &Inputs) {
  detail::addAccess(Descriptor, Kind, Inputs[0]->getRange(), Inputs[1]->Number);
  return {};
}

constexpr FootprintOperation FootprintOperations[] = {
    {"*", applyBinary<ExprKind::Multiply>, 10},
    {"/", applyBinary<ExprKind::Divide>, 10},
    {"%", applyBinary<ExprKind::Remainder>, 10},
    {"+", applyBinary<ExprKind::Add>, 9},
    {"-", applyBinary<ExprKind::Subtract>, 9},
    {"<<", applyBinary<ExprKind::ShiftLeft>, 8},
    {">>", applyBinary<ExprKind::ShiftRight>, 8},
    {"<", applyBinary<ExprKind::Less>, 7},
    {"<=", applyInfix<std::less_equal<>>, 7},
    {">", applyInfix<std::greater<>>, 7},
    {">=", applyInfix<std::greater_equal<>>, 7},
    {"==", applyBinary<ExprKind::Equal>, 6},
    {"!=", applyInfix<std::not_equal_to<>>, 6},
    {"&", applyBinary<ExprKind::BitAnd>, 5},
    {"^", applyBinary<ExprKind::BitXor>, 4},
    {"|", applyBinary<ExprKind::BitOr>, 3},
    {"&&", applyBinary<ExprKind::And>, 2},
    {"||", applyBinary<ExprKind::Or>, 1},
    {"wrapSigned", applyBinary<ExprKind::WrapSigned>},
    {"wrapUnsigned", applyBinary<ExprKind::WrapUnsigned>},
    {"hasIterations", applyBinary<ExprKind::HasIterations>},
    {"parallelIndex", applyBinary<ExprKind::ParallelIndex>},
    {"select", applyTernary<ExprKind::Select>},
    {"bounded", applyTernary<ExprKind::Bounded>},
    {"bytes", applyBytes},
    {"subscript", applySubscript},
    {.Name = "=", .Apply = applyAssignment, .IsPure = false},
    {.Name = "unknown", .Apply = applyUnknown, .IsPure = false},
    {.Name = "innerIndex",
     .Apply = applyTernary<ExprKind::InnerIndex>,
     .IsPure = false},
    {.Name = "loadSigned", .Apply = applyLoad<true>, .IsPure = false},
    {.Name = "loadUnsigned", .Apply = applyLoad<false>, .IsPure = false},
    {.Name = "loadPointer", .Apply = applyPointerLoad, .IsPure = false},
    {.Name = "cursor", .Apply = applyCursor, .IsPure = false},
    {.Name = "pointsTo", .Apply = applyPointsTo, .IsPure = false},
    {.Name = "read", .Apply = applyAccess<AccessKind::Read>, .IsPure = false},
    {.Name = "write", .Apply = applyAccess<AccessKind::Write>, .IsPure = false},
    {.Name = "update",
     .Apply = applyAccess<AccessKind::Update>,
     .IsPure = false},
};

/// Parses each text once.
const FootprintProgram &getFootprintProgram(const char *Text) {
  // Never destroyed, since exit handlers may run loops.
  static auto *Programs =
      new std::unordered_map<const char *, FootprintProgram>;
  FootprintProgram &Program = (*Programs)[Text];
  // After dlclose, another text may have the same address.
  if (Program.Text != Text) {
    const int SavedErrno = errno;
    Program = {};
    parseFootprint(Text, Program);
    errno = SavedErrno;
  }
  return Program;
}

FootprintValue getArgumentValue(const FootprintArgument &Argument) {
  if (!Argument.ElementSize)
    return {Argument.Size == Expr::ConstantNode ? Argument.Value
                                                : makeUnknown()};
  return {Argument.Value,
          getVariableBase(toPointer(Argument.Value), Argument.Size),
          Argument.ElementSize};
}

const FootprintValue *executeProgram(AccessDescriptor &Descriptor,
                                     const FootprintProgram &Program) {
  for (const auto &[Operation, Operands, Result] : Program.Instructions)
    *Result = Operation->Apply(Descriptor, Operands);
  return Program.Result;
}

} // namespace

const FootprintOperation *findFootprintOperation(std::string_view Name) {
  const auto *Found =
      std::ranges::find(FootprintOperations, Name, &FootprintOperation::Name);
  return Found == std::end(FootprintOperations) ? nullptr : Found;
}

} // namespace runtime

using namespace runtime;

void detail::describe(AccessDescriptor *Descriptor, const char *Text,
                      const FootprintArgument *Arguments) noexcept {
  if (!Descriptor)
    return;
  const FootprintProgram &Program = getFootprintProgram(Text);
  assert((Arguments || Program.Parameters.empty()) && "missing arguments");
  for (FootprintValue *Parameter : Program.Parameters)
    *Parameter = getArgumentValue(*Arguments++);
  executeProgram(*Descriptor, Program);
}

Expr detail::evaluateInteger(AccessDescriptor *Descriptor,
                             const char *Text) noexcept {
  if (!Descriptor)
    return makeUnknown();
  return executeProgram(*Descriptor, getFootprintProgram(Text))->Number;
}

MemoryRange detail::evaluateRange(AccessDescriptor *Descriptor,
                                  const char *Text) noexcept {
  if (!Descriptor)
    return FootprintValue().getRange();
  return executeProgram(*Descriptor, getFootprintProgram(Text))->getRange();
}

} // namespace adppg
