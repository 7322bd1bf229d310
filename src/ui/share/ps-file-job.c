#include "config.h"

#include "ps-file-job.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-compare-page.h"
#include "ps-output-file.h"
#include "ps-pack.h"
#include "ps-paths.h"
#include "ps-text.h"

#define TICK_MS 100
#define QUIET_TICKS 3 /* a quick job shows no dialog */
#define PROGRESS_STEPS 1000
#define DIALOG_WIDTH 360

typedef struct
{
  PsWindow *window; /* weak */
  char *path, *name, *done_text, *failure;
  GStrv inputs;
  PsFileJobFunc func;
  gpointer data;
  GDestroyNotify destroy;

  PsProgress progress;
  int steps_done; /* atomic; negative while unknown */
  guint timer, n_ticks;
  GtkBuilder *dialog;
} Job;

char *
ps_file_dup_shown_name (GFile *file)
{
  g_autofree char *name = g_file_get_basename (file);

  return ps_text_sanitize (name != NULL ? name : "", -1);
}

/* "perf.data" and "perf.perfscope" both give "perf". */
static char *
suggest_name (const char *path, const char *suffix)
{
  g_autofree char *name =
      g_str_equal (path, "-") ? g_strdup ("perf") : g_filename_display_basename (path);
  char *dot = strrchr (name, '.');

  if (g_str_has_suffix (name, suffix))
    {
      name[strlen (name) - strlen (suffix)] = '\0';
      /* Translators: the name of a file, as in "perf (copy).perfscope". */
      return g_strdup_printf (_ ("%s (copy)%s"), name, suffix);
    }

  if (dot != NULL && dot != name &&
      (g_str_equal (dot, ".data") || g_str_equal (dot, PS_PACK_SUFFIX)))
    *dot = '\0';
  return g_strconcat (name, suffix, NULL);
}

typedef struct
{
  PsFileChosenFunc func;
  gpointer data;
  GDestroyNotify destroy;
} Choice;

static void
choice_free (gpointer data)
{
  Choice *choice = data;

  if (choice->destroy != NULL)
    choice->destroy (choice->data);
  g_free (choice);
}

static void
on_chosen (GtkWidget *window, GFile *file, gpointer data)
{
  Choice *choice = data;

  if (ps_session_get_profile (ps_window_get_session (PS_WINDOW (window))) != NULL)
    choice->func (window, file, choice->data);
}

void
ps_file_job_choose (PsWindow *window,
                    const char *title,
                    const char *suffix,
                    PsFileChosenFunc func,
                    gpointer data,
                    GDestroyNotify destroy)
{
  const char *path = ps_session_get_path (ps_window_get_session (window));
  g_autofree char *example = ps_paths_find_example ();
  g_autofree char *name = suggest_name (path, suffix);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) folder = g_strcmp0 (path, example) != 0 ? g_file_get_parent (file) : NULL;
  Choice choice = { func, data, destroy };

  ps_choose_file (GTK_WIDGET (window), PS_CHOOSE_SAVE, title, folder, name, NULL, on_chosen,
                  g_memdup2 (&choice, sizeof choice), choice_free);
}

static GtkWidget *
get_widget (Job *self, const char *name)
{
  return GTK_WIDGET (gtk_builder_get_object (self->dialog, name));
}

static void
show_dialog (Job *self)
{
  /* Translators: %s is the name of a file */
  g_autofree char *heading = g_strdup_printf (_ ("Writing “%s”…"), self->name);
  GtkWidget *content;

  self->dialog = gtk_builder_new_from_resource (PS_RESOURCE_PATH "/share/ps-file-job.ui");
  content = get_widget (self, "content");
  gtk_label_set_text (GTK_LABEL (get_widget (self, "heading")), heading);
  g_signal_connect_object (get_widget (self, "cancel"), "clicked", G_CALLBACK (ps_dialog_close),
                           content, G_CONNECT_SWAPPED);

  /* However the dialog goes, the job goes with it. */
  g_signal_connect_object (content, "unrealize", G_CALLBACK (g_cancellable_cancel),
                           self->progress.cancellable, G_CONNECT_SWAPPED);
  ps_dialog_present (GTK_WIDGET (self->window), content, heading, DIALOG_WIDTH, -1, TRUE);
}

static gboolean
has_window (Job *self)
{
  return self->window != NULL && gtk_widget_get_visible (GTK_WIDGET (self->window));
}

static gboolean
tick (gpointer data)
{
  Job *self = data;
  int steps = g_atomic_int_get (&self->steps_done);

  if (++self->n_ticks == QUIET_TICKS && has_window (self))
    show_dialog (self);

  if (self->dialog != NULL && steps < 0)
    gtk_progress_bar_pulse (GTK_PROGRESS_BAR (get_widget (self, "bar")));
  else if (self->dialog != NULL)
    gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (get_widget (self, "bar")),
                                   (double) steps / PROGRESS_STEPS);
  return G_SOURCE_CONTINUE;
}

static void
note_progress (const char *message, double fraction, gpointer data)
{
  g_atomic_int_set (&((Job *) data)->steps_done,
                    fraction < 0 ? -1 : (int) (fraction * PROGRESS_STEPS));
}

static gboolean
write_content (FILE *out, gpointer data, GError **error)
{
  Job *self = data;

  return self->func (out, self->data, &self->progress, error) &&
         !ps_progress_cancelled (&self->progress, error);
}

static gboolean
write_file (Job *self, GError **error)
{
  if (self->path == NULL)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _ ("That place cannot be written to. Choose a folder on this computer."));
      return FALSE;
    }

  return ps_output_file_create (self->path, (const char *const *) self->inputs, write_content, self,
                                error);
}

static void
run (GTask *task, gpointer source, gpointer self, GCancellable *cancellable)
{
  GError *error = NULL;

  if (write_file (self, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer data)
{
  Job *self = data;
  g_autoptr (GError) error = NULL;
  gboolean written = g_task_propagate_boolean (G_TASK (result), &error);

  g_source_remove (self->timer);
  if (self->dialog != NULL && !g_cancellable_is_cancelled (self->progress.cancellable))
    ps_dialog_close (get_widget (self, "content"));

  if (written && has_window (self))
    ps_toast (GTK_WIDGET (self->window), self->done_text);
  else if (has_window (self) && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    ps_alert (GTK_WIDGET (self->window), self->failure, error->message);

  self->destroy (self->data);
  g_clear_weak_pointer (&self->window);
  g_clear_object (&self->dialog);
  g_object_unref (self->progress.cancellable);
  g_strfreev (self->inputs);
  g_free (self->path);
  g_free (self->name);
  g_free (self->done_text);
  g_free (self->failure);
  g_free (self);
  g_application_release (g_application_get_default ());
}

static GStrv
list_recordings (PsWindow *window)
{
  PsComparePage *page = PS_COMPARE_PAGE (ps_window_get_page (window, "compare"));
  const GArray *others = ps_comparison_get_recordings (ps_compare_page_get_comparison (page));
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  g_strv_builder_addv (paths,
                       (const char **) ps_session_get_paths (ps_window_get_session (window)));
  for (guint i = 0; i < others->len; i++)
    if (!g_array_index (others, PsCompared, i).enclosed)
      g_strv_builder_add (paths, g_array_index (others, PsCompared, i).path);
  return g_strv_builder_end (paths);
}

void
ps_file_job_start (PsWindow *window,
                   GFile *file,
                   const char *done_text,
                   const char *failure,
                   PsFileJobFunc func,
                   gpointer data,
                   GDestroyNotify destroy)
{
  Job *self = g_new (Job, 1);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, self);

  *self = (Job){
    .path = g_file_get_path (file),
    .name = ps_file_dup_shown_name (file),
    .done_text = g_strdup (done_text),
    .failure = g_strdup (failure),
    .inputs = list_recordings (window),
    .func = func,
    .data = data,
    .destroy = destroy,
    .progress = { g_cancellable_new (), note_progress, self },
    .steps_done = -1,
    .timer = g_timeout_add (TICK_MS, tick, self),
  };
  g_set_weak_pointer (&self->window, window);

  /* Closing the last window must not leave half a file behind. */
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, run);
}
