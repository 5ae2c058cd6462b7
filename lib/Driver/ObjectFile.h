// Reads and extends 64-bit little-endian ELF relocatable objects.
#ifndef ADPPG_LIB_DRIVER_OBJECTFILE_H
#define ADPPG_LIB_DRIVER_OBJECTFILE_H

#include "llvm/Object/ELF.h"

#include <optional>
#include <string>
#include <vector>

namespace adppg::driver {

struct SymbolDefinition {
  std::string Name;
  bool IsWeak = false;
  bool IsFunction = false;
  /// In a shared library, another module's definition may replace it.
  bool IsInterposable = false;
};

class RelocatableObject {
public:
  /// No result for any other kind of file. \p Bytes must outlive the result.
  static std::optional<RelocatableObject> parse(llvm::StringRef Bytes);

  std::optional<llvm::StringRef> findSection(llvm::StringRef Name) const;
  /// The global symbols that it defines, except for common ones.
  std::vector<SymbolDefinition> getDefinitions() const;
  /// The undefined and the common symbols.
  std::vector<std::string> getReferences() const;
  /// Whether it has only intermediate code, and so an incomplete symbol table.
  bool isSlimLto() const;
  /// A hash of the global symbols and the allocated sections. Stripping and
  /// addSection() preserve it; renaming symbols or merging objects does not.
  uint64_t computeDigest() const;

  /// The file with a further section, which linkers exclude from their output.
  std::string addSection(llvm::StringRef Name, llvm::StringRef Contents) const;
  /// The file with the sections whose names start with \p Prefix made
  /// anonymous.
  std::string clearSectionNames(llvm::StringRef Prefix) const;

private:
  using ElfFile = llvm::object::ELF64LEFile;
  using SectionHeader = ElfFile::Elf_Shdr;
  using Symbol = ElfFile::Elf_Sym;

  RelocatableObject(llvm::StringRef Bytes, ElfFile File,
                    llvm::ArrayRef<SectionHeader> Sections)
      : Bytes(Bytes), File(std::move(File)), Sections(Sections) {}

  llvm::StringRef getName(const SectionHeader &Section) const;
  llvm::StringRef getContents(const SectionHeader &Section) const;
  void forEachGlobalSymbol(
      llvm::function_ref<void(llvm::StringRef, const Symbol &)> Visit) const;

  llvm::StringRef Bytes;
  ElfFile File;
  llvm::ArrayRef<SectionHeader> Sections;
};

} // namespace adppg::driver

#endif
