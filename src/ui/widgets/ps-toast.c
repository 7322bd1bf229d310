#include "config.h"

#include "ps-toast.h"

#include <glib/gi18n.h>

static void
forget_toast (AdwToast *toast, GObject *overlay)
{
  if (g_object_get_data (overlay, "ps-toast") == toast)
    g_object_set_data (overlay, "ps-toast", NULL);
}

void
ps_toast (GtkWidget *widget, const char *text)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY);
  g_autofree char *markup = g_markup_escape_text (text, -1);
  AdwToast *toast;

  if (ADW_IS_APPLICATION_WINDOW (widget))
    overlay = adw_application_window_get_content (ADW_APPLICATION_WINDOW (widget));
  else if (ADW_IS_WINDOW (widget))
    overlay = adw_window_get_content (ADW_WINDOW (widget));
  if (!ADW_IS_TOAST_OVERLAY (overlay))
    return;

  /* News replaces what is shown; it would be stale after waiting its turn. It takes the same toast,
   * because libadwaita 1.2 crashes when one is dismissed while it is still sliding in. */
  toast = g_object_get_data (G_OBJECT (overlay), "ps-toast");
  if (toast != NULL)
    adw_toast_set_title (g_object_ref (toast), markup);
  else
    {
      toast = adw_toast_new (markup);
      g_object_set_data (G_OBJECT (overlay), "ps-toast", toast);
      g_signal_connect_object (toast, "dismissed", G_CALLBACK (forget_toast), overlay, 0);
    }

  adw_toast_set_timeout (toast, g_utf8_strlen (text, -1) > 30 ? 5 : 2);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), toast);
}

void
ps_copy_text (GtkWidget *widget, const char *text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  ps_toast (widget, _ ("Copied to clipboard"));
}
