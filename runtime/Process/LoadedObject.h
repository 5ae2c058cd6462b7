// The dynamic linking tables of the executable or a shared library.
#ifndef ADPPG_PROCESS_LOADEDOBJECT_H
#define ADPPG_PROCESS_LOADEDOBJECT_H

#include "Support/Address.h"
#include "Support/FunctionRef.h"
#include <link.h>
#include <span>
#include <string_view>
#include <vector>

namespace adppg::process {

class LoadedObject {
public:
  /// In the dynamic linker's order, which starts with the executable.
  static std::vector<LoadedObject> findAll();

  /// Empty for the executable.
  const char *getPath() const { return Info.dlpi_name; }
  std::string_view getFileName() const;
  runtime::Address getLoadBias() const {
    return runtime::Address(Info.dlpi_addr);
  }
  bool containsAddress(const void *Address) const;
  /// Whether \p Address is in data that is read-only after relocation.
  bool isRelocationReadOnly(const void *Address) const {
    return findSegment(PT_GNU_RELRO, Address) != nullptr;
  }
  bool hasTextRelocations() const {
    return getDynamicValue(DT_FLAGS) & DF_TEXTREL;
  }
  /// The initial values of the thread-local variables that have any.
  std::string_view getThreadLocalImage() const;
  /// The thread-local variables of the thread that called findAll().
  char *getThreadLocalBlock() const {
    return static_cast<char *>(Info.dlpi_tls_data);
  }
  /// The GNU build ID, or else every read-only segment.
  std::vector<std::string_view> getIdentifyingBytes() const;

  /// Visits the strong definitions that have no symbol version, and so satisfy
  /// any reference to their name.
  void forEachUnversionedExport(
      runtime::FunctionRef<void(const char *Name, Elf64_Sym &)> Visit) const;
  /// Visits the weak definitions of functions that it exports.
  void forEachWeakFunction(
      runtime::FunctionRef<void(const char *Name, const Elf64_Sym &)> Visit)
      const;
  /// Visits the slots of the procedure linkage table that may still be unbound.
  /// Version is null if the reference has none.
  void
  forEachLazyImport(runtime::FunctionRef<void(const char *Name,
                                              const char *Version, void *&Slot)>
                        Visit) const;
  /// Visits the global offset table's slots and the pointers that are bound by
  /// name.
  void forEachImport(
      runtime::FunctionRef<void(const char *Name, void *&Slot)> Visit) const;

  /// Stores \p Value in \p Target, which may be in a read-only page of this
  /// object. Returns false if the system forbids that.
  template <class T> bool patch(T &Target, T Value) const {
    return withWriteAccess(&Target, sizeof Target, [&] { Target = Value; });
  }

private:
  explicit LoadedObject(const dl_phdr_info &Info) : Info(Info) {}

  std::span<const Elf64_Phdr> getSegments() const {
    return {Info.dlpi_phdr, Info.dlpi_phnum};
  }
  const Elf64_Phdr *findSegment(Elf64_Word Type, const void *Address) const;
  /// 0 if there is no such entry.
  Elf64_Xword getDynamicValue(Elf64_Sxword Tag) const;
  template <class T> T *getTable(Elf64_Sxword Tag) const;
  std::size_t getSymbolCount() const;
  const char *getRequiredVersion(std::size_t SymbolIndex) const;
  std::span<const Elf64_Rela> getRelocations(Elf64_Sxword TableTag,
                                             Elf64_Sxword SizeTag) const;
  bool withWriteAccess(void *Address, std::size_t Size,
                       runtime::FunctionRef<void()> Write) const;

  dl_phdr_info Info;
};

} // namespace adppg::process

#endif
