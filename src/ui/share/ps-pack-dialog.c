#include "config.h"

#include "ps-pack-dialog.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-file-job.h"
#include "ps-hot-code.h"
#include "ps-pack-view.h"
#include "ps-pack.h"
#include "ps-worker.h"

#define DIALOG_WIDTH 440

#define PS_TYPE_PACK_DIALOG (ps_pack_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PsPackDialog, ps_pack_dialog, PS, PACK_DIALOG, AdwBin)

/* All that goes in, as it was when the dialog opened: the window may load another file meanwhile.
 */
typedef struct
{
  PsProfile *profile;
  PsEnclosures *enclosures;
  PsPackExtras extras;
} Request;

typedef struct
{
  PsSymbolOptions symbols;
  guint32 chosen;
} CodeSearch;

struct _PsPackDialog
{
  AdwBin parent_instance;

  GtkWidget *accept, *payloads, *variables;
  GtkCheckButton *comparison, *code, *registers, *arguments;
  GtkLabel *runs, *contents;
  PsWindow *window; /* weak */
  Request *request;
  PsSelection *selection;
  PsWorker *worker;
};

G_DEFINE_FINAL_TYPE (PsPackDialog, ps_pack_dialog, ADW_TYPE_BIN)

static gboolean
write_pack (FILE *out, gpointer data, const PsProgress *progress, GError **error)
{
  const Request *request = data;

  return ps_pack_write (out, request->profile, request->enclosures, request->extras, progress,
                        error);
}

static void
request_clear (gpointer data)
{
  Request *request = data;

  ps_clear_later (&request->profile, ps_profile_unref);
  ps_clear_later (&request->enclosures, ps_enclosures_free);
}

static void
request_unref (gpointer request)
{
  g_rc_box_release_full (request, request_clear);
}

static void
save_pack (GtkWidget *window, GFile *file, gpointer request)
{
  g_autofree char *name = ps_file_dup_shown_name (file);
  /* Translators: %s is the name of a file */
  g_autofree char *done = g_strdup_printf (_ ("Saved “%s”"), name);

  ps_file_job_start (PS_WINDOW (window), file, done, _ ("Could Not Save"), write_pack,
                     g_rc_box_acquire (request), request_unref);
}

static void
leave_out_comparison (PsEnclosures *enclosures)
{
  g_array_set_size (enclosures->runs, 0);
  if (g_str_equal (enclosures->page, "compare"))
    g_clear_pointer (&enclosures->page, g_free);
}

static void
on_accepted (PsPackDialog *self)
{
  g_autoptr (PsWindow) window = self->window != NULL ? g_object_ref (self->window) : NULL;
  Request *request = g_steal_pointer (&self->request);

  if (request == NULL)
    return;

  ps_worker_cancel (self->worker);
  request->extras = (gtk_check_button_get_active (self->registers) ? PS_PACK_REGISTERS : 0) |
                    (gtk_check_button_get_active (self->arguments) ? PS_PACK_ARGUMENTS : 0);
  if (!gtk_check_button_get_active (self->code))
    g_clear_pointer (&request->enclosures->code, ps_enclosed_code_unref);
  if (!gtk_check_button_get_active (self->comparison))
    leave_out_comparison (request->enclosures);

  ps_dialog_close (GTK_WIDGET (self));
  if (window != NULL && ps_session_get_profile (ps_window_get_session (window)) != NULL)
    ps_file_job_choose (window, _ ("Save As"), PS_PACK_SUFFIX, save_pack, request, request_unref);
  else
    request_unref (request);
}

static void
code_search_free (gpointer search)
{
  ps_symbol_options_clear (&((CodeSearch *) search)->symbols);
  g_free (search);
}

static gpointer
find_code (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const CodeSearch *search = input;

  return ps_hot_code_collect (selection, search->chosen, &search->symbols, cancellable);
}

static void
show_code (gpointer owner, gpointer code, const GError *error)
{
  PsPackDialog *self = owner;
  g_auto (GStrv) lines = ps_hot_code_describe (code, self->request->profile);
  g_autofree char *text = g_strjoinv ("\n", lines);

  self->request->enclosures->code = code;
  gtk_label_set_text (self->contents, text);
  gtk_widget_set_sensitive (self->accept, TRUE);
}

/* Code is saved only once the dialog has listed it. */
static void
on_code_toggled (PsPackDialog *self)
{
  static const PsJob job = { find_code, show_code, code_search_free,
                             (GDestroyNotify) ps_enclosed_code_unref };
  gboolean lacks;
  CodeSearch *search;

  if (self->request == NULL || self->window == NULL)
    return;

  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    ps_dialog_fit_height (GTK_WIDGET (self), DIALOG_WIDTH);

  lacks = gtk_check_button_get_active (self->code) && self->request->enclosures->code == NULL;

  /* A button that is disabled takes the focus out of the dialog with it, and the keys too. */
  if (lacks && gtk_widget_is_focus (self->accept))
    gtk_widget_grab_focus (GTK_WIDGET (self->code));
  gtk_widget_set_sensitive (self->accept, !lacks);
  ps_worker_cancel (self->worker);
  if (!lacks)
    return;

  search = g_new0 (CodeSearch, 1);
  search->chosen = self->request->enclosures->function;
  ps_symbol_options_copy (&search->symbols,
                          ps_session_get_symbol_options (ps_window_get_session (self->window)));
  ps_worker_submit (self->worker, &job, self->selection, search);
}

static void
show_runs (PsPackDialog *self, const GArray *runs)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < runs->len; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "",
                            g_array_index (runs, PsEnclosedRun, i).name);
  gtk_label_set_text (self->runs, names->str);
  gtk_widget_set_visible (GTK_WIDGET (self->comparison), runs->len > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->runs), runs->len > 0);
}

void
ps_pack_dialog_present (PsWindow *window)
{
  PsSession *session = ps_window_get_session (window);
  PsProfile *profile = ps_session_get_profile (session);
  PsPackExtras extras = ps_pack_find_extras (profile);
  PsContents has = profile->has;
  PsPackDialog *self;
  const GArray *runs;

  if (ps_pack_view_is_loading (window))
    {
      ps_toast (GTK_WIDGET (window), _ ("The compared recordings are still being read"));
      return;
    }

  self = g_object_new (PS_TYPE_PACK_DIALOG, NULL);
  g_set_weak_pointer (&self->window, window);
  self->selection = ps_selection_ref (ps_session_get_selection (session));
  self->request = g_rc_box_new0 (Request);
  self->request->profile = ps_profile_ref (profile);
  self->request->enclosures = ps_pack_view_capture (window);

  runs = self->request->enclosures->runs;
  for (guint i = 0; i < runs->len; i++)
    {
      extras |= ps_pack_find_extras (g_array_index (runs, PsEnclosedRun, i).profile);
      has |= g_array_index (runs, PsEnclosedRun, i).profile->has;
    }

  show_runs (self, runs);
  gtk_widget_set_visible (GTK_WIDGET (self->registers), (extras & PS_PACK_REGISTERS) != 0);
  gtk_widget_set_visible (GTK_WIDGET (self->arguments), (extras & PS_PACK_ARGUMENTS) != 0);
  gtk_widget_set_visible (self->payloads, (has & PS_HAS_PAYLOADS) != 0);
  gtk_widget_set_visible (self->variables, (has & PS_HAS_ACCESSES) != 0);
  ps_dialog_present (GTK_WIDGET (window), GTK_WIDGET (self), _ ("Save as a Pack"), DIALOG_WIDTH, -1,
                     TRUE);
  gtk_widget_grab_focus (self->accept);
}

static void
ps_pack_dialog_dispose (GObject *object)
{
  PsPackDialog *self = PS_PACK_DIALOG (object);

  g_clear_pointer (&self->worker, ps_worker_free);
  g_clear_pointer (&self->request, request_unref);
  ps_clear_later (&self->selection, ps_selection_unref);
  g_clear_weak_pointer (&self->window);
  G_OBJECT_CLASS (ps_pack_dialog_parent_class)->dispose (object);
}

static void
ps_pack_dialog_class_init (PsPackDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_pack_dialog_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/share/ps-pack-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, accept);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, payloads);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, variables);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, registers);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, arguments);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, comparison);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, runs);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, code);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, contents);
  gtk_widget_class_bind_template_callback (widget_class, on_code_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_accepted);
  gtk_widget_class_bind_template_callback (widget_class, ps_dialog_close);
}

/* GtkCheckButton has no property for this. */
static void
wrap_label (GtkCheckButton *button)
{
  GtkWidget *label = gtk_widget_get_last_child (GTK_WIDGET (button));

  if (GTK_IS_LABEL (label))
    gtk_label_set_wrap (GTK_LABEL (label), TRUE);
}

static void
ps_pack_dialog_init (PsPackDialog *self)
{
  self->worker = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
  wrap_label (self->comparison);
  wrap_label (self->code);
  wrap_label (self->registers);
  wrap_label (self->arguments);
}
