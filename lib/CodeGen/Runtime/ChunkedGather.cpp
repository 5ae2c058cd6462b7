#include "ChunkedGather.h"

#include "CodeGen/Common/FootprintWriter.h"

namespace adppg {

void emitChunkedGather(Context &C, const GatherPoint &Gather, Edits &Changes) {
  const LoopForm &Form = Gather.ChunkedLoop;
  const Stmt &Loop = *Gather.NextStmt;
  std::string GatherName =
      NamePrinter(C, *Gather.Owner).makeUniqueName("gather");
  LineBuffer Out(C.File.indentation(Loop.Range.First));
  Out.openBlock("{ // Gather what the loop reads to rank 0, in chunks if it is "
                "large.");
  Code Declaration = {"adppg::ChunkedGather<" + Form.Index->Of->Spelling +
                      ", " + Form.Bound->Of->Spelling +
                      (Form.Test == Operator::LessEqual ? ", true> " : "> ") +
                      GatherName + "{"};
  Declaration.insert(Declaration.end(),
                     {"(" + Form.Index->Of->Spelling + ")(", Form.First->Range,
                      "), (" + Form.Bound->Of->Spelling + ")(",
                      Form.Bound->Range, ")};"});
  Out.addLine(std::move(Declaration));
  Out.openBlock("if (adppg::hasRemoteData()) {");
  FootprintWriter(C, *Gather.Owner, GatherName, collectTerms(Gather.Accesses),
                  Out)
      .emitAccesses(Gather.Accesses, Gather.Footprint);
  Out.closeBlock("}");
  Out.addLine("while (" + GatherName + ".gatherNextChunk())");
  Code Prefix = Out.takeLines().formatAsPrefix();
  Out.closeBlock("}");
  Changes.replace(Form.First->Range, {GatherName + ".begin"});
  Changes.replace(Form.Bound->Range, {GatherName + ".end"});
  Changes.wrap(Loop.Range, std::move(Prefix), Out.formatAsSuffix());
}

} // namespace adppg
