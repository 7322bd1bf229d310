#include "ps-scrollbars.h"

static void
sync_scrollbar (GtkAdjustment *adjustment, GtkWidget *bar)
{
  gboolean needed = gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_lower (adjustment) >
                    gtk_adjustment_get_page_size (adjustment);

  /* The bar's own opacity is the scrolled window's, for fading. */
  gtk_widget_set_opacity (gtk_widget_get_first_child (bar), needed ? 1 : 0);
  gtk_widget_set_can_target (bar, needed);
}

void
ps_scroller_keep_scrollbar (GtkScrolledWindow *scroller, GtkOrientation orientation)
{
  gboolean vertical = orientation == GTK_ORIENTATION_VERTICAL;
  GtkWidget *bar = vertical ? gtk_scrolled_window_get_vscrollbar (scroller)
                            : gtk_scrolled_window_get_hscrollbar (scroller);
  GtkAdjustment *adjustment = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (bar));

  g_object_set (scroller, vertical ? "vscrollbar-policy" : "hscrollbar-policy", GTK_POLICY_ALWAYS,
                NULL);
  g_signal_connect_object (adjustment, "changed", G_CALLBACK (sync_scrollbar), bar, 0);
  sync_scrollbar (adjustment, bar);
}
