#ifndef ADPPG_LIB_DRIVER_CACHE_H
#define ADPPG_LIB_DRIVER_CACHE_H

#include "Job.h"

namespace adppg::driver {

/// An output of the MPI compiler that is kept between commands, in
/// $ADPPG_CACHE_DIR or the user's cache directory. Concurrent commands may
/// share the cache, and one that is unusable acts as if it were empty.
class CacheEntry {
public:
  /// \p Options are the compiler's, and \p Inputs are whatever else determines
  /// the output, apart from headers. Neither may name a temporary file.
  CacheEntry(Session In, const Command &Options, const Command &Inputs);

  /// Copies the entry to \p OutputPath, unless there is none or one of its
  /// headers has changed.
  bool restore(const std::string &OutputPath) const;
  /// Makes a compiler list its headers for store().
  Command createDependencyOptions();
  void store(const std::string &OutputPath) const;

private:
  Session In;
  std::string EntryPath; ///< Empty if there is no cache.
  Command DependencyFiles;
};

} // namespace adppg::driver

#endif
