#include "config.h"

#include "ps-tab-stop.h"

struct _PsTabStop
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (PsTabStop, ps_tab_stop, ADW_TYPE_BIN)

static gboolean
ps_tab_stop_focus (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean is_tab = direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD;

  if (is_tab && gtk_widget_get_focus_child (widget) != NULL)
    return FALSE;
  return GTK_WIDGET_CLASS (ps_tab_stop_parent_class)->focus (widget, direction);
}

static void
ps_tab_stop_class_init (PsTabStopClass *klass)
{
  GTK_WIDGET_CLASS (klass)->focus = ps_tab_stop_focus;
}

static void
ps_tab_stop_init (PsTabStop *self)
{
}
