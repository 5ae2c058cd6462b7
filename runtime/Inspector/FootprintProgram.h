// The compiled form of a footprint's text: straight-line code whose execution
// adds the accesses to an AccessDescriptor. Footprint::describe() documents the
// language.
#ifndef ADPPG_INSPECTOR_FOOTPRINTPROGRAM_H
#define ADPPG_INSPECTOR_FOOTPRINTPROGRAM_H

#include "AccessDescriptor.h"

#include <array>
#include <deque>
#include <string>
#include <string_view>

namespace adppg::runtime {

/// An integer, a pointer or a range of bytes.
struct FootprintValue {
  /// An integer, or the offset of a range in bytes.
  Expr Number = 0;
  /// A pointer, or the base of a range.
  BasePointer Base = nullptr;
  /// The size in bytes of a pointer's elements, or of a range.
  Expr Size = 1;

  MemoryRange getRange() const { return {Base, Number, Size}; }
};

using FootprintOperands = std::array<const FootprintValue *, 3>;

/// An operator, a function or a statement keyword of the language.
struct FootprintOperation {
  std::string_view Name;
  FootprintValue (*Apply)(AccessDescriptor &, const FootprintOperands &);
  /// Positive for an infix operator; a higher one binds more tightly.
  int Precedence = 0;
  /// Equal operands give equal results, and there is no side effect.
  bool IsPure = true;
};

/// Returns null if the language has no operation called \p Name.
const FootprintOperation *findFootprintOperation(std::string_view Name);

struct FootprintProgram {
  struct Instruction {
    const FootprintOperation *Operation;
    FootprintOperands Operands;
    FootprintValue *Result;
  };

  std::string Text;
  /// The variables that receive the arguments.
  std::vector<FootprintValue *> Parameters;
  std::vector<Instruction> Instructions;
  /// The value of the final expression, or null if there is none.
  const FootprintValue *Result = nullptr;
  /// The storage of constants and intermediate results.
  std::deque<FootprintValue> Temporaries;
};

/// Compiles \p Text into \p Program, which must be empty. All programs share
/// one set of variables. Aborts if \p Text is malformed.
void parseFootprint(std::string_view Text, FootprintProgram &Program);

} // namespace adppg::runtime

#endif
