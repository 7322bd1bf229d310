#include "config.h"

#include "ps-top-row.h"

#include "ps-feature.h"
#include "ps-properties.h"

struct _PsTopRow
{
  GtkListBoxRow parent_instance;

  PsSummaryRow *item;
};

G_DEFINE_FINAL_TYPE (PsTopRow, ps_top_row, GTK_TYPE_LIST_BOX_ROW)

PsSummaryRow *
ps_top_row_get_item (PsTopRow *self)
{
  return self->item;
}

void
ps_top_row_set_item (PsTopRow *self, PsSummaryRow *item)
{
  g_set_object (&self->item, item);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  ps_summary_row_get_label (item), -1);
  ps_notify_changes (self);
}

static void
ps_top_row_finalize (GObject *object)
{
  g_clear_object (&PS_TOP_ROW (object)->item);

  G_OBJECT_CLASS (ps_top_row_parent_class)->finalize (object);
}

static void
ps_top_row_class_init (PsTopRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_top_row_finalize;

  PS_INSTALL_PROPERTIES (klass,
                         { "item", PS_TYPE_SUMMARY_ROW, ps_top_row_get_item, ps_top_row_set_item });
  gtk_widget_class_set_template_from_resource (GTK_WIDGET_CLASS (klass),
                                               PS_RESOURCE_PATH "/overview/ps-top-row.ui");
}

static void
ps_top_row_init (PsTopRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
