#include "config.h"

#include "ps-pack-dialog.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-file-job.h"
#include "ps-pack.h"

#define DIALOG_WIDTH 440

#define PS_TYPE_PACK_DIALOG (ps_pack_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PsPackDialog, ps_pack_dialog, PS, PACK_DIALOG, AdwBin)

struct _PsPackDialog
{
  AdwBin parent_instance;

  GtkWidget *accept, *payloads;
  GtkCheckButton *registers, *arguments;
  PsWindow *window; /* weak */
};

G_DEFINE_FINAL_TYPE (PsPackDialog, ps_pack_dialog, ADW_TYPE_BIN)

typedef struct
{
  PsProfile *profile;
  PsPackExtras extras;
} Request;

static gboolean
write_pack (FILE *out, gpointer data, const PsProgress *progress, GError **error)
{
  const Request *request = data;

  return ps_pack_write (out, request->profile, request->extras, progress, error);
}

static void
request_free (gpointer request)
{
  ps_clear_later (&((Request *) request)->profile, ps_profile_unref);
  g_free (request);
}

static void
save_pack (GtkWidget *window, GFile *file, gpointer extras)
{
  PsProfile *profile = ps_session_get_profile (ps_window_get_session (PS_WINDOW (window)));
  Request request = { ps_profile_ref (profile), GPOINTER_TO_UINT (extras) };
  g_autofree char *name = ps_file_dup_shown_name (file);
  /* Translators: %s is the name of a file */
  g_autofree char *done = g_strdup_printf (_ ("Saved “%s”"), name);

  ps_file_job_start (PS_WINDOW (window), file, done, _ ("Could Not Save"), write_pack,
                     g_memdup2 (&request, sizeof request), request_free);
}

static void
on_accepted (PsPackDialog *self)
{
  g_autoptr (PsWindow) window = self->window != NULL ? g_object_ref (self->window) : NULL;
  PsPackExtras extras = (gtk_check_button_get_active (self->registers) ? PS_PACK_REGISTERS : 0) |
                        (gtk_check_button_get_active (self->arguments) ? PS_PACK_ARGUMENTS : 0);

  ps_dialog_close (GTK_WIDGET (self));
  if (window != NULL && ps_session_get_profile (ps_window_get_session (window)) != NULL)
    ps_file_job_choose (window, _ ("Save As"), PS_PACK_SUFFIX, save_pack, GUINT_TO_POINTER (extras),
                        NULL);
}

void
ps_pack_dialog_present (PsWindow *window)
{
  const PsProfile *profile = ps_session_get_profile (ps_window_get_session (window));
  PsPackDialog *self = g_object_new (PS_TYPE_PACK_DIALOG, NULL);
  PsPackExtras extras = ps_pack_find_extras (profile);

  g_set_weak_pointer (&self->window, window);
  gtk_widget_set_visible (GTK_WIDGET (self->registers), (extras & PS_PACK_REGISTERS) != 0);
  gtk_widget_set_visible (GTK_WIDGET (self->arguments), (extras & PS_PACK_ARGUMENTS) != 0);
  gtk_widget_set_visible (self->payloads, (profile->has & PS_HAS_PAYLOADS) != 0);
  ps_dialog_present (GTK_WIDGET (window), GTK_WIDGET (self), _ ("Save as a Pack"), DIALOG_WIDTH, -1,
                     TRUE);
  gtk_widget_grab_focus (self->accept);
}

static void
ps_pack_dialog_dispose (GObject *object)
{
  g_clear_weak_pointer (&PS_PACK_DIALOG (object)->window);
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
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, registers);
  gtk_widget_class_bind_template_child (widget_class, PsPackDialog, arguments);
  gtk_widget_class_bind_template_callback (widget_class, on_accepted);
  gtk_widget_class_bind_template_callback (widget_class, ps_dialog_close);
}

static void
ps_pack_dialog_init (PsPackDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
