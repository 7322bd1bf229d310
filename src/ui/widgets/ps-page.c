#include "config.h"

#include "ps-page.h"

#include "ps-code-label.h"
#include "ps-command-line.h"
#include "ps-panes.h"
#include "ps-properties.h"
#include "ps-wrap-layout.h"

#include <glib/gi18n.h>

typedef struct
{
  PsSession *session;
  PsWorker *worker;
  GtkWidget *child, *status;
  PsTableView *table;
  GObject *result;
  PsChange stale;
} PsPagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PsPage, ps_page, PS_TYPE_BREAKPOINT)

static void
on_session_changed (PsPage *self, guint changes)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  if (changes & PS_CHANGE_PROFILE)
    {
      ps_worker_cancel (priv->worker);
      /* A binding to a result that has gone keeps its last value. */
      if (priv->table != NULL && priv->result != NULL)
        ps_table_view_set_table (priv->table, NULL);
      ps_page_apply_result (self, NULL, NULL);
      if (PS_PAGE_GET_CLASS (self)->reset != NULL)
        PS_PAGE_GET_CLASS (self)->reset (self);
    }
  ps_page_invalidate (self, changes);
}

static void
ps_page_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ps_page_parent_class)->map (widget);
  ps_page_invalidate (PS_PAGE (widget), 0);
}

static GtkWidget *
get_child (PsPage *self)
{
  return ((PsPagePrivate *) ps_page_get_instance_private (self))->child;
}

static void
set_session (PsPage *self, PsSession *session)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  if (g_set_object (&priv->session, session))
    g_signal_connect_swapped (session, "changed", G_CALLBACK (on_session_changed), self);
  g_object_notify (G_OBJECT (self), "session");
}

static void
ps_page_dispose (GObject *object)
{
  PsPagePrivate *priv = ps_page_get_instance_private (PS_PAGE (object));
  GtkWidget *child;

  if (priv->session != NULL)
    g_signal_handlers_disconnect_by_func (priv->session, on_session_changed, object);
  ps_worker_cancel (priv->worker);

  /* gtk_widget_dispose_template() may have taken the child already. */
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))) != NULL)
    gtk_widget_unparent (child);
  g_clear_object (&priv->result);
  priv->child = priv->status = NULL;
  priv->table = NULL;

  G_OBJECT_CLASS (ps_page_parent_class)->dispose (object);
}

static void
ps_page_finalize (GObject *object)
{
  PsPagePrivate *priv = ps_page_get_instance_private (PS_PAGE (object));

  ps_worker_free (priv->worker);
  g_clear_object (&priv->session);

  G_OBJECT_CLASS (ps_page_parent_class)->finalize (object);
}

static void
ps_page_compute_expand (GtkWidget *widget, gboolean *hexpand, gboolean *vexpand)
{
  PsPagePrivate *priv = ps_page_get_instance_private (PS_PAGE (widget));

  *hexpand = priv->child && gtk_widget_compute_expand (priv->child, GTK_ORIENTATION_HORIZONTAL);
  *vexpand = priv->child && gtk_widget_compute_expand (priv->child, GTK_ORIENTATION_VERTICAL);
}

/* The default would end in grab_focus(), and trap the focus in the page. */
static gboolean
ps_page_focus (GtkWidget *widget, GtkDirectionType direction)
{
  if (gtk_widget_get_focusable (widget))
    return GTK_WIDGET_CLASS (ps_page_parent_class)->focus (widget, direction);

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_child_focus (child, direction))
      return TRUE;
  return FALSE;
}

static gboolean
ps_page_grab_focus (GtkWidget *widget)
{
  PsPagePrivate *priv = ps_page_get_instance_private (PS_PAGE (widget));
  GtkRoot *root = gtk_widget_get_root (widget);
  g_autoptr (GtkWidget) previous = NULL;

  /* A selectable label looks at the widget that had the focus, which may have been removed. */
  if (root != NULL)
    g_set_object (&previous, gtk_root_get_focus (root));
  if (priv->table != NULL && gtk_widget_get_mapped (GTK_WIDGET (priv->table)))
    return gtk_widget_grab_focus (GTK_WIDGET (priv->table));
  if (GTK_WIDGET_CLASS (ps_page_parent_class)->grab_focus (widget))
    return TRUE;
  return priv->child != NULL && gtk_widget_get_mapped (priv->child) &&
         (gtk_widget_grab_focus (priv->child) ||
          gtk_widget_child_focus (priv->child, GTK_DIR_TAB_FORWARD));
}

static void
ps_page_class_init (PsPageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = ps_page_dispose;
  object_class->finalize = ps_page_finalize;
  widget_class->map = ps_page_map;
  widget_class->compute_expand = ps_page_compute_expand;
  widget_class->focus = ps_page_focus;
  widget_class->grab_focus = ps_page_grab_focus;

  PS_INSTALL_PROPERTIES (
      klass,
      { "session", PS_TYPE_SESSION, ps_page_get_session, set_session, .construct_only = TRUE,
        .by_hand = TRUE },
      { "child", GTK_TYPE_WIDGET, get_child, ps_page_set_child, .by_hand = TRUE },
      { "result", G_TYPE_OBJECT, ps_page_get_result, .by_hand = TRUE });

  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  g_type_ensure (PS_TYPE_PANES);
  g_type_ensure (PS_TYPE_TABLE_VIEW);
  g_type_ensure (PS_TYPE_WRAP_BOX);
}

static void
ps_page_init (PsPage *self)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  priv->worker = ps_worker_new (self);
  priv->stale = PS_CHANGE_ALL;
}

PsPage *
ps_page_new (GType type, PsSession *session)
{
  PsPage *self = g_object_new (type, "session", session, NULL);

  ps_widget_keep_units (GTK_WIDGET (self));
  return self;
}

gboolean
ps_page_type_applies (GType type, const PsProfile *profile)
{
  g_autoptr (GTypeClass) type_class = g_type_class_ref (type);
  PsPageClass *klass = PS_PAGE_CLASS (type_class);

  return profile != NULL && (profile->has & klass->needs) == klass->needs &&
         (klass->applies == NULL || klass->applies (profile));
}

PsSession *
ps_page_get_session (PsPage *self)
{
  return ((PsPagePrivate *) ps_page_get_instance_private (self))->session;
}

void
ps_page_set_child (PsPage *self, GtkWidget *child)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  g_clear_pointer (&priv->child, gtk_widget_unparent);
  priv->child = child;
  if (child != NULL)
    gtk_widget_set_parent (child, GTK_WIDGET (self));
}

void
ps_page_invalidate (PsPage *self, PsChange changes)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  priv->stale |= changes;
  if (priv->stale == 0 || !gtk_widget_get_mapped (GTK_WIDGET (self)) ||
      ps_session_get_selection (priv->session) == NULL)
    return;

  changes = priv->stale;
  priv->stale = 0;
  if (PS_PAGE_GET_CLASS (self)->update != NULL)
    PS_PAGE_GET_CLASS (self)->update (self, changes);
}

void
ps_page_compute (PsPage *self, const PsJob *job, gpointer input)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  ps_worker_submit (priv->worker, job, ps_session_get_selection (priv->session), input);
}

void
ps_page_cancel (PsPage *self)
{
  ps_worker_cancel (((PsPagePrivate *) ps_page_get_instance_private (self))->worker);
}

void
ps_page_apply_result (gpointer page, gpointer result, const GError *error)
{
  PsPagePrivate *priv = ps_page_get_instance_private (page);
  g_autoptr (GObject) old = priv->result;

  priv->result = result;
  if (result != old)
    g_object_notify (page, "result");
}

gpointer
ps_page_get_result (PsPage *self)
{
  return ((PsPagePrivate *) ps_page_get_instance_private (self))->result;
}

void
ps_page_show_empty (PsPage *self, const char *icon_name, const char *title, const char *description)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);
  g_autofree char *markup = g_markup_escape_text (description != NULL ? description : "", -1);

  if (priv->status == NULL)
    {
      priv->status = adw_status_page_new ();
      gtk_widget_add_css_class (priv->status, "compact");
      gtk_widget_set_parent (priv->status, GTK_WIDGET (self));
    }

  g_object_set (priv->status, "icon-name", icon_name, "title", title, "description", markup,
                "child", NULL, "visible", TRUE, NULL);
  if (priv->child != NULL)
    gtk_widget_set_visible (priv->child, FALSE);
}

void
ps_page_offer_command (PsPage *self, const char *command)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);
  GtkWidget *line = g_object_new (PS_TYPE_COMMAND_LINE, "command", command, "copy-label",
                                  _ ("Copy Command"), "halign", GTK_ALIGN_CENTER, NULL);

  gtk_widget_add_css_class (line, "card");
  gtk_widget_add_css_class (line, "offered-command");
  adw_status_page_set_child (ADW_STATUS_PAGE (priv->status),
                             g_object_new (ADW_TYPE_CLAMP, "child", line, NULL));
}

void
ps_page_show_content (PsPage *self)
{
  PsPagePrivate *priv = ps_page_get_instance_private (self);

  if (priv->status != NULL)
    gtk_widget_set_visible (priv->status, FALSE);
  if (priv->child != NULL)
    gtk_widget_set_visible (priv->child, TRUE);
}

gboolean
ps_page_check_samples (PsPage *self, const PsSelection *selection)
{
  if (selection->matched.samples > 0)
    ps_page_show_content (self);
  else if (selection->total.samples > 0)
    ps_page_show_empty (self, "edit-find-symbolic", _ ("No Matching Samples"),
                        _ ("Remove a filter, or undo the last change."));
  else if (selection->samples->n > 0)
    ps_page_show_empty (self, "action-unavailable-symbolic", _ ("No Samples of This Event"),
                        _ ("Choose another event in the header bar."));
  else
    {
      ps_page_show_empty (self, "action-unavailable-symbolic", _ ("No Samples"),
                          _ ("Record for longer, or sample more often:"));
      ps_page_offer_command (self, "perfscope-cli record -F 10000 -- PROGRAM");
    }
  return selection->matched.samples > 0;
}

void
ps_page_set_table (PsPage *self, PsTableView *table)
{
  ((PsPagePrivate *) ps_page_get_instance_private (self))->table = table;
}

PsTableView *
ps_page_get_table (PsPage *self)
{
  return ((PsPagePrivate *) ps_page_get_instance_private (self))->table;
}
