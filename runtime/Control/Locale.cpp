#include "Locale.h"

#include "adppg/collectives.h"

#include <clocale>
#include <cstring>
#include <langinfo.h>

namespace adppg::runtime {

constexpr std::array Categories = {LC_CTYPE,   LC_NUMERIC,  LC_TIME,
                                   LC_COLLATE, LC_MONETARY, LC_MESSAGES};

/// Collective. Only rank 0's result is meaningful.
static bool holdsOnAllRanks(int Condition) {
  collectives::combineToOne(
      &Condition, sizeof Condition,
      {sizeof Condition, detail::reduceElements<ReductionOp::BitAnd, int>},
      /*Root=*/0);
  return Condition;
}

bool WorkerLocale::synchronize(CoherenceManager &Coherence) {
  bool HasChanged = false;
  for (std::size_t Index = 0; Index < Categories.size(); ++Index)
    // Unlike setlocale(), this also sees the effect of uselocale().
    if (const char *Name = nl_langinfo(_NL_LOCALE_NAME(Categories[Index]));
        std::strcmp(Names[Index].c_str(), Name) != 0) {
      Names[Index] = Name;
      HasChanged = true;
    }
  // Simulated ranks share one C library.
  if (!HasChanged || collectives::simulated())
    return IsAvailable;
  Coherence.DeferredLoops.flush();
  ByteWriter &Command = Coherence.beginCommand(Opcode::SetLocale);
  for (const std::string &Name : Names)
    Command.writeSequence(Name);
  Coherence.sendCommands();
  return IsAvailable = holdsOnAllRanks(true);
}

void receiveLocale(ByteReader &Command) {
  bool IsAvailable = true;
  std::string Name;
  for (int Category : Categories) {
    Command.readSequence(Name);
    IsAvailable &= std::setlocale(Category, Name.c_str()) != nullptr;
  }
  holdsOnAllRanks(IsAvailable);
}

} // namespace adppg::runtime
