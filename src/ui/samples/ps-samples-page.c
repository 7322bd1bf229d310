#include "config.h"

#include "ps-samples-page.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-inspector.h"
#include "ps-sample-browser.h"
#include "ps-splits.h"
#include "ps-type-chooser.h"
#include "ps-type-file.h"

/* Its result is a PsSampleBrowser. */
struct _PsSamplesPage
{
  PsPage parent_instance;

  GtkWidget *search, *time_button, *time_entry;
  PsTableView *table;
  PsInspector *inspector;

  PsWorker *type_loader;
  PsTypeLayout *type;
  char *type_option; /* FILE:TYPE */
  gboolean follows;  /* another view has selected a sample since the last update */
};

G_DEFINE_FINAL_TYPE (PsSamplesPage, ps_samples_page, PS_TYPE_PAGE)

static PsSession *
get_session (PsSamplesPage *self)
{
  return ps_page_get_session (PS_PAGE (self));
}

static PsSampleBrowser *
get_browser (PsSamplesPage *self)
{
  return ps_page_get_result (PS_PAGE (self));
}

static char *
escape (PsSamplesPage *self, const char *text)
{
  return g_markup_escape_text (text, -1);
}

static void
on_row_selected (PsSamplesPage *self, guint position)
{
  ps_sample_browser_select (get_browser (self), position);
  ps_sample_browser_share (get_browser (self), ps_time_focus_get (get_session (self)));
}

static void
on_focus_selected (PsSamplesPage *self)
{
  self->follows = TRUE;
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_FUNCTION);
}

static void
on_row_activated (PsSamplesPage *self)
{
  gtk_widget_child_focus (GTK_WIDGET (self->inspector), GTK_DIR_TAB_FORWARD);
}

static void
on_sort_changed (PsSamplesPage *self)
{
  gboolean descending;
  guint column = ps_table_view_get_sort (self->table, &descending);

  if (get_browser (self) != NULL)
    ps_sample_browser_sort (get_browser (self), column != PS_NONE ? column : PS_SAMPLE_KEY_TIME,
                            descending);
}

static void
on_search_changed (PsSamplesPage *self)
{
  if (get_browser (self) != NULL)
    g_object_set (get_browser (self), "search", gtk_editable_get_text (GTK_EDITABLE (self->search)),
                  NULL);
}

static void
on_stop_search (PsSamplesPage *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  gtk_widget_grab_focus (GTK_WIDGET (self->table));
}

static guint32
get_function (gpointer self, guint position)
{
  return ps_sample_browser_get_function (get_browser (self), position);
}

/* Times */

gboolean
ps_samples_page_go_to_time (PsSamplesPage *self, const char *text)
{
  if (get_browser (self) == NULL || !ps_sample_browser_go_to_time (get_browser (self), text))
    return FALSE;

  ps_sample_browser_share (get_browser (self), ps_time_focus_get (get_session (self)));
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
    ps_toast (GTK_WIDGET (self), _ ("These samples have no payloads"));
}

/* The payload type */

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

  if (get_browser (self) != NULL)
    ps_sample_browser_set_type (get_browser (self), type);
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
  const char *type = NULL;
  g_autofree char *path =
      self->type_option != NULL ? ps_type_option_split (self->type_option, &type) : NULL;

  ps_type_chooser_present (GTK_WIDGET (self), path, type, set_type);
}

/* The page */

static void
start_browsing (PsSamplesPage *self, PsSelection *selection)
{
  PsSampleBrowser *browser = ps_sample_browser_new (selection, self->type);
  PsContents has = selection->profile->has;

  ps_table_view_set_sort (self->table, PS_SAMPLE_KEY_TIME, FALSE);
  ps_page_apply_result (self, browser, NULL);
  on_search_changed (self);
  g_signal_connect_object (browser, "moved", G_CALLBACK (ps_table_view_select), self->table,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (browser, "payloads-read", G_CALLBACK (ps_table_view_refresh),
                           self->table, G_CONNECT_SWAPPED);

  ps_inspector_prefer (self->inspector, has & PS_HAS_PAYLOADS   ? PS_PART_PAYLOAD
                                        : has & PS_HAS_BRANCHES ? PS_PART_BRANCHES
                                        : ps_profile_has_memory_samples (selection->profile)
                                            ? PS_PART_RECORD
                                            : PS_PART_STACK);
}

static void
ps_samples_page_update (PsPage *page, PsChange changes)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (page);
  PsSelection *selection = ps_session_get_selection (get_session (self));

  if ((selection->profile->has & PS_HAS_SAMPLES) == 0)
    {
      ps_page_check_samples (page, selection);
      return;
    }

  ps_page_show_content (page);
  if (get_browser (self) == NULL)
    start_browsing (self, selection);
  else if (changes & PS_CHANGE_SELECTION)
    ps_sample_browser_set_selection (get_browser (self), selection);

  if (self->follows)
    ps_sample_browser_follow (get_browser (self), ps_time_focus_get (get_session (self)));
  self->follows = FALSE;
}

static void
ps_samples_page_reset (PsPage *page)
{
  ps_inspector_set_sample (PS_SAMPLES_PAGE (page)->inspector, NULL);
}

static void
ps_samples_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (page);

  g_ptr_array_add (arguments, g_strdup ("script"));
  if (self->type_option != NULL)
    g_ptr_array_add (arguments, g_strconcat ("--payload-type=", self->type_option, NULL));
}

/* The rows of these formats are sums of samples. */
static gboolean
ps_samples_page_applies (const PsProfile *profile)
{
  return !(profile->has & PS_HAS_SUMS) && profile->info->format != PS_FILE_PPROF;
}

static void
ps_samples_page_constructed (GObject *object)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (object);

  G_OBJECT_CLASS (ps_samples_page_parent_class)->constructed (object);
  self->follows = TRUE;
  g_signal_connect_object (ps_time_focus_get (get_session (self)), "selected",
                           G_CALLBACK (on_focus_selected), self, G_CONNECT_SWAPPED);
}

static void
ps_samples_page_dispose (GObject *object)
{
  ps_worker_cancel (PS_SAMPLES_PAGE (object)->type_loader);

  G_OBJECT_CLASS (ps_samples_page_parent_class)->dispose (object);
}

static void
ps_samples_page_finalize (GObject *object)
{
  PsSamplesPage *self = PS_SAMPLES_PAGE (object);

  ps_worker_free (self->type_loader);
  g_clear_pointer (&self->type, ps_type_layout_unref);
  g_free (self->type_option);

  G_OBJECT_CLASS (ps_samples_page_parent_class)->finalize (object);
}

static void
ps_samples_page_class_init (PsSamplesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_samples_page_constructed;
  G_OBJECT_CLASS (klass)->dispose = ps_samples_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_samples_page_finalize;
  PS_PAGE_CLASS (klass)->needs = PS_HAS_SAMPLES;
  PS_PAGE_CLASS (klass)->applies = ps_samples_page_applies;
  PS_PAGE_CLASS (klass)->reset = ps_samples_page_reset;
  PS_PAGE_CLASS (klass)->update = ps_samples_page_update;
  PS_PAGE_CLASS (klass)->add_command = ps_samples_page_add_command;

  g_type_ensure (PS_TYPE_INSPECTOR);
  g_type_ensure (PS_TYPE_SAMPLE_BROWSER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-samples-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, search);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, time_button);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, time_entry);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsSamplesPage, inspector);
  gtk_widget_class_bind_template_callback (widget_class, escape);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_time_entered);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_sort_changed);
}

static void
ps_samples_page_init (PsSamplesPage *self)
{
  self->type_loader = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));

  ps_table_view_set_function_menu (self->table, get_function, self, NULL);
  ps_page_set_table (PS_PAGE (self), self->table);
}
