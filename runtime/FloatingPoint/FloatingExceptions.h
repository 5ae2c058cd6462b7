// The floating-point exception flags that the program's code has raised on this
// rank, excluding those raised by the runtime or by MPI. Main thread only.

#ifndef ADPPG_FLOATINGPOINT_FLOATINGEXCEPTIONS_H
#define ADPPG_FLOATINGPOINT_FLOATINGEXCEPTIONS_H

namespace adppg::runtime {

/// Accessors for the recorded flags, a mask of FE_* values.
int getProgramExceptions();
void setProgramExceptions(int Flags);

/// On entry to the runtime: records the processor's flags.
void saveProgramExceptions();

/// On return to the program: sets the processor's flags to the recorded ones.
void restoreProgramExceptions();

/// Collective. Adds the workers' recorded flags to rank 0's.
void reduceProgramExceptions();

/// Adds the flags that are raised during its lifetime to the recorded ones.
class ExceptionRecorder {
public:
  explicit ExceptionRecorder(bool IsEnabled);
  ExceptionRecorder(const ExceptionRecorder &) = delete;
  ~ExceptionRecorder();

private:
  bool IsEnabled;
};

} // namespace adppg::runtime

#endif
