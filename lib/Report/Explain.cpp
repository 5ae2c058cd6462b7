#include "adppg/Report/Explain.h"

#include "Json.h"
#include "Summary.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {
using llvm::formatv;

void print(llvm::raw_ostream &Out, const Summary::Block &B) {
  Out << formatv(
      "{0}:{1}: block in {2}\n  partition: {3}\n  model: {4} ({5})\n", B.File,
      B.Line, B.Function, B.Partition, B.Model, B.ModelReason);
  if (!B.Distances.empty())
    Out << formatv("  distances: {0:$[ ]}\n",
                   llvm::iterator_range(B.Distances));
  for (const Summary::Loop &L : B.Loops) {
    Out << formatv("  line {0}: {1}: {2}\n", L.Line,
                   !L.IsParallel     ? "sequential"
                   : L.Index.empty() ? "staged"
                                     : "parallel over " + L.Index,
                   L.Reason);
    for (const Summary::Item &I :
         llvm::concat<const Summary::Item>(L.Data, L.Scalars))
      Out << formatv("    {0} {1}: {2}\n", I.Kind, I.Name, I.Detail);
  }
}

void print(llvm::raw_ostream &Out, const Summary::Function &F) {
  if (!F.Variables.empty()) {
    Out << formatv("def-use chains of {0}\n", F.Name);
    for (auto [Index, S] : llvm::enumerate(F.Segments))
      Out << formatv("  block {0}: lines {1}-{2}, {3}\n", Index + 1,
                     S.FirstLine, S.LastLine,
                     S.Parallel ? "DOALL" : "sequential");
    Out << "  (name, is array)  def (block, in DOALL)  "
           "use (block, in DOALL, needs earlier value)\n";
  }
  for (const Summary::Chains &V : F.Variables) {
    auto InDoall = [&](DefUseTable::Link L) -> int {
      return F.Segments[L.Segment - 1].Parallel;
    };
    Out << formatv("  ({0}, {1})  def", V.Name, int{V.IsArray});
    for (DefUseTable::Link L : V.Links.Defs)
      Out << formatv(" ({0}, {1})", L.Segment, InDoall(L));
    Out << (V.Links.Defs.empty() ? " -  use" : "  use");
    for (DefUseTable::Link L : V.Links.Uses)
      Out << formatv(" ({0}, {1}, {2})", L.Segment, InDoall(L), int{L.Exposed});
    Out << (V.Links.Uses.empty() ? " -\n" : "\n");
  }
  if (!F.Gathers.empty())
    Out << formatv("data gathered to rank 0 in {0}\n", F.Name);
  for (const Summary::Gather &T : F.Gathers)
    Out << formatv("  before line {0}: {1}\n", T.Line, T.Data);
}

json::Value toJson(const Summary::Block &B) {
  auto Item = [](const Summary::Item &I) -> json::Value {
    return json::Object{
        {"kind", I.Kind}, {"name", text(I.Name)}, {"detail", text(I.Detail)}};
  };
  auto Loop = [&](const Summary::Loop &L) -> json::Value {
    return json::Object{{"line", L.Line},
                        {"split", L.IsParallel},
                        {"index", text(L.Index)},
                        {"reason", text(L.Reason)},
                        {"data", arrayOf(L.Data, Item)},
                        {"scalars", arrayOf(L.Scalars, Item)}};
  };
  return json::Object{{"file", text(B.File)},
                      {"line", B.Line},
                      {"function", text(B.Function)},
                      {"partition", text(B.Partition)},
                      {"model", B.Model},
                      {"model_reason", text(B.ModelReason)},
                      {"distances", arrayOf(B.Distances, text)},
                      {"loops", arrayOf(B.Loops, Loop)}};
}

json::Value toJson(const Summary::Function &F) {
  auto Segment = [](const Summary::Segment &S) -> json::Value {
    return json::Object{{"first_line", S.FirstLine},
                        {"last_line", S.LastLine},
                        {"doall", S.Parallel}};
  };
  auto Def = [](DefUseTable::Link L) -> json::Value {
    return json::Object{{"block", L.Segment}};
  };
  auto Use = [](DefUseTable::Link L) -> json::Value {
    return json::Object{{"block", L.Segment},
                        {"needs_earlier_value", L.Exposed}};
  };
  auto Chains = [&](const Summary::Chains &V) -> json::Value {
    return json::Object{{"name", text(V.Name)},
                        {"array", V.IsArray},
                        {"defs", arrayOf(V.Links.Defs, Def)},
                        {"uses", arrayOf(V.Links.Uses, Use)}};
  };
  auto Gather = [](const Summary::Gather &T) -> json::Value {
    return json::Object{{"line", T.Line}, {"data", text(T.Data)}};
  };
  return json::Object{{"name", text(F.Name)},
                      {"blocks", arrayOf(F.Segments, Segment)},
                      {"def_use", arrayOf(F.Variables, Chains)},
                      {"goes_home", arrayOf(F.Gathers, Gather)}};
}
} // namespace

std::string explain(const Plan &ProgramPlan) {
  Summary PlanSummary = summarize(ProgramPlan);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (const Summary::Block &B : PlanSummary.Blocks)
    print(Out, B);
  for (const Summary::Function &F : PlanSummary.Functions)
    print(Out, F);
  return Text;
}

json::Value summaryJson(const Plan &ProgramPlan) {
  Summary PlanSummary = summarize(ProgramPlan);
  auto ToJson = [](const auto &Entry) { return toJson(Entry); };
  return json::Object{{"version", 1},
                      {"blocks", arrayOf(PlanSummary.Blocks, ToJson)},
                      {"functions", arrayOf(PlanSummary.Functions, ToJson)}};
}

std::string explainJson(const Plan &ProgramPlan) {
  return formatv("{0:2}\n", summaryJson(ProgramPlan));
}

} // namespace adppg
