// A plan in words and line numbers, for the reports to lay out.
#ifndef ADPPG_LIB_REPORT_SUMMARY_H
#define ADPPG_LIB_REPORT_SUMMARY_H

#include "adppg/Analysis/DefUse.h"
#include "adppg/Plan/Plan.h"

namespace adppg {

struct Summary {
  struct Item {
    std::string Kind, Name, Detail;
  };
  struct Loop {
    unsigned Line = 0;
    bool IsParallel = false;
    std::string Index; ///< Empty for a staged or a sequential loop.
    std::string Reason;
    std::vector<Item> Data, Scalars;
  };
  struct Block {
    std::string File, Function;
    unsigned Line = 0;
    std::string Partition, Model, ModelReason;
    std::vector<std::string> Distances;
    std::vector<Loop> Loops; ///< In the order of the text.
  };
  struct Segment {
    unsigned FirstLine = 0, LastLine = 0;
    bool Parallel = false;
  };
  struct Chains {
    std::string Name;
    bool IsArray = false;
    DefUseTable::Chains Links;
  };
  struct Gather {
    unsigned Line = 0;
    std::string Data;
  };
  struct Function {
    std::string Name;
    std::vector<Segment> Segments;
    std::vector<Chains> Variables;
    std::vector<Gather> Gathers;
  };
  std::vector<Block> Blocks;
  std::vector<Function> Functions;
};

Summary summarize(const Plan &ProgramPlan);

} // namespace adppg

#endif
