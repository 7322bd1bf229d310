#include "config.h"

#include "ps-split-section.h"

#include <glib/gi18n.h>

#include "ps-format.h"

typedef struct
{
  char *cells[PS_SPLIT_MAX_COLUMNS];
  char *tooltip;
  double share;
} Row;

typedef struct
{
  GtkWidget *box, *heading, *title, *frame, *only_self, *note;
  PsTableView *view;
  PsSplitTable *table;
  gboolean on_overview;
} PsSplitSectionPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PsSplitSection, ps_split_section, PS_TYPE_PAGE)

typedef struct
{
  const PsSplitSectionClass *klass;
  PsScope scope;
} Request;

void
ps_split_table_add (
    PsSplitTable *self, char *name, double share, char *third, char *fourth, char *tooltip)
{
  Row row = { { name, ps_format_share (share), third, fourth }, tooltip, share };

  g_array_append_val (self->rows, row);
}

static void
row_clear (gpointer data)
{
  Row *row = data;

  for (guint i = 0; i < PS_SPLIT_MAX_COLUMNS; i++)
    g_free (row->cells[i]);
  g_free (row->tooltip);
}

static void
table_free (gpointer data)
{
  PsSplitTable *table = data;

  g_array_unref (table->rows);
  g_free (table->note);
  g_free (table);
}

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  PsSplitTable *table = g_new0 (PsSplitTable, 1);

  table->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_array_set_clear_func (table->rows, row_clear);
  request->klass->fill (table, selection, request->scope, cancellable);
  return table;
}

static void
sync_columns (PsSplitSectionPrivate *priv)
{
  static const PsColumnKind kinds[] = { PS_COLUMN_TEXT, PS_COLUMN_COST, PS_COLUMN_NUMBER,
                                        PS_COLUMN_NUMBER };
  const PsColumnFlags flags[] = { PS_COLUMN_EXPANDS, priv->on_overview ? PS_COLUMN_EXPANDS : 0, 0,
                                  PS_COLUMN_OPTIONAL };
  const guint widths[] = { 12, 7, priv->on_overview ? 10 : 6, 10 };

  for (guint i = 0; i < PS_SPLIT_MAX_COLUMNS; i++)
    {
      GtkColumnViewColumn *column = ps_table_view_get_column (priv->view, i);

      if (i < priv->table->n_columns && column == NULL)
        ps_table_view_add_column (priv->view, i, priv->table->titles[i], kinds[i], widths[i],
                                  flags[i]);
      else if (i < priv->table->n_columns)
        gtk_column_view_column_set_title (column, priv->table->titles[i]);
      else if (column != NULL)
        ps_table_view_remove_column (priv->view, i);
    }
}

static void
apply (gpointer owner, gpointer result, const GError *error)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (owner);
  PsSplitTable *table = result;

  g_clear_pointer (&priv->table, table_free);
  priv->table = table;

  sync_columns (priv);
  ps_table_view_set_n_rows (priv->view, table->rows->len);

  gtk_label_set_text (GTK_LABEL (priv->note), table->note != NULL ? table->note : "");
  gtk_widget_set_visible (priv->note, table->note != NULL);
  gtk_widget_set_visible (priv->frame, table->rows->len > 0);
  gtk_widget_set_visible (priv->only_self, table->has_callees);
}

static void
fill_cell (gpointer item, guint index, guint column, PsCell *cell, gpointer data)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (data);
  const Row *row;

  if (priv->table == NULL || index >= priv->table->rows->len)
    return;

  row = &g_array_index (priv->table->rows, Row, index);
  cell->text = g_strdup (row->cells[column] != NULL ? row->cells[column] : "");
  cell->share = row->share;
  if (cell->wants_tooltip)
    cell->tooltip = g_strdup (row->tooltip);
}

static void
ps_split_section_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, g_free, table_free };
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (PS_SPLIT_SECTION (page));
  Request request = { PS_SPLIT_SECTION_GET_CLASS (page), { PS_NONE } };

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
ps_split_section_finalize (GObject *object)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (PS_SPLIT_SECTION (object));

  g_clear_pointer (&priv->table, table_free);

  G_OBJECT_CLASS (ps_split_section_parent_class)->finalize (object);
}

static void
ps_split_section_class_init (PsSplitSectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_split_section_finalize;
  GTK_WIDGET_CLASS (klass)->root = ps_split_section_root;
  PS_PAGE_CLASS (klass)->update = ps_split_section_update;
}

static void
ps_split_section_init (PsSplitSection *self)
{
  PsSplitSectionPrivate *priv = ps_split_section_get_instance_private (self);

  priv->box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  priv->heading = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  priv->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                              PANGO_ELLIPSIZE_END, NULL);
  priv->view = PS_TABLE_VIEW (ps_table_view_new ());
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
  ps_table_view_show_all_rows (priv->view);
  g_signal_connect_swapped (priv->only_self, "toggled", G_CALLBACK (on_scope_toggled), self);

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

  ps_table_view_setup (priv->view, title, fill_cell, self);
}
