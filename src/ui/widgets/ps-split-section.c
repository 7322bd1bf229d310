#include "config.h"

#include "ps-split-section.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *box, *heading, *title, *frame, *view, *only_self, *note;
  gboolean on_overview;
} PsSplitSectionPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PsSplitSection, ps_split_section, PS_TYPE_PAGE)

typedef struct
{
  PsSplitFunc split;
  PsScope scope;
} Request;

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return request->split (selection, request->scope, cancellable);
}

static void
ps_split_section_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, ps_page_apply_result, g_free, g_object_unref };
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (PS_SPLIT_SECTION (page));
  Request request = { PS_SPLIT_SECTION_GET_CLASS (page)->split, { PS_NONE } };

  if (!priv->on_overview)
    request.scope = (PsScope){ ps_session_get_function (ps_page_get_session (page)),
                               gtk_check_button_get_active (GTK_CHECK_BUTTON (priv->only_self)) };
  if (!priv->on_overview || (changes & PS_CHANGE_SELECTION))
    ps_page_compute (page, &job, g_memdup2 (&request, sizeof request));
}

static void
on_scope_toggled (PsPage *page)
{
  ps_page_invalidate (page, PS_CHANGE_FUNCTION);
}

static void
ps_split_section_root (GtkWidget *widget)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (PS_SPLIT_SECTION (widget));

  GTK_WIDGET_CLASS (ps_split_section_parent_class)->root (widget);

  /* The details pane is no part of any page. */
  priv->on_overview =
      gtk_widget_get_ancestor (gtk_widget_get_parent (widget), PS_TYPE_PAGE) != NULL;
  gtk_widget_add_css_class (priv->box, priv->on_overview ? "on-overview" : "in-details");
  if (priv->on_overview)
    gtk_widget_add_css_class (priv->frame, "card");
}

static void
ps_split_section_class_init (PsSplitSectionClass *klass)
{
  GTK_WIDGET_CLASS (klass)->root = ps_split_section_root;
  PS_PAGE_CLASS (klass)->update = ps_split_section_update;
}

/* The bindings end with the result. Those of a GtkExpression would warn in GTK 4.8 when the section
 * goes first. */
static void
bind_result (PsSplitSection *self)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (self);
  PsSplit *split = ps_page_get_result (PS_PAGE (self));

  if (split == NULL)
    return;

  g_object_bind_property (split, "table", priv->view, "table", G_BINDING_SYNC_CREATE);
  g_object_bind_property (split, "has-rows", priv->frame, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property (split, "has-callees", priv->only_self, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property (split, "note", priv->note, "label", G_BINDING_SYNC_CREATE);
  g_object_bind_property (split, "has-note", priv->note, "visible", G_BINDING_SYNC_CREATE);
}

static void
ps_split_section_init (PsSplitSection *self)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (self);

  priv->box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  priv->heading = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  priv->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                              PANGO_ELLIPSIZE_END, NULL);
  priv->view = ps_table_view_new ();
  priv->frame = g_object_new (ADW_TYPE_BIN, "child", priv->view, "overflow", GTK_OVERFLOW_HIDDEN,
                              "visible", FALSE, NULL);
  priv->only_self = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("Leave out callees"),
                                  "visible", FALSE, NULL);
  priv->note = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "max-width-chars", 20,
                             "visible", FALSE, NULL);

  gtk_widget_add_css_class (priv->box, "split-section");
  gtk_widget_add_css_class (priv->title, "heading");
  gtk_widget_add_css_class (priv->note, "caption");
  gtk_widget_add_css_class (priv->note, "dim-label");
  gtk_widget_set_hexpand (priv->box, FALSE);
  ps_table_view_show_all_rows (PS_TABLE_VIEW (priv->view));
  g_signal_connect_swapped (priv->only_self, "toggled", G_CALLBACK (on_scope_toggled), self);

  g_signal_connect (self, "notify::result", G_CALLBACK (bind_result), NULL);

  gtk_box_append (GTK_BOX (priv->heading), priv->title);
  gtk_box_append (GTK_BOX (priv->box), priv->heading);
  gtk_box_append (GTK_BOX (priv->box), priv->frame);
  gtk_box_append (GTK_BOX (priv->box), priv->only_self);
  gtk_box_append (GTK_BOX (priv->box), priv->note);
  ps_page_set_child (PS_PAGE (self), priv->box);
}

void
ps_split_section_setup (PsSplitSection *self, const char *title, GtkWidget *control)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (self);

  gtk_label_set_text (GTK_LABEL (priv->title), title);
  gtk_box_append (GTK_BOX (priv->heading), control);
  g_object_set (priv->view, "label", title, NULL);
}
