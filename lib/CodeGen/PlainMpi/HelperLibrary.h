// The helper definitions that plain-MPI code includes, and MPI's datatypes and
// operations. Generated text writes `@name` for a helper or a generated local.
#ifndef ADPPG_LIB_CODEGEN_PLAINMPI_HELPERLIBRARY_H
#define ADPPG_LIB_CODEGEN_PLAINMPI_HELPERLIBRARY_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg::plain {

/// Gives each `@name` in \p Generated a name that the user's file does not use,
/// and adds those edits to \p Changes, with the helpers that they call.
void addEditsWithHelpers(const Source &File, Edits Generated, Edits &Changes);
/// Puts lines around \p Range, which indentPlainMpi indents to their depth.
void encloseInLines(TokenRange Range, const LineBuffer &Before,
                    const LineBuffer &After, Edits &Changes);
/// Returns whether the text of \p Generated contains `@HelperName`.
bool usesHelper(const Edits &Generated, llvm::StringRef HelperName);

/// Returns MPI's datatype for \p ValueType; empty if it has none.
std::string getMpiDatatype(const Type &ValueType);
/// Returns the statement that broadcasts \p V from \p SourceRank to \p Comm.
std::string printBroadcast(const NamePrinter &Names, const Variable &V,
                           const std::string &SourceRank = "0",
                           const std::string &Comm = "MPI_COMM_WORLD");

struct MpiReduction {
  std::string Operation; ///< An MPI_Op.
  std::string Identity;  ///< Set if `startsFromIdentity` holds.
};
/// Requires `hasMpiReduction(Op, ValueType)`.
MpiReduction getMpiReduction(Combine Op, const Type &ValueType);

} // namespace adppg::plain

#endif
