#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_PAGE_HOST (ps_page_host_get_type ())

/* What shared widgets ask of the window that they are in. */
G_DECLARE_INTERFACE (PsPageHost, ps_page_host, PS, PAGE_HOST, GtkWidget)

struct _PsPageHostInterface
{
  GTypeInterface parent;

  /* Selects @function, and appends its commands to @menu. */
  void (*fill_function_menu) (PsPageHost *self, guint32 function, GMenu *menu);
  GListModel *(*get_extra_columns) (PsPageHost *self);
};

/* Selects @function and shows its context menu at a point of @widget. @first may be NULL, or items
 * to put on top, whose actions are looked up from @widget. */
void
ps_function_menu_popup (GtkWidget *widget, guint32 function, GMenuModel *first, double x, double y);

/* The PsExtraColumn items for tables of functions; NULL outside a host. */
GListModel *ps_extra_columns_for_widget (GtkWidget *widget);

G_END_DECLS
