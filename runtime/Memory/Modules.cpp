#include "Modules.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <limits>
#include <link.h>
#include <span>
#include <string_view>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::runtime {

constexpr const char *ExecutablePath = "/proc/self/exe";

std::vector<Module> Module::findAll() {
  std::vector<Module> Modules;
  auto AddModule = [](dl_phdr_info *Info, std::size_t, void *Context) {
    Module Image;
    Image.Path = *Info->dlpi_name ? Info->dlpi_name : ExecutablePath;
    Image.Name = Image.Path.substr(Image.Path.rfind('/') + 1);
    Image.LoadBias = Address(Info->dlpi_addr);
    Module ThreadLocals = Image;
    Image.Bounds.Begin = std::numeric_limits<Address>::max();
    for (const auto &Segment : std::span(Info->dlpi_phdr, Info->dlpi_phnum)) {
      Address Begin = Image.LoadBias + Address(Segment.p_vaddr);
      Extent SegmentRange{Begin, Begin + Address(Segment.p_memsz)};
      if (Segment.p_type == PT_LOAD)
        Image.Bounds = {std::min(Image.Bounds.Begin, SegmentRange.Begin),
                        std::max(Image.Bounds.End, SegmentRange.End)};
      if (Segment.p_type == PT_GNU_RELRO ||
          (Segment.p_type == PT_LOAD && !(Segment.p_flags & PF_W)))
        Image.ReadOnlySegments.push_back(SegmentRange);
      if (Segment.p_type == PT_TLS && Info->dlpi_tls_data) {
        ThreadLocals.LoadBias = toAddress(Info->dlpi_tls_data);
        ThreadLocals.Bounds = {ThreadLocals.LoadBias,
                               ThreadLocals.LoadBias +
                                   Address(Segment.p_memsz)};
      }
    }
    // A simulator loads the program under a different name for each rank.
    if (containsAddress(Image.Bounds, toAddress(&readMappings)))
      Image.Name.clear();
    ThreadLocals.Name = Image.Name + "/thread";
    ThreadLocals.IsThreadLocal = true;
    for (Module *Candidate : {&Image, &ThreadLocals})
      if (Candidate->Bounds.Begin < Candidate->Bounds.End)
        static_cast<std::vector<Module> *>(Context)->push_back(*Candidate);
    return 0;
  };
  dl_iterate_phdr(AddModule, &Modules);
  return Modules;
}

/// Whether \p Name is a variable of the runtime or the C library, of which each
/// rank has its own instance.
static bool isRankPrivateSymbol(std::string_view Name) {
  auto Contains = [&](const char *Substring) {
    return Name.find(Substring) != Name.npos;
  };
  return Contains("5adppg") || Contains("adppg_runtime") ||
         Contains("adppg_found") || Contains("adppg_pure_calls") ||
         Contains("@") || Name.starts_with("DW.") ||
         Name.starts_with("__gcov") || Contains("adppg_preinit") ||
         Name == "completed.0";
}

bool Module::isExecutable() const { return Path == ExecutablePath; }

/// Visits the entries of the symbol table of type \p TableType in an ELF file.
static void forEachElfSymbol(
    const std::string &Path, Elf64_Word TableType,
    FunctionRef<void(const Elf64_Sym &, std::string_view Name)> Visit) {
  int File = open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return;
  off_t Size = lseek(File, 0, SEEK_END);
  void *Image = mmap(nullptr, Size, PROT_READ, MAP_PRIVATE, File, 0);
  syscall(SYS_close, File); // The program may define `close`.
  if (Image == MAP_FAILED)
    return;

  auto GetArray = [&]<class T>(std::size_t Offset, std::size_t Count, T *) {
    bool IsInBounds = Offset + Count * sizeof(T) <= std::size_t(Size);
    return std::span(toPointer<const T>(toAddress(Image) + Address(Offset)),
                     IsInBounds ? Count : 0);
  };
  const auto &ElfHeader = *static_cast<const Elf64_Ehdr *>(Image);
  auto Sections = GetArray(ElfHeader.e_shoff, ElfHeader.e_shnum,
                           static_cast<Elf64_Shdr *>(nullptr));
  for (const Elf64_Shdr &Table : Sections) {
    if (Table.sh_type != TableType)
      continue;
    const char *StringTable =
        static_cast<const char *>(Image) + Sections[Table.sh_link].sh_offset;
    for (const Elf64_Sym &Entry :
         GetArray(Table.sh_offset, Table.sh_size / sizeof(Elf64_Sym),
                  static_cast<Elf64_Sym *>(nullptr)))
      Visit(Entry, StringTable + Entry.st_name);
  }
  munmap(Image, Size);
}

void Module::forEachSymbol(FunctionRef<void(const Symbol &)> Visit) const {
  forEachElfSymbol(
      Path, SHT_SYMTAB, [&](const Elf64_Sym &Entry, std::string_view Name) {
        int SymbolType = ELF64_ST_TYPE(Entry.st_info);
        Address Begin = LoadBias + Address(Entry.st_value);
        bool IsFile = SymbolType == STT_FILE && !IsThreadLocal;
        if (IsFile || (SymbolType == (IsThreadLocal ? STT_TLS : STT_OBJECT) &&
                       Entry.st_size && !isRankPrivateSymbol(Name)))
          Visit({{Begin, Begin + Address(Entry.st_size)},
                 Name,
                 IsFile,
                 ELF64_ST_BIND(Entry.st_info) == STB_LOCAL});
      });
}

std::vector<std::string> Module::findInterposedFunctions() const {
  constexpr std::string_view WrapperPrefix = "__wrap_";
  std::vector<std::string> Names;
  // The linker exports a definition if a shared library has the name too. The
  // runtime's own interposers are weak.
  forEachElfSymbol(Path, SHT_DYNSYM,
                   [&](const Elf64_Sym &Entry, std::string_view Name) {
                     if (Entry.st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) &&
                         Entry.st_shndx != SHN_UNDEF &&
                         Name.find("adppg") == std::string_view::npos)
                       Names.emplace_back(Name);
                   });
  forEachElfSymbol(Path, SHT_SYMTAB,
                   [&](const Elf64_Sym &, std::string_view Name) {
                     if (Name.starts_with(WrapperPrefix))
                       Names.emplace_back(Name.substr(WrapperPrefix.size()));
                   });
  std::ranges::sort(Names);
  return Names;
}

std::optional<Extent> Module::findVariable(Address Pointer) {
  if (!Variables) {
    Variables.emplace();
    forEachSymbol([&](const Symbol &Entry) {
      if (!Entry.IsFile)
        Variables->push_back(Entry);
    });
    std::ranges::sort(*Variables, {}, [](const Extent &Range) {
      return std::pair(Range.Begin, Range.End);
    });
  }
  auto Successor =
      std::ranges::upper_bound(*Variables, Pointer, {}, &Extent::Begin);
  if (Successor == Variables->begin() || Pointer > Successor[-1].End)
    return std::nullopt;
  return Successor[-1];
}

std::vector<Mapping> readMappings() {
  std::vector<Mapping> Mappings;
  std::FILE *File = std::fopen("/proc/self/maps", "re");
  if (!File)
    return Mappings;
  char *Line = nullptr;
  for (std::size_t Capacity = 0; getline(&Line, &Capacity, File) > 0;) {
    Mapping &Entry = Mappings.emplace_back();
    char *Cursor = nullptr;
    Entry.Begin = std::strtoll(Line, &Cursor, 16);
    Entry.End = std::strtoll(Cursor + 1, &Cursor, 16);
    Entry.IsReadable = Cursor[1] == 'r';
    Entry.IsWritable = Cursor[2] == 'w';
    Entry.IsExecutable = Cursor[3] == 'x';
    Entry.IsShared = Cursor[4] == 's';
    int PathOffset = 0;
    std::sscanf(Cursor, "%*s %llx %*s %llu %n", &Entry.FileOffset, &Entry.Inode,
                &PathOffset);
    Entry.Path.assign(Cursor + PathOffset,
                      std::strcspn(Cursor + PathOffset, "\n"));
    Entry.IsInSharedFile =
        Entry.Path.starts_with(std::string("/memfd:") + SharedFileName + ' ');
    Entry.IsHeap = Entry.Path == "[heap]" || Entry.IsInSharedFile;
  }
  std::free(Line);
  std::fclose(File);
  return Mappings;
}

int Mapping::getProtection() const {
  return (IsReadable ? PROT_READ : 0) | (IsWritable ? PROT_WRITE : 0) |
         (IsExecutable ? PROT_EXEC : 0);
}

bool mapUnusedRange(Extent Range, int Protection, int Flags, int Descriptor,
                    Integer Offset) {
  void *Begin = mmap(toPointer(Range.Begin), Range.getSize(), Protection,
                     Flags | MAP_FIXED_NOREPLACE, Descriptor, Offset);
  // Linux before 4.17 takes the address as a hint.
  if (Begin != MAP_FAILED && toAddress(Begin) != Range.Begin)
    munmap(Begin, Range.getSize());
  return toAddress(Begin) == Range.Begin;
}

} // namespace adppg::runtime
