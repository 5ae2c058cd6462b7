#include "Machine/MachineModel.h"
#include "adppg/vectorization.h"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace adppg {

bool detail::areRowsDisjoint(const RowAccess *Accesses, int Count) noexcept {
  // For shorter rows, the test would cost more than it can save.
  constexpr Integer MinRowBytes = runtime::MachineModel::BytesPerSortedRow;
  std::span<const RowAccess> AllAccesses(Accesses, Count);
  if (std::ranges::none_of(AllAccesses, [](const RowAccess &Access) {
        return Access.Rows.Table &&
               Access.Rows.Bytes.High - Access.Rows.Bytes.Low >= MinRowBytes;
      }))
    return false;

  std::vector<std::pair<ValueRange, bool>> Ranges;
  for (const auto &[Rows, IsWritten] : AllAccesses)
    for (Integer Entry = Rows.Entries.Low; Entry <= Rows.Entries.High;
         Entry += sizeof(void *)) {
      const void *Row =
          Rows.Table ? adppg::loadAtOffset<void *>(Rows.Table, Entry) : nullptr;
      Ranges.emplace_back(Rows.Bytes + reinterpret_cast<Integer>(Row),
                          IsWritten);
    }
  std::ranges::sort(Ranges, {},
                    [](const auto &Range) { return Range.first.Low; });
  Integer LastAccessed = std::numeric_limits<Integer>::min(),
          LastWritten = LastAccessed;
  for (const auto &[Bytes, IsWritten] : Ranges) {
    if (Bytes.Low <= (IsWritten ? LastAccessed : LastWritten))
      return false;
    LastAccessed = std::max(LastAccessed, Bytes.High);
    if (IsWritten)
      LastWritten = Bytes.High;
  }
  return true;
}

} // namespace adppg
