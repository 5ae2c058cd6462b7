// Makes each evaluation of an independence guard print its function and result.
#include <stdio.h>
__attribute__((used)) static int report_guard(const char *function, int holds) {
  fprintf(stderr, "%s %s\n", function, holds ? "holds" : "fails");
  return holds;
}
#define setIndependent(holds) setIndependent(report_guard(__func__, holds))
