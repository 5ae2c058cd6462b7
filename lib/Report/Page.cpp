#include "adppg/Report/Page.h"

#include "Json.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {
using llvm::StringRef;

constexpr const char *Markup =
#include "page.html.inc"
    ;
constexpr StringRef Style =
#include "page.css.inc"
    ;
constexpr StringRef Script =
#include "model.js.inc"
#include "page.js.inc"
#include "pictures.js.inc"
    ;

/// JSON in which no markup can start, so that a script element can hold it.
std::string escapeForScript(const json::Value &Data) {
  std::string Text;
  for (char Character : llvm::formatv("{0}", Data).str())
    Text += Character == '<' ? "\\u003c" : std::string(1, Character);
  return Text;
}

json::Value statisticsJson(const LoopStatistics &Entry) {
  return json::Object{
      {"file", text(Entry.File)}, {"line", Entry.Line},
      {"calls", Entry.Calls},     {"iterations", Entry.Iterations},
      {"compute", Entry.Compute}, {"communication", Entry.Communication},
      {"waiting", Entry.Waiting}};
}
} // namespace

/// Found by llvm::json through argument-dependent look-up.
static bool fromJSON(const json::Value &From, LoopStatistics &Entry,
                     json::Path At) {
  json::ObjectMapper Read(From, At);
  return Read && Read.map("file", Entry.File) && Read.map("line", Entry.Line) &&
         Read.map("calls", Entry.Calls) &&
         Read.map("iterations", Entry.Iterations) &&
         Read.mapOptional("compute_seconds", Entry.Compute) &&
         Read.mapOptional("communication_seconds", Entry.Communication) &&
         Read.mapOptional("waiting_seconds", Entry.Waiting);
}

llvm::Expected<std::vector<LoopStatistics>> readStatistics(StringRef Text) {
  llvm::Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return Parsed.takeError();
  json::Path::Root Where("statistics");
  json::ObjectMapper Read(*Parsed, Where);
  std::vector<LoopStatistics> Loops;
  if (Read && Read.map("loops", Loops))
    return Loops;
  return Where.getError();
}

std::string reportPage(const Plan &ProgramPlan, const PageOptions &Options) {
  Context &C = *ProgramPlan.Analysis;
  json::Object Data{
      {"file", text(C.File.options().Path)},
      {"source", text(std::string(C.File.bytes()))},
      {"generated", text(Options.Generated)},
      {"plain", Options.PlainMpi},
      {"summary", summaryJson(ProgramPlan)},
      {"footprints", arrayOf(ProgramPlan.Blocks, [&](const BlockPlan &Entry) {
         return footprintsJson(C, Entry);
       })}};
  if (Options.Statistics)
    Data["statistics"] = arrayOf(*Options.Statistics, statisticsJson);
  return llvm::formatv(Markup, Style, escapeForScript(std::move(Data)), Script);
}

} // namespace adppg
