// Foreign objects that refer to each other form a component. A component is
// exposed if an address can pass between it and any other code.
#include "ForeignCode.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// Symbols of the C library through which a caller gets no address of the
/// program's, and runs none of its code.
constexpr StringRef ConfinedLibrarySymbols =
    "_GLOBAL_OFFSET_TABLE_ __stack_chk_fail __errno_location stdout stderr "
    "clock clock_gettime gettimeofday getrusage time times omp_get_wtime "
    "printf fprintf snprintf sprintf puts fputs putchar putc fputc fwrite "
    "fflush __printf_chk __fprintf_chk malloc calloc realloc free memcpy "
    "memmove memset memcmp strlen strcmp strcpy strncpy sqrt log exp pow";

/// The names that \p Object uses other than in calls that pass no address.
StringSet<> findExposingReferences(const LinkedObject &Object,
                                   const FileSummary &Summary) {
  StringSet<> Names(Object.References);
  StringSet<> Exposing(Summary.AddressTakenFunctions);
  for (const FunctionSummary &F : Summary.Functions)
    for (const CallSummary &Call : F.Calls)
      if (Call.MayShareData)
        Exposing.insert(Call.Callee);
      else
        Names.erase(Call.Callee);
  Names.insert(Exposing.keys().begin(), Exposing.keys().end());
  return Names;
}

} // namespace

std::set<std::string> findIsolatedFunctions(const CommandLine &Line,
                                            const LinkInputs &Inputs) {
  // A function that returns an integer might return an address.
  const bool MayUseHandles =
      any_of(Inputs.Objects, [](const LinkedObject &Object) {
        return Object.Embedded &&
               Object.Embedded->Summary.ConvertsIntegersToPointers;
      });
  if (Inputs.IsIncomplete || !Line.exportsNoSymbols() || MayUseHandles)
    return {};
  // The last class holds the units, and the components that are exposed.
  const unsigned Exposed = Inputs.Objects.size();
  IntEqClasses Components(Exposed + 1);
  StringMap<unsigned> Definers;
  for (const auto [Index, Object] : enumerate(Inputs.Objects)) {
    if (Object.Embedded || Object.IsAmbiguous)
      Components.join(Index, Exposed);
    for (const SymbolDefinition &Symbol : Object.Definitions)
      Components.join(Index,
                      Definers.try_emplace(Symbol.Name, Index).first->second);
  }
  auto AddReference = [&](unsigned Index, StringRef Name) {
    if (const auto Definer = Definers.find(Name); Definer != Definers.end())
      Components.join(Index, Definer->second);
    else if (!is_contained(split(ConfinedLibrarySymbols, ' '), Name))
      Components.join(Index, Exposed);
  };
  for (const auto [Index, Object] : enumerate(Inputs.Objects)) {
    const StringSet<> Names =
        Object.Embedded
            ? findExposingReferences(Object, Object.Embedded->Summary)
            : StringSet<>(Object.References);
    for (const StringRef Name : Names.keys())
      AddReference(Index, Name);
  }
  std::set<std::string> Isolated;
  for (const auto [Index, Object] : enumerate(Inputs.Objects))
    if (Components.findLeader(Index) != Components.findLeader(Exposed))
      for (const SymbolDefinition &Symbol : Object.Definitions)
        Isolated.insert(Symbol.Name);
  return Isolated;
}

} // namespace adppg::driver
