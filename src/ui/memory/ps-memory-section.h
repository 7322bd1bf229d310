#pragma once

#include "ps-split-section.h"

G_BEGIN_DECLS

#define PS_TYPE_MEMORY_SECTION (ps_memory_section_get_type ())

G_DECLARE_FINAL_TYPE (PsMemorySection, ps_memory_section, PS, MEMORY_SECTION, PsSplitSection)

G_END_DECLS
