#include "ps-page-host.h"

#include "ps-compat.h"
#include "ps-profile.h"

G_DEFINE_INTERFACE (PsPageHost, ps_page_host, GTK_TYPE_WIDGET)

static void
ps_page_host_default_init (PsPageHostInterface *iface)
{
}

static PsPageHost *
find_host (GtkWidget *widget)
{
  return PS_PAGE_HOST (gtk_widget_get_ancestor (widget, PS_TYPE_PAGE_HOST));
}

void
ps_function_menu_popup (GtkWidget *widget, guint32 function, GMenuModel *first, double x, double y)
{
  PsPageHost *host = find_host (widget);
  g_autoptr (GMenu) menu = g_menu_new ();

  if (host == NULL || function == PS_NONE)
    return;

  if (first != NULL)
    g_menu_append_section (menu, NULL, first);
  PS_PAGE_HOST_GET_IFACE (host)->fill_function_menu (host, function, menu);
  ps_popup_menu (widget, G_MENU_MODEL (menu), x, y);
}

GListModel *
ps_extra_columns_for_widget (GtkWidget *widget)
{
  PsPageHost *host = find_host (widget);

  return host != NULL ? PS_PAGE_HOST_GET_IFACE (host)->get_extra_columns (host) : NULL;
}
