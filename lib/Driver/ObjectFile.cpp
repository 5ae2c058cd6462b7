#include "ObjectFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace adppg::driver {

template <class Record> static StringRef getBytes(const Record &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof Value};
}

std::optional<RelocatableObject> RelocatableObject::parse(StringRef Bytes) {
  if (identify_magic(Bytes) != file_magic::elf_relocatable ||
      Bytes[ELF::EI_CLASS] != ELF::ELFCLASS64 ||
      Bytes[ELF::EI_DATA] != ELF::ELFDATA2LSB)
    return std::nullopt;
  std::optional<ElfFile> File = expectedToOptional(ElfFile::create(Bytes));
  const auto Sections =
      File ? expectedToOptional(File->sections()) : std::nullopt;
  // Extended section numbering is not supported.
  if (!Sections || Sections->size() + 2 >= ELF::SHN_LORESERVE ||
      File->getHeader().e_shstrndx >= Sections->size())
    return std::nullopt;
  return RelocatableObject(Bytes, std::move(*File), *Sections);
}

StringRef RelocatableObject::getName(const SectionHeader &Section) const {
  return expectedToOptional(File.getSectionName(Section)).value_or("");
}

StringRef RelocatableObject::getContents(const SectionHeader &Section) const {
  return Section.sh_type == ELF::SHT_NOBITS
             ? StringRef()
             : Bytes.substr(Section.sh_offset, Section.sh_size);
}

std::optional<StringRef> RelocatableObject::findSection(StringRef Name) const {
  for (const SectionHeader &Section : Sections)
    if (getName(Section) == Name)
      return getContents(Section);
  return std::nullopt;
}

void RelocatableObject::forEachGlobalSymbol(
    function_ref<void(StringRef, const Symbol &)> Visit) const {
  for (const SectionHeader &Section : Sections) {
    if (Section.sh_type != ELF::SHT_SYMTAB)
      continue;
    const auto Symbols = expectedToOptional(File.symbols(&Section));
    const auto Names =
        expectedToOptional(File.getStringTableForSymtab(Section));
    if (!Symbols || !Names)
      continue;
    for (const Symbol &Entry : *Symbols)
      if (Entry.getBinding() != ELF::STB_LOCAL)
        Visit(expectedToOptional(Entry.getName(*Names)).value_or(""), Entry);
  }
}

std::vector<SymbolDefinition> RelocatableObject::getDefinitions() const {
  std::vector<SymbolDefinition> Definitions;
  forEachGlobalSymbol([&](StringRef Name, const Symbol &Entry) {
    if (Entry.isDefined() && !Entry.isCommon())
      Definitions.push_back({Name.str(), Entry.getBinding() == ELF::STB_WEAK,
                             Entry.getType() == ELF::STT_FUNC,
                             Entry.getVisibility() == ELF::STV_DEFAULT});
  });
  return Definitions;
}

std::vector<std::string> RelocatableObject::getReferences() const {
  std::vector<std::string> Names;
  forEachGlobalSymbol([&](StringRef Name, const Symbol &Entry) {
    if (Entry.isUndefined() || Entry.isCommon())
      Names.push_back(Name.str());
  });
  return Names;
}

bool RelocatableObject::isSlimLto() const {
  bool IsSlim = false;
  forEachGlobalSymbol([&](StringRef Name, const Symbol &) {
    IsSlim |= Name == "__gnu_lto_slim";
  });
  return IsSlim;
}

uint64_t RelocatableObject::computeDigest() const {
  // A sum, as tools reorder symbols and sections.
  uint64_t Digest = 0;
  forEachGlobalSymbol([&](StringRef Name, const Symbol &Entry) {
    if (Entry.isDefined() || Name != "_GLOBAL_OFFSET_TABLE_")
      Digest += xxh3_64bits((Name + " " + Twine(Entry.getBinding()) + " " +
                             Twine(Entry.getVisibility()))
                                .str());
  });
  for (const SectionHeader &Section : Sections)
    if ((Section.sh_flags & ELF::SHF_ALLOC) != 0 && Section.sh_size != 0)
      Digest +=
          xxh3_64bits(getName(Section)) ^ xxh3_64bits(getContents(Section));
  return Digest;
}

std::string RelocatableObject::addSection(StringRef Name,
                                          StringRef Contents) const {
  // New section names and headers are appended, so no other offset changes.
  ElfFile::Elf_Ehdr Header = File.getHeader();
  std::vector<SectionHeader> Headers = Sections;
  std::string Result = Bytes.str();
  auto AppendContents = [&](SectionHeader &Section, StringRef Data) {
    Section.sh_offset = Result.size();
    Section.sh_size = Data.size();
    Result += Data;
  };
  SectionHeader &Added = Headers.emplace_back(Sections.front());
  SectionHeader &Names = Headers[Header.e_shstrndx];
  Added.sh_name = Names.sh_size;
  Added.sh_type = ELF::SHT_PROGBITS;
  Added.sh_flags = ELF::SHF_EXCLUDE;
  Added.sh_addralign = 1;
  AppendContents(Added, Contents);
  AppendContents(Names, (getContents(Names) + Name).str() + '\0');

  Result.resize(alignTo(Result.size(), alignof(uint64_t)));
  Header.e_shoff = Result.size();
  Header.e_shnum = Headers.size();
  for (const SectionHeader &Section : Headers)
    Result += getBytes(Section);
  return Result.replace(0, sizeof Header, getBytes(Header));
}

std::string RelocatableObject::clearSectionNames(StringRef Prefix) const {
  std::string Result = Bytes.str();
  for (const SectionHeader &Section : Sections)
    if (getName(Section).starts_with(Prefix))
      Result.replace(getBytes(Section.sh_name).data() - Bytes.data(),
                     sizeof Section.sh_name, sizeof Section.sh_name, '\0');
  return Result;
}

} // namespace adppg::driver
