#include "config.h"

#include "ps-frame-page.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-diff-format.h"
#include "ps-feature.h"
#include "ps-flame-text.h"
#include "ps-legend.h"
#include "ps-scrollbars.h"

typedef struct
{
  GtkBox *toolbar, *legend;
  GtkScrolledWindow *scroller;
  GtkEditable *entry;
  GtkLabel *matched, *status;
  GMenu *frame_menu;

  PsFrameView *view;
  PsFlameKey keys[PS_FLAME_MAX_KEYS]; /* that the legend shows */
  guint n_keys;
  PsWorker *searcher;
  PsSelection *selection;
  PsDiff *diff;
} PsFramePagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PsFramePage, ps_frame_page, PS_TYPE_PAGE)

#define PRIV(self) ((PsFramePagePrivate *) ps_frame_page_get_instance_private (self))

static const char *const zoom_actions[PS_N_ZOOMS] = { "frames.zoom-in", "frames.zoom-back",
                                                      "frames.zoom-reset" };

static void
update_legend (PsFramePage *self)
{
  PsFramePagePrivate *priv = PRIV (self);
  PsFlameKey keys[PS_FLAME_MAX_KEYS];
  guint n = PS_FRAME_VIEW_GET_CLASS (priv->view)->list_keys (priv->view, keys);
  gboolean same = n == priv->n_keys;

  for (guint i = 0; same && i < n; i++)
    same = keys[i].label == priv->keys[i].label && keys[i].color.red == priv->keys[i].color.red;
  if (same)
    return;

  ps_legend_clear (priv->legend);
  for (priv->n_keys = 0; priv->n_keys < n; priv->n_keys++)
    {
      const PsFlameKey *key = &keys[priv->n_keys];
      GdkRGBA color = ps_color_to_rgba (key->color);

      priv->keys[priv->n_keys] = *key;
      ps_legend_add (priv->legend, key->italic ? PS_SWATCH_INLINED : PS_SWATCH_FILL, &color,
                     key->label);
    }
}

static void
on_view_changed (PsFramePage *self)
{
  PsFrameView *view = PRIV (self)->view;
  PsFrameViewClass *klass = PS_FRAME_VIEW_GET_CLASS (view);
  g_autofree char *text = klass->describe (view, PS_SPOT_HOVERED, FALSE);

  if (text == NULL)
    text = klass->describe (view, PS_SPOT_CURSOR, FALSE);
  gtk_label_set_text (PRIV (self)->status,
                      text != NULL ? text : _ ("Point at a frame to see its cost"));

  for (PsZoom zoom = 0; zoom < PS_N_ZOOMS; zoom++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), zoom_actions[zoom],
                                   klass->can_zoom (view, zoom));
  update_legend (self);
}

guint32
ps_frame_page_get_cursor_function (PsFramePage *self)
{
  PsFrameView *view = PRIV (self)->view;

  return PS_FRAME_VIEW_GET_CLASS (view)->get_function (
      view, ps_session_get_profile (ps_page_get_session (PS_PAGE (self))));
}

static void
on_frame_chosen (PsFramePage *self)
{
  guint32 function = ps_frame_page_get_cursor_function (self);

  if (function != PS_NONE)
    ps_session_select_function (ps_page_get_session (PS_PAGE (self)), function);
}

static void
on_frame_activated (PsFramePage *self)
{
  on_frame_chosen (self);
  if (ps_frame_page_get_cursor_function (self) != PS_NONE)
    ps_window_show_page (ps_window_for_widget (GTK_WIDGET (self)), "source");
}

static void
on_menu_wanted (PsFramePage *self, double x, double y)
{
  guint32 function = ps_frame_page_get_cursor_function (self);

  if (function != PS_NONE)
    ps_function_menu_popup (GTK_WIDGET (PRIV (self)->view), function,
                            G_MENU_MODEL (PRIV (self)->frame_menu), x, y);
  else
    ps_popup_menu (GTK_WIDGET (PRIV (self)->view), G_MENU_MODEL (PRIV (self)->frame_menu), x, y);
}

typedef struct
{
  PsFlameSearch *search;
  char *summary;
} Found;

static void
found_free (gpointer data)
{
  Found *found = data;

  g_clear_pointer (&found->search, ps_flame_search_free);
  g_free (found->summary);
  g_free (found);
}

typedef struct
{
  char *text;
  PsDiff *diff;
} Wanted;

static void
wanted_free (gpointer data)
{
  Wanted *wanted = data;

  ps_clear_later (&wanted->diff, ps_diff_unref);
  g_free (wanted->text);
  g_free (wanted);
}

/* Changes of several functions have no common margin, so those are only counted. */
static char *
summarise_changes (const PsDiff *diff, const guint8 *matches)
{
  g_autofree char *change = NULL;
  guint32 n = 0, last = 0;

  for (guint32 i = 0; i < diff->n_functions; i++)
    if (matches[i])
      {
        last = i;
        n++;
      }

  if (n == 0)
    return g_strdup (_ ("No matches"));
  if (n > 1)
    return g_strdup_printf (ngettext ("%u function matches", "%u functions match", n), n);

  change = ps_diff_format_delta (diff, &diff->functions[last].total);
  return g_strdup_printf (_ ("Matched: %s"), change);
}

static char *
summarise_cost (const PsSelection *selection, PsCost cost)
{
  g_autofree char *amount = ps_flame_format_amount (selection, cost);

  return cost.samples > 0 ? g_strdup_printf (_ ("Matched: %s"), amount)
                          : g_strdup (_ ("No matches"));
}

static gpointer
run_search (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Wanted *wanted = input;
  PsFlameSearch *search = wanted->diff != NULL
                              ? ps_flame_search_new_comparing (wanted->diff, wanted->text)
                              : ps_flame_search_new (selection, wanted->text);
  Found found = { search };

  if (search->error != NULL)
    found.summary = g_strdup (search->error->message);
  else if (wanted->diff != NULL)
    found.summary = summarise_changes (wanted->diff, search->functions);
  else
    found.summary = summarise_cost (selection, search->cost);
  return g_memdup2 (&found, sizeof found);
}

static void
apply_search (gpointer owner, gpointer result, const GError *error)
{
  Found *found = result;

  ps_frame_view_set_search (PRIV (owner)->view, g_steal_pointer (&found->search));
  gtk_label_set_text (PRIV (owner)->matched, found->summary);
  found_free (found);
}

static void
clear_search (PsFramePage *self)
{
  ps_worker_cancel (PRIV (self)->searcher);
  ps_frame_view_set_search (PRIV (self)->view, NULL);
  gtk_label_set_text (PRIV (self)->matched, "");
}

static void
start_search (PsFramePage *self)
{
  static const PsJob job = { run_search, apply_search, wanted_free, found_free };
  const char *text = gtk_editable_get_text (PRIV (self)->entry);
  PsSelection *selection = PRIV (self)->selection;
  PsDiff *diff = PRIV (self)->diff;

  if (*text != '\0' && (selection != NULL || diff != NULL))
    {
      Wanted wanted = { g_strdup (text), diff != NULL ? ps_diff_ref (diff) : NULL };

      ps_worker_submit (PRIV (self)->searcher, &job, selection, g_memdup2 (&wanted, sizeof wanted));
    }
  else
    clear_search (self);
}

void
ps_frame_page_search_in (PsFramePage *self, PsSelection *selection)
{
  ps_clear_later (&PRIV (self)->selection, ps_selection_unref);
  ps_clear_later (&PRIV (self)->diff, ps_diff_unref);
  PRIV (self)->selection = selection != NULL ? ps_selection_ref (selection) : NULL;
  start_search (self);
}

void
ps_frame_page_search_in_diff (PsFramePage *self, PsDiff *diff)
{
  /* Each comparison numbers its functions anew, so the old matches go at once. */
  ps_frame_page_search_in (self, NULL);
  PRIV (self)->diff = ps_diff_ref (diff);
  start_search (self);
}

static gboolean
shows_below (PsFramePage *self, gboolean narrow, const char *matched)
{
  return narrow && *matched != '\0';
}

static void
on_next_match (PsFramePage *self)
{
  ps_frame_view_move (PRIV (self)->view, PS_MOVE_NEXT_MATCH, 1);
}

static void
on_previous_match (PsFramePage *self)
{
  ps_frame_view_move (PRIV (self)->view, PS_MOVE_PREVIOUS_MATCH, 1);
}

static void
on_stop_search (PsFramePage *self)
{
  gtk_editable_set_text (PRIV (self)->entry, "");
  gtk_widget_grab_focus (GTK_WIDGET (PRIV (self)->view));
}

/* The button may become insensitive, and would take the keys with it. */
static void
activate_zoom (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_grab_focus (widget);
  for (PsZoom zoom = 0; zoom < PS_N_ZOOMS; zoom++)
    if (g_str_equal (action, zoom_actions[zoom]))
      ps_frame_view_zoom (PRIV (PS_FRAME_PAGE (widget))->view, zoom);
}

static void
focus_search (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_grab_focus (GTK_WIDGET (PRIV (PS_FRAME_PAGE (widget))->entry));
}

void
ps_frame_page_setup (PsFramePage *self, PsFrameView *view, GtkWidget *tools, GMenuModel *menu)
{
  PsFramePagePrivate *priv = PRIV (self);

  priv->view = view;
  gtk_scrolled_window_set_child (priv->scroller, GTK_WIDGET (view));
  ps_scroller_keep_scrollbar (priv->scroller, GTK_ORIENTATION_VERTICAL);
  gtk_box_prepend (priv->toolbar, tools);
  if (menu != NULL)
    g_menu_append_section (priv->frame_menu, NULL, menu);

  g_signal_connect_swapped (view, "changed", G_CALLBACK (on_view_changed), self);
  g_signal_connect_swapped (view, "frame-chosen", G_CALLBACK (on_frame_chosen), self);
  g_signal_connect_swapped (view, "frame-activated", G_CALLBACK (on_frame_activated), self);
  g_signal_connect_swapped (view, "menu-wanted", G_CALLBACK (on_menu_wanted), self);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (update_legend), self);
  on_view_changed (self);
}

static void
ps_frame_page_reset (PsPage *page)
{
  ps_frame_page_search_in (PS_FRAME_PAGE (page), NULL);
  ps_frame_view_set_function (PRIV (PS_FRAME_PAGE (page))->view, PS_NONE);
}

static void
ps_frame_page_update (PsPage *page, PsChange changes)
{
  PsFramePage *self = PS_FRAME_PAGE (page);

  ps_frame_view_set_function (PRIV (self)->view,
                              ps_session_get_function (ps_page_get_session (page)));
}

static gboolean
ps_frame_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PRIV (PS_FRAME_PAGE (widget))->view));
}

static void
ps_frame_page_dispose (GObject *object)
{
  PsFramePagePrivate *priv = PRIV (PS_FRAME_PAGE (object));

  if (priv->searcher != NULL)
    {
      g_signal_handlers_disconnect_by_data (priv->view, object);
      g_signal_handlers_disconnect_by_data (priv->entry, object);
      g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), object);
    }
  g_clear_pointer (&priv->searcher, ps_worker_free);
  ps_clear_later (&priv->selection, ps_selection_unref);
  ps_clear_later (&priv->diff, ps_diff_unref);

  G_OBJECT_CLASS (ps_frame_page_parent_class)->dispose (object);
}

static void
ps_frame_page_class_init (PsFramePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_frame_page_dispose;
  widget_class->grab_focus = ps_frame_page_grab_focus;
  PS_PAGE_CLASS (klass)->reset = ps_frame_page_reset;
  PS_PAGE_CLASS (klass)->update = ps_frame_page_update;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/flame/ps-frame-page.ui");
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, toolbar);
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, legend);
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, scroller);
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, entry);
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, matched);
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, status);
  gtk_widget_class_bind_template_child_private (widget_class, PsFramePage, frame_menu);
  gtk_widget_class_bind_template_callback (widget_class, shows_below);
  gtk_widget_class_bind_template_callback (widget_class, start_search);
  gtk_widget_class_bind_template_callback (widget_class, on_next_match);
  gtk_widget_class_bind_template_callback (widget_class, on_previous_match);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);

  for (PsZoom zoom = 0; zoom < PS_N_ZOOMS; zoom++)
    gtk_widget_class_install_action (widget_class, zoom_actions[zoom], NULL, activate_zoom);
  gtk_widget_class_install_action (widget_class, "frames.search", NULL, focus_search);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_slash, 0, "frames.search", NULL);
}

static void
ps_frame_page_init (PsFramePage *self)
{
  PRIV (self)->searcher = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}
