// Keeping MPI's file descriptors out of the program's way.
#ifndef ADPPG_PROCESS_DESCRIPTORS_H
#define ADPPG_PROCESS_DESCRIPTORS_H

#include <sys/resource.h>
#include <vector>

namespace adppg::process {

/// While one lives, every low descriptor number is in use, so new descriptors
/// get numbers in the thousands. Those still open at its end become private:
/// exec closes them, and to close(), closefrom() and close_range() they do not
/// exist.
class DescriptorIsolation {
public:
  DescriptorIsolation();
  DescriptorIsolation(const DescriptorIsolation &) = delete;
  ~DescriptorIsolation();

private:
  rlimit OriginalLimit{};
  std::vector<int> Inherited, Placeholders;
};

/// Lets MPI close its private descriptors, as it finalizes.
void releasePrivateDescriptors();

/// Closes \p Descriptor even if it is private, or the program defines `close`.
void closeDescriptor(int Descriptor);

} // namespace adppg::process

#endif
