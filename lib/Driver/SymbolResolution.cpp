#include "SymbolResolution.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace adppg::driver {
namespace {

/// The linker options that change which definition a reference reaches.
struct BindingOptions {
  StringSet<> RedirectedNames;
  bool AllowsInterposition = false;
  bool HasResponseFile = false;
};

BindingOptions parseBindingOptions(const CommandLine &Line) {
  BindingOptions Options{.AllowsInterposition = Line.isSharedLibrary()};
  const std::string Joined = join(Line.words({Role::Link}), ",");
  SmallVector<StringRef> Words;
  SplitString(Joined, Words, ",=");
  llvm::erase(Words, "-Xlinker");
  llvm::erase(Words, "-Wl");
  StringRef Previous;
  for (const StringRef Word : Words) {
    if (Previous == "wrap" || Previous == "defsym")
      Options.RedirectedNames.insert(Word);
    Options.AllowsInterposition &= Word != "-Bsymbolic";
    Options.HasResponseFile |= Word.starts_with("@");
    Previous = Word.ltrim('-');
  }
  return Options;
}

/// All the definitions of one name.
struct DefinitionSet {
  unsigned StrongCount = 0;
  bool IsInUnit = false, HasWeakDefinition = false, IsInline = false;
  bool IsReplaceable = false; ///< By a definition that no unit has.
  std::set<uint64_t> BodyDigests;

  bool isTrusted() const {
    return !IsReplaceable &&
           (IsInline ? StrongCount <= 1 && !HasWeakDefinition &&
                           BodyDigests.size() == 1
                     : StrongCount == 1);
  }
};

/// Whether a compiler made the symbol, for an inline function of the runtime or
/// for debug information.
bool isGeneratedSymbol(StringRef Name) {
  return Name.starts_with("_Z") || Name.starts_with("__clang") ||
         Name.contains('.');
}

} // namespace

SymbolResolution resolveSymbols(const CommandLine &Line,
                                const LinkInputs &Inputs) {
  const BindingOptions Options = parseBindingOptions(Line);
  SymbolResolution Result{.IsClosed =
                              !Inputs.IsIncomplete && Line.exportsNoSymbols()};
  StringMap<DefinitionSet> DefinitionsByName;
  for (const LinkedObject &Object : Inputs.Objects) {
    Result.IsClosed &= Object.Embedded.has_value();
    for (const SymbolDefinition &Symbol : Object.Definitions) {
      if (isGeneratedSymbol(Symbol.Name))
        continue;
      DefinitionSet &Set = DefinitionsByName[Symbol.Name];
      Set.IsInUnit |= Object.Embedded.has_value();
      Set.StrongCount += !Symbol.IsWeak;
      Set.HasWeakDefinition |= Symbol.IsWeak;
      // A unit records which of its functions are weak, but not which
      // variables.
      Set.IsReplaceable |=
          Symbol.IsWeak
              ? !Symbol.IsFunction
              : !Object.Embedded ||
                    (Object.IsAmbiguous && Inputs.IsIncomplete) ||
                    (Symbol.IsInterposable && Options.AllowsInterposition);
    }
    if (!Object.Embedded)
      continue;
    for (const Unit::FunctionBody &Body : Object.Embedded->Bodies) {
      DefinitionSet &Set = DefinitionsByName[Body.Name];
      Set.IsInUnit = true;
      Set.IsInline |= Body.IsInlineOnly;
      Set.BodyDigests.insert(Body.TokenDigest);
    }
  }
  for (const auto &[Name, Set] : DefinitionsByName) {
    // Without an external definition here, calls may go to an unknown one.
    const bool IsTrusted = Set.IsInUnit && Set.isTrusted() &&
                           (Set.StrongCount > 0 || !Inputs.IsIncomplete) &&
                           !Options.RedirectedNames.contains(Name) &&
                           !Options.HasResponseFile;
    if (IsTrusted)
      Result.TrustedNames.insert(Name);
    Result.IsClosed &= IsTrusted && !Set.HasWeakDefinition;
  }
  return Result;
}

} // namespace adppg::driver
