#include "Regions.h"

#include "InvariantPrinter.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

/// The text before the address of \p V that yields the address of its copy.
std::string printLocatorPrefix(const Variable &V) {
  return "adppg::locateStatic<" + std::to_string(V.Id) + ">(&";
}

std::string printPattern(const NamePrinter &Names,
                         const OffsetPattern &Pattern) {
  InvariantPrinter Printer(Names);
  std::vector<std::string> Dimensions;
  Dimensions.reserve(Pattern.Dimensions.size());
  for (const auto &[Stride, Count] : Pattern.Dimensions)
    Dimensions.push_back(
        "{" + Printer.print(Stride) + ", " +
        (Count ? Printer.print(Count) : "adppg::makeUnknown()") + "}");
  return "{" + Printer.print(Pattern.Size) + ", " +
         Printer.print(Pattern.Offset) +
         (Dimensions.empty() ? ""
                             : ", {" + llvm::join(Dimensions, ", ") + "}") +
         "}";
}

/// The call of a RegionTable method that adds \p Region, which has no parent.
std::string printRootRegion(const NamePrinter &Names,
                            const MemoryRegion &Region,
                            const ArgumentIndices &Arguments) {
  const Variable &V = *Region.Var;
  const std::string Name = Names.getName(V);
  const bool IsStatic = V.Stored != Variable::Storage::Automatic;
  const std::string Base = Region.IsPointee || (IsStatic && V.Of->Size == 0)
                               ? Name
                               : std::string("adppg::getVariableBase(") +
                                     (V.Of->isArray() ? "" : "&") + Name +
                                     ", sizeof " + Name + ")";
  if (!Region.IsRedirected)
    return "addShared(" + Base + ")";
  if (IsStatic)
    return "addStatic<" + std::to_string(V.Id) + ">(" + Base + ")";
  return "addArgument(" + Base + ", " + std::to_string(Arguments.at(&V)) + ")";
}

/// The call of a Region method that adds \p Use.
std::string printRegionUse(const NamePrinter &Names, const MemoryRegion &Region,
                           const MemoryRegion::Use &Use) {
  static constexpr std::array EnumeratorNames = {
      "Read",   "Write",  "Scratch",    "LastPrivate",
      "Scalar", "Logged", "SharedLink", "Saved"};
  const std::string Bytes = printPattern(Names, Use.Bytes);
  if (Use.Kind == MemoryRegion::UseKind::Reduction)
    return std::string("addReduction<adppg::ReductionOp::") + spelling(Use.Op) +
           ", " + Use.Element->Spelling + ">(" + Bytes + ")";
  return std::string("addBytes(adppg::ByteUse::") +
         EnumeratorNames[static_cast<size_t>(Use.Kind)] + ", " + Bytes +
         (Use.Kind == MemoryRegion::UseKind::Logged
              ? ", " + printStringLiteral(Region.Root->Name)
              : "") +
         ")";
}

} // namespace

void emitCalleeRedirections(const Plan &ProgramPlan, Edits &Changes) {
  llvm::SetVector<const Expr *> References;
  llvm::SetVector<const Stmt *> Initializers;
  for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
    References.set_union(Parallel.Execution.TaskData.StaticReferences);
    Initializers.set_union(Parallel.LazyInitializers);
  }
  for (const Expr *Reference : References)
    Changes.wrap(Reference->Range, {"(*" + printLocatorPrefix(*Reference->Var)},
                 {"))"});
  for (const Stmt *First : Initializers) {
    const bool NeedsBraces = First->Parent->Is != Stmt::Kind::Compound;
    Changes.wrap(
        First->Range,
        {NeedsBraces ? "{ " : "", "adppg::beginLazyInitialization(); "},
        {NeedsBraces ? " }" : ""});
  }
}

void emitRegions(const NamePrinter &Names, const ParallelLoop &Parallel,
                 const std::string &LoopName, const ArgumentIndices &Arguments,
                 LineBuffer &Out) {
  const TaskDataPlan &TaskData = Parallel.Execution.TaskData;
  if (!Parallel.LazyInitializers.empty())
    Out.addLine(LoopName + ".enableRollback();");
  if (!TaskData.IsSupported)
    return Out.addLine(LoopName + ".omitRegions();");
  if (!TaskData.IsNeeded)
    return;
  const bool IsLogged =
      llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged);
  if (IsLogged && !Parallel.IsSpeculative)
    Out.addLine(LoopName + ".setSpeculative();");
  Out.openBlock("if (" + LoopName +
                ".needsRegions()) { // The data that each thread copies.");
  const std::string TableName = Names.makeUniqueName("regions");
  Out.addLine("adppg::RegionTable " + TableName + "(" +
              llvm::toStringRef(!Parallel.LazyInitializers.empty()).str() +
              ", " + llvm::toStringRef(TaskData.ComparesPointers).str() + ");");
  std::vector<std::string> RegionNames;
  for (const MemoryRegion &Region : TaskData.Regions) {
    const std::string Creation =
        Region.Var ? TableName + "." + printRootRegion(Names, Region, Arguments)
                   : RegionNames[Region.Parent] + ".addPointees(" +
                         printPattern(Names, Region.Links) + ", " +
                         llvm::toStringRef(Region.IsRedirected).str() + ")";
    RegionNames.push_back(
        Names.makeUniqueName("region" + std::to_string(RegionNames.size())));
    Out.addLine("adppg::Region " + RegionNames.back() + " = " + Creation + ";");
    for (const MemoryRegion::Use &Use : Region.Uses)
      Out.addLine(RegionNames.back() + "." +
                  printRegionUse(Names, Region, Use) + ";");
  }
  Out.closeBlock("}");
}

std::vector<std::string> printStaticAliases(const NamePrinter &Names,
                                            const ParallelLoop &Parallel) {
  std::vector<std::string> Declarations;
  for (const Variable *V : Parallel.Execution.TaskData.StaticsInBody) {
    const std::string Name = Names.getName(*V);
    const std::string CopyName = Names.makeUniqueName(V->Name + "_copy");
    Declarations.push_back(
        llvm::join_items("", "auto *", CopyName, " = ", printLocatorPrefix(*V),
                         Name, "); auto &", Name, " = *", CopyName, ";"));
  }
  return Declarations;
}

std::string printNameInBody(const NamePrinter &Names,
                            const ParallelLoop &Parallel, const Variable &V) {
  const TaskDataPlan &TaskData = Parallel.Execution.TaskData;
  const bool NeedsLocator =
      V.Stored == Variable::Storage::Static &&
      !TaskData.StaticsInBody.contains(&V) &&
      llvm::any_of(TaskData.Regions, [&](const MemoryRegion &Region) {
        return Region.Var == &V && Region.IsRedirected;
      });
  return NeedsLocator ? "(*" + printLocatorPrefix(V) + Names.getName(V) + "))"
                      : Names.getName(V);
}

} // namespace adppg
