#include "config.h"

#include "ps-finding-card.h"

#include "ps-code-label.h"
#include "ps-feature.h"
#include "ps-properties.h"
#include "ps-source-link.h"
#include "ps-wait-list.h"

struct _PsFindingCard
{
  GtkListBoxRow parent_instance;

  PsFindingRow *item;
  GtkWidget *source;
};

G_DEFINE_FINAL_TYPE (PsFindingCard, ps_finding_card, GTK_TYPE_LIST_BOX_ROW)

static PsFindingRow *
get_item (PsFindingCard *self)
{
  return self->item;
}

GtkWidget *
ps_finding_card_new (PsFindingRow *item)
{
  PsFindingCard *self = g_object_new (PS_TYPE_FINDING_CARD, NULL);
  const PsFinding *finding = ps_finding_row_get_finding (item);

  self->item = g_object_ref (item);
  ps_notify_changes (self);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  finding->title, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  finding->detail, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->source), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  gtk_widget_get_tooltip_text (self->source), -1);
  return GTK_WIDGET (self);
}

void
ps_finding_card_follow (PsFindingCard *self)
{
  g_autoptr (PsFindingRow) item = g_object_ref (self->item);
  const PsFinding *finding = ps_finding_row_get_finding (item);
  PsWindow *window = ps_window_for_widget (GTK_WIDGET (self));
  PsSession *session = ps_window_get_session (window);
  PsPage *page = ps_window_get_page (window, finding->page);

  ps_query_set_spec (ps_session_get_query (session), finding->spec, NULL);
  if (finding->function != PS_NONE)
    ps_session_select_function (session, finding->function);
  ps_session_select_wait (session, finding->wait);
  if (finding->option != NULL && PS_PAGE_GET_CLASS (page)->take_option != NULL)
    PS_PAGE_GET_CLASS (page)->take_option (page, finding->option);
  ps_window_show_page (window, finding->page);
  ps_window_focus_page (window);
}

static void
on_source (PsFindingCard *self)
{
  g_autoptr (PsFindingRow) item = g_object_ref (self->item);
  const PsFinding *finding = ps_finding_row_get_finding (item);
  PsWindow *window = ps_window_for_widget (GTK_WIDGET (self));

  ps_query_set_spec (ps_session_get_query (ps_window_get_session (window)), finding->spec, NULL);
  ps_window_show_source (window, (PsFrame){ finding->function, PS_NONE }, finding->spec->event);
}

static void
ps_finding_card_finalize (GObject *object)
{
  g_clear_object (&PS_FINDING_CARD (object)->item);

  G_OBJECT_CLASS (ps_finding_card_parent_class)->finalize (object);
}

static void
ps_finding_card_class_init (PsFindingCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_finding_card_finalize;

  PS_INSTALL_PROPERTIES (klass, { "item", PS_TYPE_FINDING_ROW, get_item });
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/overview/ps-finding-card.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFindingCard, source);
  gtk_widget_class_bind_template_callback (widget_class, on_source);
}

static void
ps_finding_card_init (PsFindingCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_widget_keep_units (GTK_WIDGET (self));
}
