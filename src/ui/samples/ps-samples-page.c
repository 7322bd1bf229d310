#include "config.h"

#include "ps-samples-page.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-branch-sums.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-inspector.h"
#include "ps-sample-columns.h"
#include "ps-type-chooser.h"
#include "ps-type-file.h"

#define SPINNER_DELAY_MS 200
#define INSPECTOR_SHARE 0.36

struct _PsSamplesPage
{
  PsPage parent_instance;

  GtkDropDown *events;
  GtkWidget *search, *spinner, *time_button, *time_entry, *status;
  GtkLabel *count;
  PsTableView *table;
  PsInspector *inspector;

  PsWorker *lister, *reader, *type_loader;
  guint spinner_source;

  /* These are set together, when the page first shows a profile. */
  PsPayloadDecoder *decoder;
  PsPayloadCache *payloads;
  GArray *listed_events; /* for each item of `events`, an event or PS_NONE for all */
  guint32 query_event;   /* as last seen, to follow the header bar when it changes */

  PsSampleList *list;
  guint32 row;      /* the sample to select, or else the next in time */
  gboolean to_top;  /* the order has changed, so the next list starts at its first row */
  gboolean syncing; /* `events` is being filled */

  PsTypeLayout *type;
  char *type_option; /* FILE:TYPE */
};

G_DEFINE_FINAL_TYPE (PsSamplesPage, ps_samples_page, PS_TYPE_PAGE)

static PsSession *
get_session (PsSamplesPage *self)
{
  return ps_page_get_session (PS_PAGE (self));
}

/* The inspector */

typedef struct
{
  PsPayloadDecoder *decoder;
  guint32 row;
} Reading;

static void
reading_free (gpointer data)
{
  ps_clear_later (&((Reading *) data)->decoder, ps_payload_decoder_unref);
  g_free (data);
}

static gpointer
run_reading (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Reading *reading = input;

  return ps_sample_details_new (selection->profile, reading->decoder, reading->row,
                                selection->spec->inlines, cancellable);
}

static void
apply_reading (gpointer owner, gpointer details, const GError *error)
{
  ps_inspector_set_details (PS_SAMPLES_PAGE (owner)->inspector, details);
}

static void
on_row_selected (PsSamplesPage *self, guint position)
{
  static const PsJob job = { run_reading, apply_reading, reading_free,
                             (GDestroyNotify) ps_sample_details_free };
  Reading *reading = g_new (Reading, 1);

  self->row = ps_sample_list_get_row (self->list, position);
  *reading = (Reading){ ps_payload_decoder_ref (self->decoder), self->row };
  ps_worker_submit (self->reader, &job, ps_sample_list_get_selection (self->list), reading);
}

static void
on_row_activated (PsSamplesPage *self)
{
  gtk_widget_child_focus (GTK_WIDGET (self->inspector), GTK_DIR_TAB_FORWARD);
}

static void
select_position (PsSamplesPage *self, guint position)
{
  if (position == PS_NONE)
    {
      ps_worker_cancel (self->reader);
      ps_inspector_set_details (self->inspector, NULL);
      return;
    }

  ps_table_view_select (self->table, position);
  on_row_selected (self, position);
}

/* The list */

typedef struct
{
  PsSampleOrder order;
  char *search;
  guint32 event, row;

  PsSampleList *list;
  guint position; /* of `row` */
} Listing;

static void
listing_free (gpointer data)
{
  Listing *listing = data;

  ps_clear_later (&listing->order.decoder, ps_payload_decoder_unref);
  ps_clear_later (&listing->list, g_object_unref);
  g_free (listing->search);
  g_free (listing);
}

static gpointer
run_listing (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Listing *wanted = input;
  g_autoptr (PsSelection) own = NULL;
  PsSampleList *list;
  Listing *result;

  if (selection->samples != &selection->profile->samples || selection->event != wanted->event)
    {
      g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);
      g_autofree char *index = g_strdup_printf ("%u", wanted->event);

      ps_query_spec_set_event (spec, wanted->event == PS_NONE ? PS_EVENT_ALL : index);
      spec->by_weight = FALSE;
      if ((selection = own = ps_selection_new_after (selection, spec, cancellable, error)) == NULL)
        return NULL;
    }

  if ((list = ps_sample_list_new (selection, &wanted->order, cancellable, error)) == NULL)
    return NULL;

  result = g_new0 (Listing, 1);
  result->list = list;
  result->row = wanted->row;
  result->position = ps_sample_list_find_row (list, wanted->row);
  return result;
}

static gboolean
show_spinner (gpointer data)
{
  PsSamplesPage *self = data;

  self->spinner_source = 0;
  gtk_widget_set_visible (self->spinner, TRUE);
  return G_SOURCE_REMOVE;
}

static void
hide_spinner (PsSamplesPage *self)
{
  g_clear_handle_id (&self->spinner_source, g_source_remove);
  gtk_widget_set_visible (self->spinner, FALSE);
}

static void
show_count (PsSamplesPage *self, guint n, const GError *error)
{
  gboolean searching = *gtk_editable_get_text (GTK_EDITABLE (self->search)) != '\0';
  g_autofree char *number = ps_format_count (n);
  g_autofree char *text = g_strdup_printf (ngettext ("%s sample", "%s samples", n), number);
  g_autofree char *advice =
      g_markup_escape_text (error != NULL ? error->message
                            : searching ? _ ("No payload among the selected samples has this text.")
                                        : _ ("Remove a filter, or undo the last change."),
                            -1);

  gtk_label_set_text (self->count, text);
  gtk_widget_set_visible (GTK_WIDGET (self->table), n > 0);
  g_object_set (self->status, "visible", n == 0, "description", advice, "title",
                error != NULL ? _ ("Could Not List the Samples") : _ ("No Matching Samples"), NULL);
}

static void
apply_listing (gpointer owner, gpointer result, const GError *error)
{
  PsSamplesPage *self = owner;
  Listing *listing = result;
  guint n = listing != NULL ? g_list_model_get_n_items (G_LIST_MODEL (listing->list)) : 0;

  ps_clear_later (&self->list, g_object_unref);
  self->list = listing != NULL ? g_steal_pointer (&listing->list) : NULL;
  ps_table_view_set_model (self->table, G_LIST_MODEL (self->list));
  show_count (self, n, error);

  select_position (self, n == 0         ? PS_NONE
                         : self->to_top ? 0
                         : listing->row == self->row
                             ? listing->position
                             : ps_sample_list_find_row (self->list, self->row));

  if (!ps_worker_is_busy (self->lister))
    {
      self->to_top = FALSE;
      hide_spinner (self);
    }
  g_clear_pointer (&listing, listing_free);
}

static guint32
get_listed_event (PsSamplesPage *self)
{
  guint item = gtk_drop_down_get_selected (self->events);

  return item < self->listed_events->len ? g_array_index (self->listed_events, guint32, item)
                                         : PS_NONE;
}

static void
relist (PsSamplesPage *self)
{
  static const PsJob job = { run_listing, apply_listing, listing_free, listing_free };
  Listing *listing;
  guint column;

  if (self->decoder == NULL)
    return;

  listing = g_new0 (Listing, 1);
  column = ps_table_view_get_sort (self->table, &listing->order.descending);
  listing->order.key = column != PS_NONE ? column : PS_SAMPLE_KEY_TIME;
  listing->order.search = listing->search =
      g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->search)));
  listing->order.decoder = ps_payload_decoder_ref (self->decoder);
  listing->event = get_listed_event (self);
  listing->row = self->row;

  /* Reading payloads can take seconds, so it does not get to finish when it is out of date. */
  if (*listing->search != '\0' || column == PS_SAMPLE_KEY_PAYLOAD)
    ps_worker_cancel (self->lister);
  ps_worker_submit (self->lister, &job, ps_session_get_selection (get_session (self)), listing);
  if (self->spinner_source == 0)
    self->spinner_source = g_timeout_add (SPINNER_DELAY_MS, show_spinner, self);
}

static void
on_sort_changed (PsSamplesPage *self)
{
  self->to_top = TRUE;
  relist (self);
}

static void
on_event_chosen (PsSamplesPage *self)
{
  if (!self->syncing)
    relist (self);
}

static void
on_stop_search (PsSamplesPage *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  gtk_widget_grab_focus (GTK_WIDGET (self->table));
}

static void
fill_cell (gpointer item, guint position, guint column, PsCell *cell, gpointer data)
{
  PsSamplesPage *self = data;

  if (self->list != NULL && position < g_list_model_get_n_items (G_LIST_MODEL (self->list)))
    ps_sample_columns_fill (self->list, self->payloads, position, column, cell);
}

static guint32
get_function (gpointer item, guint position, gpointer data)
{
  return ps_sample_columns_get_function (PS_SAMPLES_PAGE (data)->list, position);
}

/* Times */

gboolean
ps_samples_page_go_to_time (PsSamplesPage *self, const char *text)
{
  const PsProfile *profile = ps_session_get_profile (get_session (self));
  g_autofree char *number = g_strstrip (g_strdelimit (g_strdup (text), ",", '.'));
  const char *digits = number + (*number == '+');
  char *end = (char *) digits;
  guint64 seconds = g_ascii_isdigit (*digits) ? g_ascii_strtoull (digits, &end, 10) : 0;
  double fraction = *end == '.' ? g_ascii_strtod (end, &end) : 0;
  guint64 time = seconds * 1000000000 + (guint64) llround (MIN (fraction, 1) * 1e9);

  if (profile == NULL || end == digits || *end != '\0' || seconds > G_MAXUINT32)
    return FALSE;

  if (digits != number)
    time += profile->totals.first_time;

  self->row = ps_samples_find_time (&profile->samples, time);
  self->to_top = FALSE;
  if (self->list != NULL)
    select_position (self, ps_sample_list_find_row (self->list, self->row));
  return TRUE;
}

static void
on_time_entered (PsSamplesPage *self)
{
  if (!ps_samples_page_go_to_time (self, gtk_editable_get_text (GTK_EDITABLE (self->time_entry))))
    {
      gtk_widget_add_css_class (self->time_entry, "error");
      gtk_widget_error_bell (self->time_entry);
      return;
    }

  gtk_widget_remove_css_class (self->time_entry, "error");
  gtk_menu_button_popdown (GTK_MENU_BUTTON (self->time_button));
  gtk_widget_grab_focus (GTK_WIDGET (self->table));
}

void
ps_samples_page_ask_time (PsSamplesPage *self)
{
  if (gtk_widget_get_mapped (self->time_button))
    gtk_menu_button_popup (GTK_MENU_BUTTON (self->time_button));
}

void
ps_samples_page_start_search (PsSamplesPage *self)
{
  if (gtk_widget_get_visible (self->search))
    gtk_widget_grab_focus (self->search);
  else
    ps_toast (GTK_WIDGET (self), _ ("This recording has no payloads"));
}

/* The payload type */

static void
drop_decoder (PsSamplesPage *self)
{
  ps_worker_cancel (self->lister);
  ps_worker_cancel (self->reader);
  g_clear_pointer (&self->payloads, ps_payload_cache_free);
  ps_clear_later (&self->decoder, ps_payload_decoder_unref);
}

static void
make_decoder (PsSamplesPage *self)
{
  drop_decoder (self);
  self->decoder = ps_payload_decoder_new (ps_session_get_profile (get_session (self)), self->type);
  self->payloads = ps_payload_cache_new (self->decoder, (PsPayloadsReadyFunc) ps_table_view_refresh,
                                         self->table);
}

static void
set_type (GtkWidget *widget, PsTypeLayout *type, const char *option)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (widget);
  const PsProfile *profile = ps_session_get_profile (get_session (self));
  g_autoptr (GError) error = NULL;

  if (type != NULL && profile != NULL && !ps_profile_accepts_type (profile, type, &error))
    {
      ps_toast (widget, error->message);
      return;
    }

  g_clear_pointer (&self->type, ps_type_layout_unref);
  g_free (self->type_option);
  self->type = type != NULL ? ps_type_layout_ref (type) : NULL;
  self->type_option = g_strdup (option);
  ps_inspector_set_typed (self->inspector, type != NULL);

  if (self->decoder != NULL)
    {
      make_decoder (self);
      relist (self);
    }
}

typedef struct
{
  PsTypeLayout *layout;
  char *option;
} LoadedType;

static void
loaded_type_free (gpointer data)
{
  LoadedType *loaded = data;

  g_clear_pointer (&loaded->layout, ps_type_layout_unref);
  g_free (loaded->option);
  g_free (loaded);
}

static gpointer
run_type (PsSelection *selection, gpointer option, GCancellable *cancellable, GError **error)
{
  LoadedType loaded = { ps_type_layout_new_for_option (option, error), g_strdup (option) };

  return g_memdup2 (&loaded, sizeof loaded);
}

static void
apply_type (gpointer owner, gpointer result, const GError *error)
{
  LoadedType *loaded = result;

  if (error != NULL)
    ps_toast (owner, error->message);
  else
    set_type (owner, loaded->layout, loaded->option);
  loaded_type_free (loaded);
}

void
ps_samples_page_load_type (PsSamplesPage *self, const char *file_and_type)
{
  static const PsJob job = { run_type, apply_type, g_free, loaded_type_free };

  ps_worker_cancel (self->type_loader);
  if (*file_and_type == '\0')
    set_type (GTK_WIDGET (self), NULL, NULL);
  else
    ps_worker_submit (self->type_loader, &job, NULL, g_strdup (file_and_type));
}

void
ps_samples_page_choose_type (PsSamplesPage *self)
{
  g_autofree char *path =
      self->type_option != NULL ? ps_type_option_split (self->type_option, NULL) : NULL;

  ps_type_chooser_present (GTK_WIDGET (self), path, set_type);
}

/* The page */

/* Done once, when the width is first known. From then on both sides grow in proportion. */
static void
on_width_known (GtkPaned *paned, GParamSpec *pspec, PsSamplesPage *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (paned));

  if (width == 0)
    return;

  g_signal_handlers_disconnect_by_func (paned, on_width_known, self);
  gtk_paned_set_position (paned, (int) (width * (1 - INSPECTOR_SHARE)));
}

static void
set_up_event_label (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 18, NULL);
  GtkExpression *object = gtk_property_expression_new (GTK_TYPE_LIST_ITEM, NULL, "item");

  gtk_expression_bind (gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, object, "string"),
                       label, "label", item);
  gtk_list_item_set_child (item, label);
}

static void
show_profile (PsSamplesPage *self, const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GtkStringList) names =
      gtk_string_list_new ((const char *[]){ _ ("All Events"), NULL });
  guint32 all = PS_NONE;

  g_array_append_val (self->listed_events, all);
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0)
      {
        gtk_string_list_append (names, profile->events[i].name);
        g_array_append_val (self->listed_events, i);
      }

  gtk_drop_down_set_model (self->events, G_LIST_MODEL (names));
  gtk_widget_set_visible (GTK_WIDGET (self->events), self->listed_events->len > 2);
  gtk_widget_set_visible (self->search, ps_profile_has_payloads (profile));
  if (!ps_profile_has_payloads (profile))
    gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  if (self->listed_events->len == 2)
    gtk_drop_down_set_selected (self->events, 1);
  self->query_event = selection->event;

  ps_sample_columns_set_up (self->table, profile);
  ps_table_view_set_sort (self->table, PS_SAMPLE_KEY_TIME, FALSE);
  ps_inspector_prefer (self->inspector, ps_profile_has_payloads (profile)         ? PS_PART_PAYLOAD
                                        : ps_profile_has_branch_history (profile) ? PS_PART_BRANCHES
                                        : profile->samples.data_src != NULL       ? PS_PART_RECORD
                                                                                  : PS_PART_STACK);
  make_decoder (self);
}

static void
ps_samples_page_update (PsPage *page, PsChange changes)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (page);
  const PsSelection *selection = ps_session_get_selection (get_session (self));

  if ((changes & PS_CHANGE_SELECTION) == 0)
    return;
  if (selection->profile->samples.n == 0)
    {
      ps_page_check_samples (page, selection);
      return;
    }

  self->syncing = TRUE;
  if (self->decoder == NULL)
    show_profile (self, selection);
  for (guint i = 0; self->query_event != selection->event && i < self->listed_events->len; i++)
    if (g_array_index (self->listed_events, guint32, i) == selection->event)
      gtk_drop_down_set_selected (self->events, i);
  self->query_event = selection->event;
  self->syncing = FALSE;

  ps_page_show_content (page);
  relist (self);
}

static void
ps_samples_page_reset (PsPage *page)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (page);

  ps_table_view_set_model (self->table, NULL);
  ps_inspector_set_details (self->inspector, NULL);
  ps_clear_later (&self->list, g_object_unref);
  drop_decoder (self);
  hide_spinner (self);
  g_array_set_size (self->listed_events, 0);
  self->row = 0;
}

static void
ps_samples_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (page);

  g_ptr_array_add (arguments, g_strdup ("script"));
  if (self->type_option != NULL)
    g_ptr_array_add (arguments, g_strconcat ("--payload-type=", self->type_option, NULL));
}

static void
ps_samples_page_dispose (GObject *object)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (object);

  ps_clear_later (&self->list, g_object_unref);
  drop_decoder (self);
  ps_worker_cancel (self->type_loader);
  g_clear_handle_id (&self->spinner_source, g_source_remove);

  G_OBJECT_CLASS (ps_samples_page_parent_class)->dispose (object);
}

static void
ps_samples_page_finalize (GObject *object)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (object);

  ps_worker_free (self->lister);
  ps_worker_free (self->reader);
  ps_worker_free (self->type_loader);
  g_array_unref (self->listed_events);
  g_clear_pointer (&self->type, ps_type_layout_unref);
  g_free (self->type_option);

  G_OBJECT_CLASS (ps_samples_page_parent_class)->finalize (object);
}

static void
ps_samples_page_class_init (PsSamplesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_samples_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_samples_page_finalize;
  PS_PAGE_CLASS (klass)->reset = ps_samples_page_reset;
  PS_PAGE_CLASS (klass)->update = ps_samples_page_update;
  PS_PAGE_CLASS (klass)->add_command = ps_samples_page_add_command;

  g_type_ensure (PS_TYPE_INSPECTOR);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-samples-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, events);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, search);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, count);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, spinner);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, time_button);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, time_entry);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, status);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, inspector);
  gtk_widget_class_bind_template_callback (widget_class, on_event_chosen);
  gtk_widget_class_bind_template_callback (widget_class, relist);
  gtk_widget_class_bind_template_callback (widget_class, on_width_known);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_time_entered);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_sort_changed);
}

static void
ps_samples_page_init (PsSamplesPage *self)
{
  g_autoptr (GtkListItemFactory) short_labels = gtk_signal_list_item_factory_new ();

  self->lister = ps_worker_new (self);
  self->reader = ps_worker_new (self);
  self->type_loader = ps_worker_new (self);
  self->listed_events = g_array_new (FALSE, FALSE, sizeof (guint32));
  gtk_widget_init_template (GTK_WIDGET (self));

  /* A raw event's name can be wider than the page. The open list has it whole. */
  g_signal_connect (short_labels, "setup", G_CALLBACK (set_up_event_label), NULL);
  gtk_drop_down_set_list_factory (self->events, gtk_drop_down_get_factory (self->events));
  gtk_drop_down_set_factory (self->events, short_labels);

  ps_table_view_setup (self->table, _ ("Samples"), fill_cell, self);
  ps_table_view_set_function_func (self->table, get_function, NULL);
  ps_page_set_table (PS_PAGE (self), self->table);
}
