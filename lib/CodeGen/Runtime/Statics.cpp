#include "Statics.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {

/// One pointer argument for each of the written objects of \p Link.
static std::string printWrittenPointers(const NamePrinter &Names,
                                        const LinkAssumptions &Link) {
  std::string Arguments;
  for (const LinkAssumptions::WrittenObject &Object : Link.WrittenObjects)
    Arguments += (Object.IsPointee ? ", " : ", &") + Names.getName(*Object.Var);
  return Arguments;
}

/// The names of the library callees of \p Link, separated by spaces.
static std::string printLibraryCallees(const LinkAssumptions &Link) {
  return llvm::join(
      llvm::map_range(Link.LibraryCallees, std::mem_fn(&Function::Name)), " ");
}

void emitStaticRequirements(const Context &C, const ParallelLoop &Parallel,
                            const std::string &LoopName, LineBuffer &Out) {
  const Effects &Iteration = Parallel.Iteration;
  const LinkAssumptions &Link = Parallel.Execution.Link;
  if (Link.IsSigngamUnreferenced)
    Out.addLine(LoopName + ".addPrecondition(!adppg::isSigngamReferenced());");
  NamePrinter Names(C, *Parallel.Directive->In);
  LineAndColumn Location = C.File.locate(Parallel.Loop->Range.First);
  std::string LocationLiteral =
      printStringLiteral(Location.File + ":" + std::to_string(Location.Line));
  if (!Link.LibraryCallees.empty())
    Out.addLine("adppg::requireLibraryFunctions(" + LoopName + ", " +
                LocationLiteral + ", " +
                printStringLiteral(printLibraryCallees(Link)) + ");");
  for (const Variable *V : Iteration.HiddenStatics)
    Out.addLine(Names.getAccessorName(*V) + "().requireFound(" + LoopName +
                ", " + LocationLiteral + ");");
  if (!Iteration.PureCallee)
    return;
  // The runtime recognizes a symbol of this name as its own.
  const std::string CallsName = "adppg_pure_calls";
  Out.addLine("static adppg::PureCalls " + CallsName + "(" + LocationLiteral +
              ", " + printFileLiteral(C.File.options().Path) + ", " +
              printStringLiteral(Iteration.PureCallee->Name) + ");");
  if (Iteration.PureCallee->Const) {
    Out.addLine(CallsName + ".describeConstReads(" + LoopName +
                printWrittenPointers(Names, Link) +
                "); // The callee may read any other variable.");
    return;
  }
  Out.addLine(CallsName + ".describePureReads(" + LoopName +
              "); // The callee may read any variable.");
  for (const Variable *V : Link.PointerSizedIntegers)
    Out.addLine(CallsName + ".checkIntegerArgument(" + LoopName + ", " +
                Names.getName(*V) + ");");
}

} // namespace adppg
