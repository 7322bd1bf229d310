#include "config.h"

#include "ps-waits-page.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-format.h"
#include "ps-record-hint.h"
#include "ps-source-link.h"
#include "ps-time-focus.h"
#include "ps-wait-card.h"
#include "ps-wait-list.h"

struct _PsWaitsPage
{
  PsPage parent_instance;

  PsTableView *table;
  GtkDropDown *view; /* in the order of PsWaitsView */
  GtkWidget *details;
  PsWaitCard *waiter, *waker, *meanwhile;
};

G_DEFINE_FINAL_TYPE (PsWaitsPage, ps_waits_page, PS_TYPE_PAGE)

#define LIST(self) ((PsWaitList *) ps_page_get_result (PS_PAGE (self)))

static const PsProfile *
get_profile (PsWaitsPage *self)
{
  return ps_session_get_profile (ps_page_get_session (PS_PAGE (self)));
}

static PsTimeFocus *
get_focus (PsWaitsPage *self)
{
  return ps_time_focus_get (ps_page_get_session (PS_PAGE (self)));
}

/* "worker, for 80.0 % of the time" */
static char *
describe_part (const char *text, guint64 part, guint64 whole)
{
  g_autofree char *percent = ps_format_share (whole > 0 ? (double) part / (double) whole : 0);

  /* Translators: a thread or its work, and a percentage of a waiting time */
  return part < whole ? g_strdup_printf (_ ("%s, %s of the time"), text, percent) : g_strdup (text);
}

static char *
describe_waiter (const PsProfile *profile, const PsWaitPlace *place)
{
  g_autofree char *lock = ps_wait_place_describe_lock (profile, place);
  const char *comm = profile->threads[place->thread].comm;

  /* Translators: a thread, and the name of a lock */
  return lock != NULL ? g_strdup_printf (_ ("%s, on the lock %s"), comm, lock) : g_strdup (comm);
}

/* The samples of a wake-up are where its line has cost, even when no CPU sample fell there. */
static char *
find_waking_event (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_waits; i++)
    if (profile->waits[i].waker_row != PS_NONE)
      return g_strdup (profile->events[profile->samples.event[profile->waits[i].waker_row]].name);
  return NULL;
}

static void
show_place (PsWaitsPage *self, const PsWaitPlace *place)
{
  const PsProfile *profile = get_profile (self);
  g_autofree char *waiter = NULL, *end = NULL, *waker = NULL, *meanwhile = NULL, *waking = NULL;

  gtk_widget_set_visible (self->details, place != NULL);
  if (place == NULL)
    return;

  waiter = describe_waiter (profile, place);
  end = ps_wait_place_describe_end (profile, place);
  if (place->reason != PS_WAIT_CPU)
    waker = describe_part (end, place->waker_total, place->total);
  if (place->meanwhile_path != PS_STACK_ROOT)
    meanwhile = describe_part (place->reason == PS_WAIT_LOCK ? _ ("The holder’s work")
                                                             : _ ("The waker’s work"),
                               place->meanwhile_total, place->total);
  if (place->waker_stack != PS_STACK_ROOT)
    waking = find_waking_event (profile);

  ps_wait_card_show (self->waiter, profile, waiter, place->stack, place->path, place->function,
                     PS_EVENT_WALL_CLOCK);
  ps_wait_card_show (self->waker, profile, waker, place->waker_stack, place->waker_path,
                     place->waker_function, waking);
  ps_wait_card_show (self->meanwhile, profile, meanwhile, PS_STACK_ROOT, place->meanwhile_path,
                     place->meanwhile_function, PS_EVENT_WALL_CLOCK);
}

static guint32
get_selected_wait (PsWaitsPage *self)
{
  const PsProfile *profile = get_profile (self);
  const PsSamples *rows = &profile->wall_clock;
  guint32 row = ps_time_focus_find_selected (get_focus (self), rows), task, wait;

  if (row == PS_NONE)
    return PS_NONE;

  task = ps_profile_find_task (profile, profile->threads[rows->thread[row]].tid, rows->time[row]);
  wait = task != PS_NONE ? ps_profile_find_wait (profile, task, rows->time[row]) : PS_NONE;
  return wait != PS_NONE &&
                 (profile->waits[wait].blocked_row == row || profile->waits[wait].ready_row == row)
             ? wait
             : PS_NONE;
}

/* With no such wait in the table the selection stays, or else is the first row. */
static void
follow_focus (PsWaitsPage *self)
{
  guint32 wait = LIST (self) != NULL ? get_selected_wait (self) : PS_NONE;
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
  guint32 wait = get_profile (self) != NULL ? get_selected_wait (self) : PS_NONE;

  if (wait != PS_NONE)
    gtk_drop_down_set_selected (self->view, get_profile (self)->waits[wait].reason == PS_WAIT_CPU
                                                ? PS_WAITS_FOR_CPU
                                                : PS_WAITS_BLOCKED);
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
  const PsProfile *profile = get_profile (self);

  show_place (self, place);
  if (place != NULL && place->longest_wait != PS_NONE)
    ps_time_focus_select (get_focus (self), &profile->wall_clock,
                          ps_wait_get_row (&profile->waits[place->longest_wait]));
}

static void
on_row_activated (PsWaitsPage *self, guint row)
{
  const PsWaitPlace *place = ps_wait_list_get_place (LIST (self), row);

  for (PsFrameIter it =
           ps_frame_iter (get_profile (self), place != NULL ? place->stack : PS_STACK_ROOT, TRUE);
       ps_frame_iter_next (&it);)
    if (it.frame->function == get_function (self, row))
      {
        ps_window_show_source (ps_window_for_widget (GTK_WIDGET (self)), *it.frame,
                               PS_EVENT_WALL_CLOCK);
        break;
      }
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
      ps_page_show_empty (page, "ps-waits-symbolic", _ ("No Waits"),
                          error != NULL ? error->message : NULL);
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
  g_ptr_array_add (arguments, g_strdup ("waits"));
}

static void
ps_waits_page_constructed (GObject *object)
{
  G_OBJECT_CLASS (ps_waits_page_parent_class)->constructed (object);

  g_signal_connect_object (get_focus (PS_WAITS_PAGE (object)), "selected",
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
  ps_table_view_set_function_menu (self->table, get_function, self, NULL);
  ps_table_view_set_sort (self->table, PS_WAITS_KEY_TOTAL, TRUE);
  ps_page_set_table (PS_PAGE (self), self->table);
}
