#include "EntryLog.h"

#include "System/Interrupts.h"

#include <algorithm>
#include <cstring>

namespace adppg::runtime {

char *EntryLog::append(Integer Size) {
  const InterruptScope BlockInterrupts(false);
  End += Size;
  if (End > std::ssize(Bytes))
    Bytes.resize(2 * End);
  return Bytes.data() + End - Size;
}

void EntryLog::closeEntry(EntryHeader Header) {
  const InterruptScope BlockInterrupts(false);
  append(0);
  Header.Size = End - ClosedSize - Integer(sizeof Header);
  std::memcpy(&Bytes[ClosedSize], &Header, sizeof Header);
  ClosedSize = End;
}

void EntryReader::reset(std::span<const char> NewEntries) {
  Entries = NewEntries;
  std::ranges::fill(Offsets, 0);
}

const char *EntryReader::readEntry(int Id, EntryHeader &Header) {
  const InterruptScope BlockInterrupts(false);
  if (Id >= std::ssize(Offsets))
    Offsets.resize(Id + 1);
  for (std::size_t &Offset = Offsets[Id]; Offset < Entries.size();) {
    std::memcpy(&Header, &Entries[Offset], sizeof Header);
    Offset += sizeof Header + Header.Size;
    if (Header.Id == Id)
      return Entries.data() + Offset - Header.Size;
  }
  return nullptr;
}

} // namespace adppg::runtime
