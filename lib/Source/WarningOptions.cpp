#include "WarningOptions.h"

#include <array>

using namespace llvm;

namespace adppg {
namespace {

constexpr std::array Warnings{DiagnosticKind::Dependence, DiagnosticKind::Call,
                              DiagnosticKind::Jump, DiagnosticKind::Unsupported,
                              DiagnosticKind::Distance};

} // namespace

WarningOptions::WarningOptions(const std::vector<std::string> &Arguments) {
  for (StringRef Option : Arguments) {
    Silent |= Option == "-w";
    if (!Option.consume_front("-W"))
      continue;
    bool On = !Option.consume_front("no-");
    if (Option == "error")
      AllAreErrors = On;
    bool SetsError = Option.consume_front("error=");
    for (DiagnosticKind Kind : Warnings) {
      if (Option != "adppg" && Option != flag(Kind))
        continue;
      if (SetsError)
        IsError[flag(Kind)] = On;
      if (On || !SetsError)
        Enabled[flag(Kind)] = On;
    }
  }
}

WarningOptions::Level WarningOptions::level(DiagnosticKind Kind) const {
  if (Kind == DiagnosticKind::Error)
    return Level::Error;
  auto Setting = [&](const StringMap<bool> &Settings, bool Default) {
    auto Found = Settings.find(flag(Kind));
    return Found == Settings.end() ? Default : Found->second;
  };
  if (Silent || !Setting(Enabled, true))
    return Level::Ignored;
  return Setting(IsError, AllAreErrors) ? Level::Error : Level::Warning;
}

StringRef WarningOptions::flag(DiagnosticKind Kind) {
  switch (Kind) {
  case DiagnosticKind::Dependence:
    return "adppg-dependence";
  case DiagnosticKind::Call:
    return "adppg-call";
  case DiagnosticKind::Jump:
    return "adppg-jump";
  case DiagnosticKind::Unsupported:
    return "adppg-unsupported";
  case DiagnosticKind::Distance:
    return "adppg-distance";
  case DiagnosticKind::Error:
    break;
  }
  return "";
}

} // namespace adppg
