#pragma once

#include "ps-page.h"
#include "ps-split.h"

G_BEGIN_DECLS

#define PS_TYPE_SPLIT_SECTION (ps_split_section_get_type ())

/* A section that splits cost into parts. On Overview it is about all that the query keeps, and in
 * the details pane about the selected function. */
G_DECLARE_DERIVABLE_TYPE (PsSplitSection, ps_split_section, PS, SPLIT_SECTION, PsPage)

struct _PsSplitSectionClass
{
  PsPageClass parent_class;

  PsSplitFunc split; /* run in a worker */
};

/* For init(). @control goes beside the title. */
void ps_split_section_setup (PsSplitSection *self, const char *title, GtkWidget *control);

G_END_DECLS
