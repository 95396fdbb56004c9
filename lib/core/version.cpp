#include "core/version.h"

namespace kadr {

std::string_view get_version() { return KADR_VERSION; }

}  // namespace kadr
