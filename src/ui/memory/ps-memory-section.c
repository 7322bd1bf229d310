/* Memory accesses by the level of the hierarchy that served them. */

#include "config.h"

#include "ps-memory-section.h"

#include <glib/gi18n.h>

struct _PsMemorySection
{
  PsSplitSection parent_instance;
};

G_DEFINE_FINAL_TYPE (PsMemorySection, ps_memory_section, PS_TYPE_SPLIT_SECTION)

static void
ps_memory_section_class_init (PsMemorySectionClass *klass)
{
  PS_PAGE_CLASS (klass)->applies = ps_profile_has_memory_samples;
  PS_SPLIT_SECTION_CLASS (klass)->split = ps_split_new_by_memory;
}

static void
ps_memory_section_init (PsMemorySection *self)
{
  ps_split_section_setup (PS_SPLIT_SECTION (self), _ ("Memory Accesses"),
                          g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("Cost by latency"),
                                        "action-name", "win.by-weight", "tooltip-text",
                                        _ ("Weigh Samples by Their Latency on Every Page"), NULL));
}
