#include "adppg/statics.h"

#include "Collectives/Messages/Failure.h"
#include "Modules.h"
#include "SharedFile.h"
#include "System/Imports.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ranges>
#include <utility>

namespace adppg {

using namespace runtime;

namespace {

/// The executable's variables, each with the file that it is local to.
struct SymbolTable {
  SymbolTable() {
    std::vector<Module> Modules = Module::findAll();
    for (const Module &Candidate : Modules)
      if (Candidate.isExecutable())
        Candidate.forEachSymbol(
            [&](const Symbol &Entry) { addSymbol(Candidate, Entry); });
  }

  void addSymbol(const Module &Owner, const Symbol &Entry) {
    if (Entry.IsFile) {
      Files.emplace_back(Entry.Name.substr(0, Entry.Name.rfind('.')));
      return;
    }
    bool IsWritable = std::ranges::none_of(
        Owner.ReadOnlySegments, [&](const Extent &Segment) {
          return containsAddress(Segment, Entry.Begin);
        });
    Variables.push_back({Entry, std::string(Entry.Name),
                         Entry.IsLocal && !Files.empty() ? Files.back() : "",
                         IsWritable});
  }

  bool isUniqueFileName(const char *Name) const {
    return std::ranges::count(Files, Name) == 1;
  }

  struct StaticVariable : Extent {
    std::string Name, File;
    bool IsWritable;
  };
  std::vector<StaticVariable> Variables;
  std::vector<std::string> Files;
};

const SymbolTable &getSymbolTable() {
  int SavedErrno = errno;
  static const auto *Instance = new SymbolTable;
  errno = SavedErrno;
  return *Instance;
}

/// Whether \p SymbolName is the symbol that gcc or Clang emits, in C or C++,
/// for a static variable called \p Name.
bool matchesSymbolName(std::string_view SymbolName, const std::string &Name) {
  std::string_view Stem = SymbolName.substr(0, SymbolName.find('.'));
  std::string_view Suffix = SymbolName.substr(Stem.size());
  std::string MangledName = std::to_string(Name.size()) + Name;
  if (SymbolName.starts_with("_Z"))
    return SymbolName == "_ZL" + MangledName ||
           (SymbolName.starts_with("_ZZ") &&
            SymbolName.ends_with("E" + MangledName));
  return Suffix == "." + Name ||
         (Stem == Name &&
          Suffix.find_first_not_of(".0123456789") == Suffix.npos);
}

void warnOnce(bool &HasWarned, const char *Location,
              const std::string &Reason) {
  int SavedErrno = errno;
  if (!std::exchange(HasWarned, true))
    std::fprintf(stderr, "%s: warning: loop runs sequentially: %s\n", Location,
                 Reason.c_str());
  errno = SavedErrno;
}

void forceSequential(Loop &TargetLoop, bool &HasWarned, const char *Location,
                     const std::string &Reason) {
  TargetLoop.addPrecondition(false);
  warnOnce(HasWarned, Location, Reason);
}

/// The result is never freed, as exit handlers may run loops.
const std::vector<std::string> *findReplacedFunctions() {
  const int SavedErrno = errno;
  auto *Names = new std::vector<std::string>;
  for (const Module &Candidate : Module::findAll())
    if (Candidate.isExecutable())
      *Names = Candidate.findInterposedFunctions();
  errno = SavedErrno;
  return Names;
}

/// Whether \p Variable contains a mapped address. \p Mappings is filled on
/// first use.
bool mayHoldAddress(const Extent &Variable, std::vector<Mapping> &Mappings) {
  constexpr Address WordSize = sizeof(Address), MinAddress = 1 << 16,
                    AddressLimit = Address(1) << 48;
  // A packed struct may have a pointer at any offset.
  for (Address Cursor = Variable.Begin; Cursor + WordSize <= Variable.End;
       ++Cursor) {
    auto Value = detail::loadUnaligned<Address>(toPointer(Cursor));
    if (Value < MinAddress || Value >= AddressLimit)
      continue;
    // Most of the arena is unused, and small integers look like its addresses.
    if (containsAddress(SharedArena, Value) && !findBlock(Value))
      continue;
    if (Mappings.empty())
      Mappings = readMappings();
    auto Enclosing =
        std::ranges::lower_bound(Mappings, Value, {}, &Mapping::End);
    if (Enclosing != Mappings.end() && Value >= Enclosing->Begin)
      return true;
  }
  return false;
}

} // namespace

HiddenStatic::HiddenStatic(const char *File, const char *Name,
                           Integer Size) noexcept
    : Name(Name) {
  int MatchCount = 0;
  for (const SymbolTable::StaticVariable &Variable : getSymbolTable().Variables)
    if (Variable.File == File && matchesSymbolName(Variable.Name, Name)) {
      ++MatchCount;
      IsFound = Variable.End - Variable.Begin == Size;
      Address = toPointer(Variable.Begin);
    }
  IsFound &= MatchCount == 1 && getSymbolTable().isUniqueFileName(File);
  if (!IsFound && !(Address = std::calloc(1, Size)))
    collectives::fail("out of memory for %lld bytes", Size);
}

void HiddenStatic::requireFound(Loop &TargetLoop,
                                const char *Location) noexcept {
  if (!IsFound && TargetLoop.needsFootprint())
    forceSequential(TargetLoop, HasWarned, Location,
                    "the executable's symbol table does not tell where '" +
                        std::string(Name) + "' is");
}

static std::string formatReadWarning(const char *Callee,
                                     const std::string &Object) {
  return std::string("'") + Callee + "' may read " + Object;
}

void PureCalls::checkIntegerArgument(Loop &TargetLoop,
                                     Integer Argument) noexcept {
  int SavedErrno = errno;
  std::vector<Mapping> Mappings;
  Address ArgumentAddress = toAddress(&Argument);
  if (TargetLoop.needsFootprint() &&
      mayHoldAddress(
          {ArgumentAddress, ArgumentAddress + Integer(sizeof Argument)},
          Mappings))
    forceSequential(
        TargetLoop, HasWarned, Location,
        formatReadWarning(Callee, "through an integer that is an address"));
  errno = SavedErrno;
}

bool detail::areLibraryFunctions(const char *Location,
                                 const char *Names) noexcept {
  static const std::vector<std::string> *ReplacedNames =
      findReplacedFunctions();
  static bool HasWarned = false;
  if (ReplacedNames->empty())
    return true;
  for (const auto Word : std::views::split(std::string_view(Names), ' '))
    if (const std::string Name(Word.begin(), Word.end());
        std::ranges::binary_search(*ReplacedNames, Name)) {
      warnOnce(HasWarned, Location,
               "the program replaces the C library's '" + Name + "'");
      return false;
    }
  return true;
}

bool isSigngamReferenced() noexcept {
  static const bool IsReferenced = mayImportSymbol("signgam");
  return IsReferenced;
}

void PureCalls::describeReads(Loop &TargetLoop,
                              const volatile void *const *Excluded,
                              int ExcludedCount) noexcept {
  // Threads share all tables, and the loop changes none that const callees
  // read.
  if (!TargetLoop.needsFootprint() || (Excluded && collectives::size() == 1))
    return;
  auto Reject = [&](const std::string &Object) {
    forceSequential(TargetLoop, HasWarned, Location,
                    formatReadWarning(Callee, Object));
  };
  if (!std::ranges::count(getSymbolTable().Files, File))
    return Reject("variables that the executable's symbol table does not show");
  if (const char *Library = findForeignLibrary())
    return Reject("the variables of " + std::string(Library));
  int SavedErrno = errno;
  std::vector<Mapping> Mappings;
  // If two files share the name, either's statics may be the callee's.
  const bool SkipsOwnFile = getSymbolTable().isUniqueFileName(File);
  for (const SymbolTable::StaticVariable &Variable :
       getSymbolTable().Variables) {
    auto IsInVariable = [&](const volatile void *Pointer) {
      return containsAddress(Variable, reinterpret_cast<Address>(Pointer));
    };
    if (!Variable.IsWritable || (SkipsOwnFile && Variable.File == File) ||
        std::any_of(Excluded, Excluded + ExcludedCount, IsInVariable))
      continue;
    acquireForRead(toPointer(Variable.Begin));
    if (mayHoldAddress(Variable, Mappings)) {
      Reject("through a pointer in '" + Variable.Name + "'");
      break;
    }
    Integer Size = Variable.End - Variable.Begin;
    TargetLoop.setDiagnosticName(Variable.Name.c_str());
    TargetLoop.addRead(getByteRange(
        getVariableBase(toPointer(Variable.Begin), Size), 0, Size));
  }
  errno = SavedErrno;
}

} // namespace adppg
