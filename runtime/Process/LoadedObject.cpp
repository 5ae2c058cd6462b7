#include "LoadedObject.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

namespace adppg::process {

using runtime::toAddress;
using runtime::toPointer;

#ifdef __x86_64__
constexpr unsigned JumpSlot = R_X86_64_JUMP_SLOT, DataSlot = R_X86_64_GLOB_DAT,
                   PointerSlot = R_X86_64_64;
#else
constexpr unsigned JumpSlot = R_AARCH64_JUMP_SLOT,
                   DataSlot = R_AARCH64_GLOB_DAT, PointerSlot = R_AARCH64_ABS64;
#endif

std::vector<LoadedObject> LoadedObject::findAll() {
  std::vector<LoadedObject> Objects;
  dl_iterate_phdr(
      [](dl_phdr_info *Found, std::size_t, void *Context) {
        static_cast<std::vector<LoadedObject> *>(Context)->push_back(
            LoadedObject(*Found));
        return 0;
      },
      &Objects);
  return Objects;
}

std::string_view LoadedObject::getFileName() const {
  std::string_view Path = getPath();
  return Path.substr(Path.rfind('/') + 1);
}

const Elf64_Phdr *LoadedObject::findSegment(Elf64_Word Type,
                                            const void *Address) const {
  for (const Elf64_Phdr &Segment : getSegments())
    if (Segment.p_type == Type &&
        toAddress(Address) - Info.dlpi_addr - Segment.p_vaddr < Segment.p_memsz)
      return &Segment;
  return nullptr;
}

bool LoadedObject::containsAddress(const void *Address) const {
  return findSegment(PT_LOAD, Address) != nullptr;
}

std::string_view LoadedObject::getThreadLocalImage() const {
  for (const Elf64_Phdr &Segment : getSegments())
    if (Segment.p_type == PT_TLS)
      return {toPointer<char>(Info.dlpi_addr + Segment.p_vaddr),
              Segment.p_filesz};
  return {};
}

std::vector<std::string_view> LoadedObject::getIdentifyingBytes() const {
  std::vector<std::string_view> ReadOnlySegments;
  for (const Elf64_Phdr &Segment : getSegments()) {
    const char *Begin = toPointer<char>(Info.dlpi_addr + Segment.p_vaddr);
    if (Segment.p_type == PT_LOAD && !(Segment.p_flags & PF_W))
      ReadOnlySegments.emplace_back(Begin, Segment.p_filesz);
    auto Align = [Mask = std::max<std::size_t>(Segment.p_align, 4) - 1](
                     std::size_t Offset) { return (Offset + Mask) & ~Mask; };
    for (std::size_t Offset = 0;
         Segment.p_type == PT_NOTE &&
         Offset + sizeof(Elf64_Nhdr) < Segment.p_filesz;) {
      const auto &Note = *reinterpret_cast<const Elf64_Nhdr *>(Begin + Offset);
      std::string_view Owner(Begin + Offset + sizeof Note, Note.n_namesz);
      Offset = Align(Offset + sizeof Note + Note.n_namesz);
      if (Note.n_type == NT_GNU_BUILD_ID && Owner.starts_with("GNU"))
        return {std::string_view(Begin + Offset, Note.n_descsz)};
      Offset = Align(Offset + Note.n_descsz);
    }
  }
  return ReadOnlySegments;
}

Elf64_Xword LoadedObject::getDynamicValue(Elf64_Sxword Tag) const {
  for (const Elf64_Phdr &Segment : getSegments())
    if (Segment.p_type == PT_DYNAMIC)
      for (auto *Entry = toPointer<Elf64_Dyn>(Info.dlpi_addr + Segment.p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag == Tag)
          return Entry->d_un.d_val;
  return 0;
}

template <class T> T *LoadedObject::getTable(Elf64_Sxword Tag) const {
  // The dynamic linker relocates the entries unless their section is read-only.
  Elf64_Addr Value = getDynamicValue(Tag);
  return toPointer<T>(Value && Value < Info.dlpi_addr ? Value + Info.dlpi_addr
                                                      : Value);
}

std::size_t LoadedObject::getSymbolCount() const {
  if (const auto *Hash = getTable<Elf64_Word>(DT_HASH))
    return Hash[1];
  const auto *Header = getTable<Elf64_Word>(DT_GNU_HASH);
  if (!Header || !Header[0])
    return 0;
  // The last symbol ends the chain that starts at the highest index.
  Elf64_Word BucketCount = Header[0], FirstHashed = Header[1];
  const Elf64_Word *Buckets = Header + 4 + 2 * Header[2];
  Elf64_Word Index = std::ranges::max(std::span(Buckets, BucketCount));
  if (Index < FirstHashed)
    return 0;
  while (!(Buckets[BucketCount + Index - FirstHashed] & 1))
    ++Index;
  return Index + 1;
}

void LoadedObject::forEachUnversionedExport(
    runtime::FunctionRef<void(const char *, Elf64_Sym &)> Visit) const {
  auto *Symbols = getTable<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = getTable<char>(DT_STRTAB);
  const auto *Versions = getTable<Elf64_Versym>(DT_VERSYM);
  for (std::size_t Index = 0, Count = getSymbolCount(); Index < Count; ++Index)
    if (Elf64_Sym &Symbol = Symbols[Index];
        Symbol.st_shndx != SHN_UNDEF &&
        ELF64_ST_BIND(Symbol.st_info) == STB_GLOBAL &&
        (!Versions || Versions[Index] <= VER_NDX_GLOBAL))
      Visit(Names + Symbol.st_name, Symbol);
}

void LoadedObject::forEachWeakFunction(
    runtime::FunctionRef<void(const char *, const Elf64_Sym &)> Visit) const {
  const auto *Names = getTable<char>(DT_STRTAB);
  for (const Elf64_Sym &Symbol :
       std::span(getTable<Elf64_Sym>(DT_SYMTAB), getSymbolCount()))
    if (Symbol.st_shndx != SHN_UNDEF &&
        Symbol.st_info == ELF64_ST_INFO(STB_WEAK, STT_FUNC))
      Visit(Names + Symbol.st_name, Symbol);
}

std::span<const Elf64_Rela>
LoadedObject::getRelocations(Elf64_Sxword TableTag,
                             Elf64_Sxword SizeTag) const {
  return {getTable<Elf64_Rela>(TableTag),
          getDynamicValue(SizeTag) / sizeof(Elf64_Rela)};
}

const char *LoadedObject::getRequiredVersion(std::size_t SymbolIndex) const {
  const auto *Versions = getTable<Elf64_Versym>(DT_VERSYM);
  runtime::Address Library = toAddress(getTable<char>(DT_VERNEED));
  for (Elf64_Xword Count = Versions ? getDynamicValue(DT_VERNEEDNUM) : 0;
       Count > 0; --Count) {
    const auto &Needs = *toPointer<Elf64_Verneed>(Library);
    runtime::Address Entry = Library + Needs.vn_aux;
    for (int Index = 0; Index < Needs.vn_cnt; ++Index) {
      const auto &Version = *toPointer<Elf64_Vernaux>(Entry);
      if (Version.vna_other == Versions[SymbolIndex])
        return getTable<char>(DT_STRTAB) + Version.vna_name;
      Entry += Version.vna_next;
    }
    Library += Needs.vn_next;
  }
  return nullptr;
}

void LoadedObject::forEachLazyImport(
    runtime::FunctionRef<void(const char *, const char *, void *&)> Visit)
    const {
  const auto *Symbols = getTable<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = getTable<char>(DT_STRTAB);
  for (const Elf64_Rela &Entry : getRelocations(DT_JMPREL, DT_PLTRELSZ)) {
    const std::size_t Index = ELF64_R_SYM(Entry.r_info);
    // An unbound slot points back into the procedure linkage table.
    if (void *&Slot = *toPointer<void *>(Info.dlpi_addr + Entry.r_offset);
        ELF64_R_TYPE(Entry.r_info) == JumpSlot && containsAddress(Slot))
      Visit(Names + Symbols[Index].st_name, getRequiredVersion(Index), Slot);
  }
}

void LoadedObject::forEachImport(
    runtime::FunctionRef<void(const char *, void *&)> Visit) const {
  const auto *Symbols = getTable<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = getTable<char>(DT_STRTAB);
  for (const auto &Table : {getRelocations(DT_JMPREL, DT_PLTRELSZ),
                            getRelocations(DT_RELA, DT_RELASZ)})
    for (const Elf64_Rela &Entry : Table)
      if (auto Type = ELF64_R_TYPE(Entry.r_info);
          Type == JumpSlot || Type == DataSlot ||
          (Type == PointerSlot && !Entry.r_addend &&
           Entry.r_offset % alignof(void *) == 0))
        Visit(Names + Symbols[ELF64_R_SYM(Entry.r_info)].st_name,
              *toPointer<void *>(Info.dlpi_addr + Entry.r_offset));
}

bool LoadedObject::withWriteAccess(void *Address, std::size_t Size,
                                   runtime::FunctionRef<void()> Write) const {
  const runtime::Address PageSize = getpagesize();
  char *Page = toPointer<char>(toAddress(Address) / PageSize * PageSize);
  const std::size_t Length = static_cast<char *>(Address) + Size - Page;
  Elf64_Word Flags = findSegment(PT_LOAD, Address)->p_flags;
  // A RELRO segment is protected only up to its last page boundary.
  const bool IsProtected =
      !(Flags & PF_W) || isRelocationReadOnly(Page + PageSize - 1);
  int Protection = PROT_READ | (Flags & PF_X ? PROT_EXEC : 0);
  if (IsProtected && mprotect(Page, Length, Protection | PROT_WRITE) != 0)
    return false;
  Write();
  if (IsProtected)
    mprotect(Page, Length, Protection);
  return true;
}

} // namespace adppg::process
