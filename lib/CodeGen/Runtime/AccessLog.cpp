#include "AccessLog.h"

#include "adppg/Program/Walk.h"

namespace adppg {

void emitAccessLog(const Plan &ProgramPlan, Edits &Changes) {
  const AccessLog &Log = ProgramPlan.Log;
  if (Log.LoopBodies.empty())
    return;
  const std::string FlagName =
      NamePrinter(*ProgramPlan.Analysis, *ProgramPlan.Loops[0].Directive->In)
          .makeUniqueName("is_logging");
  llvm::DenseSet<const void *> VersionedNodes;
  for (const Stmt *Versioned : Log.VersionedStatements) {
    forEachExpr(*Versioned, [&](const Expr &E) { VersionedNodes.insert(&E); });
    forEachStmt(*Versioned, [&](const Stmt &S) { VersionedNodes.insert(&S); });
  }
  auto PrintFlag = [&](const void *Node) {
    return VersionedNodes.contains(Node) ? FlagName : "adppg::isLogging()";
  };

  for (auto [Lvalue, Use] : Log.Lvalues) {
    const std::string Suffix = !Use.Writes ? "Read"
                               : Use.Reads ? "Update"
                                           : "Write";
    Changes.wrap(Lvalue->Range,
                 {"(*adppg::log" + Suffix + "(" + PrintFlag(Lvalue) + ", &("},
                 {")))"});
  }
  // The lambda also accepts a builtin, which has no address.
  for (const auto &[Call, Uses] : Log.Calls)
    Changes.wrap({Call->Range.First, Call->Range.First},
                 {"adppg::logCall(" + PrintFlag(Call) + ", " +
                  printStringLiteral(Uses) +
                  ", [](auto... adppg_arguments) { return "},
                 {"(adppg_arguments...); })"});
  for (const Stmt *Polled : Log.PolledLoops)
    Changes.wrap(Polled->Body->Range,
                 {"{ adppg::logProgress(" + PrintFlag(Polled) + "); "}, {" }"});
  const std::string Declaration = "{ constexpr bool " + FlagName + " = ";
  for (const Stmt *Versioned : Log.VersionedStatements)
    Changes.wrap(Versioned->Range,
                 {"{ if (adppg::isLogging()) " + Declaration + "true; ",
                  Versioned->Range, " } else " + Declaration + "false; "},
                 {" } }"});
  // A quotation of the body must not show this call.
  for (const Stmt *Body : Log.LoopBodies)
    Changes.Changes.push_back({.Range = Body->Range,
                               .Before = {"{ adppg::logIterationStart(); "},
                               .After = {" }"},
                               .IsQuoted = false});
}

} // namespace adppg
