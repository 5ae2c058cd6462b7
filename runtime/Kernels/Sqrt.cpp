#include "adppg/sqrt.h"

#include <cerrno>

void adppg::detail::setDomainError() noexcept { errno = EDOM; }
