#include "config.h"

#include "ps-waits-page.h"

#include <glib/gi18n.h>

#include "ps-columns-layout.h"
#include "ps-feature.h"
#include "ps-needs.h"
#include "ps-record-hint.h"
#include "ps-time-focus.h"
#include "ps-wait-card.h"
#include "ps-wait-list.h"

#define CARD_WIDTH 240

struct _PsWaitsPage
{
  PsPage parent_instance;

  PsTableView *table;
  GtkDropDown *view; /* in the order of PsWaitsView */
  GtkWidget *details, *cards;
  PsWaitCard *waiter, *waker, *meanwhile;
};

G_DEFINE_FINAL_TYPE (PsWaitsPage, ps_waits_page, PS_TYPE_PAGE)

#define LIST(self) ((PsWaitList *) ps_page_get_result (PS_PAGE (self)))

static const PsProfile *
get_profile (PsWaitsPage *self)
{
  return ps_session_get_profile (ps_page_get_session (PS_PAGE (self)));
}

static void
show_place (PsWaitsPage *self, const PsWaitPlace *place)
{
  PsWaitCard *cards[PS_N_WAIT_SIDES] = { self->waiter, self->waker, self->meanwhile };

  gtk_widget_set_visible (self->details, place != NULL);
  for (PsWaitSideKind kind = 0; place != NULL && kind < PS_N_WAIT_SIDES; kind++)
    ps_wait_card_show (cards[kind], get_profile (self), place, kind);
}

/* With no such wait in the table the selection stays, or else is the first row. */
static void
follow_focus (PsWaitsPage *self)
{
  guint32 wait =
      LIST (self) != NULL ? ps_session_get_wait (ps_page_get_session (PS_PAGE (self))) : PS_NONE;
  guint row = wait != PS_NONE ? ps_wait_list_find (LIST (self), wait) : PS_NONE;

  if (LIST (self) == NULL)
    return;

  row = row != PS_NONE ? row : ps_table_view_get_selected (self->table);
  row =
      row != GTK_INVALID_LIST_POSITION || ps_wait_list_get_place (LIST (self), 0) == NULL ? row : 0;
  if (row != ps_table_view_get_selected (self->table))
    ps_table_view_select (self->table, row);
  show_place (self, ps_wait_list_get_place (LIST (self), row));
}

static void
on_wait_selected (PsWaitsPage *self)
{
  guint32 wait = ps_session_get_wait (ps_page_get_session (PS_PAGE (self)));

  if (wait != PS_NONE)
    gtk_drop_down_set_selected (self->view, ps_waits_view_for_wait (get_profile (self), wait));
  follow_focus (self);
}

static guint32
get_function (gpointer self, guint row)
{
  const PsWaitPlace *place = ps_wait_list_get_place (LIST (self), row);

  return place != NULL ? place->function : PS_NONE;
}

/* The timeline goes to the longest of those waits. */
static void
on_row_selected (PsWaitsPage *self, guint row)
{
  const PsWaitPlace *place = ps_wait_list_get_place (LIST (self), row);

  show_place (self, place);
  if (place != NULL)
    ps_session_select_wait (ps_page_get_session (PS_PAGE (self)), place->longest_wait);
}

static void
on_row_activated (PsWaitsPage *self, guint row)
{
  on_row_selected (self, row);
  if (ps_wait_list_get_place (LIST (self), row) != NULL)
    ps_wait_card_open (self->waiter, 0);
}

static void
on_order_changed (PsWaitsPage *self)
{
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static gpointer
run (PsSelection *selection, gpointer order, GCancellable *cancellable, GError **error)
{
  return ps_wait_list_new (selection, order, cancellable, error);
}

static void
apply (gpointer page, gpointer list, const GError *error)
{
  if (list == NULL)
    {
      const PsProfile *profile = get_profile (page);
      g_autofree char *command = ps_need_spell_command (profile, PS_NEED_WAKEUPS);

      ps_page_show_empty (
          page, "ps-waits-symbolic", _ ("No Waits"),
          profile->n_waits > 0
              ? error->message
              : _ ("This recording does not show when threads waited. To see that, record again:"));
      if (profile->n_waits == 0)
        ps_page_offer_command (page, command);
      return;
    }

  ps_page_show_content (page);
  ps_page_apply_result (page, list, NULL);
  follow_focus (page);
}

static void
ps_waits_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, g_free, g_object_unref };
  PsWaitsPage *self = PS_WAITS_PAGE (page);
  PsWaitsOrder order = { gtk_drop_down_get_selected (self->view) };
  guint column = ps_table_view_get_sort (self->table, &order.descending);

  order.key = column != PS_NONE ? column : PS_WAITS_KEY_TOTAL;
  order.descending |= column == PS_NONE;
  if (changes & PS_CHANGE_SELECTION)
    ps_page_compute (page, &job, g_memdup2 (&order, sizeof order));
}

static void
ps_waits_page_reset (PsPage *page)
{
  ps_table_view_set_table (PS_WAITS_PAGE (page)->table, NULL);
  gtk_widget_set_visible (PS_WAITS_PAGE (page)->details, FALSE);
}

static void
ps_waits_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsWaitsView view = gtk_drop_down_get_selected (PS_WAITS_PAGE (page)->view);

  g_ptr_array_add (arguments, g_strdup ("waits"));
  if (view != PS_WAITS_BLOCKED)
    g_ptr_array_add (arguments, g_strdup (view == PS_WAITS_FOR_CPU ? "--preempted" : "--busy"));
}

static void
ps_waits_page_constructed (GObject *object)
{
  G_OBJECT_CLASS (ps_waits_page_parent_class)->constructed (object);

  g_signal_connect_object (ps_time_focus_get (ps_page_get_session (PS_PAGE (object))), "selected",
                           G_CALLBACK (on_wait_selected), object, G_CONNECT_SWAPPED);
  on_wait_selected (PS_WAITS_PAGE (object));
}

static void
ps_waits_page_class_init (PsWaitsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_waits_page_constructed;
  page_class->needs = PS_HAS_WAITS;
  page_class->reset = ps_waits_page_reset;
  page_class->update = ps_waits_page_update;
  page_class->add_command = ps_waits_page_add_command;

  g_type_ensure (PS_TYPE_RECORD_HINT);
  g_type_ensure (PS_TYPE_WAIT_CARD);
  g_type_ensure (PS_TYPE_WAIT_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/waiting/ps-waits-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, view);
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, details);
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, cards);
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, waiter);
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, waker);
  gtk_widget_class_bind_template_child (widget_class, PsWaitsPage, meanwhile);
  gtk_widget_class_bind_template_callback (widget_class, on_order_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
ps_waits_page_init (PsWaitsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (self->cards, ps_columns_layout_new (CARD_WIDTH, 12));
  ps_table_view_set_function_menu (self->table, get_function, self, NULL);
  ps_table_view_set_sort (self->table, PS_WAITS_KEY_TOTAL, TRUE);
  ps_page_set_table (PS_PAGE (self), self->table);
}
