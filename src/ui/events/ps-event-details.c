#include "config.h"

#include "ps-event-details.h"

#include <glib/gi18n.h>

#include "ps-code-label.h"
#include "ps-event-facts.h"
#include "ps-metric.h"

/* Wrapping more text than this would hold up the arrow keys. */
#define MAX_TEXT 4000
#define MAX_LINKS 80

static GtkWidget *
new_label (const char *text, const char *style)
{
  gboolean too_long = g_utf8_strlen (text, -1) > MAX_TEXT;
  g_autofree char *start = too_long ? g_utf8_substring (text, 0, MAX_TEXT) : g_strdup (text);
  g_autofree char *shown = g_strconcat (start, too_long ? "…" : NULL, NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  GtkWidget *label;

  /* A hyphen at the end of a line would read as a part of a name. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  label = ps_wrapping_label_new (shown);
  g_object_set (label, "selectable", TRUE, "focusable", FALSE, "hexpand", TRUE, "attributes",
                attributes, NULL);
  if (style != NULL)
    gtk_widget_add_css_class (label, style);
  return label;
}

static void
add_fact (GtkGrid *grid, int row, const char *title, GtkWidget *value)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 1.0, "yalign", 0.0, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_grid_attach (grid, label, 0, row, 1, 1);
  gtk_grid_attach (grid, value, 1, row, 1, 1);
}

static GtkWidget *
new_facts (const PsCatalogEntry *entry, const PsCatalog *catalog)
{
  g_autoptr (GArray) facts = ps_catalog_entry_list_facts (entry, catalog);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 6, NULL);

  for (guint i = 0; i < facts->len;)
    {
      const PsFact *fact = &g_array_index (facts, PsFact, i);
      g_autoptr (GString) text = g_string_new (fact->text);
      GtkWidget *value;

      for (i++; i < facts->len && *g_array_index (facts, PsFact, i).title == '\0'; i++)
        g_string_append_printf (text, "\n%s", g_array_index (facts, PsFact, i).text);

      value = new_label (text->str, fact->is_code ? "monospace" : NULL);
      if (fact->is_code)
        ps_label_wrap_as_code (GTK_LABEL (value));
      add_fact (grid, i, fact->title, value);
    }

  return GTK_WIDGET (grid);
}

static gboolean
on_link_activated (GtkWidget *label, const char *uri)
{
  g_autofree char *target = g_uri_unescape_string (uri, NULL);
  g_auto (GStrv) parts = g_strsplit (target, "\n", 2);

  gtk_widget_activate_action (label, "events.show", "(ss)", parts[0], parts[1]);
  return TRUE;
}

static void
append_link (GString *markup, const char *text, const PsCatalogEntry *target)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);
  g_autofree char *place =
      target != NULL ? g_strconcat (target->pmu, "\n", target->name, NULL) : NULL;
  g_autofree char *uri = target != NULL ? g_uri_escape_string (place, NULL, FALSE) : NULL;

  if (markup->len > 0)
    g_string_append_c (markup, '\n');
  if (target != NULL)
    g_string_append_printf (markup, "<a href=\"%s\">%s</a>", uri, escaped);
  else
    g_string_append (markup, escaped);
}

static void
add_related (GtkBox *box, const PsCatalogEntry *entry, const PsCatalog *catalog)
{
  g_autoptr (GPtrArray) related =
      entry->is_metric ? ps_metric_list_events ((const PsMetric *) entry, catalog)
                       : ps_catalog_list_metrics_using (catalog, (const PsPmuEvent *) entry);
  g_autoptr (GString) markup = g_string_new (NULL);
  GtkWidget *links;

  if (related->len == 0)
    return;

  for (guint i = 0; i < MIN (related->len, MAX_LINKS); i++)
    {
      const PsEventUse *use = related->pdata[i];
      const PsCatalogEntry *metric = related->pdata[i];

      if (entry->is_metric)
        append_link (markup, use->name, (const PsCatalogEntry *) use->event);
      else
        append_link (markup, metric->name, metric);
    }

  if (related->len > MAX_LINKS)
    {
      guint rest = related->len - MAX_LINKS;
      g_autofree char *more = g_strdup_printf (ngettext ("and %u more", "and %u more", rest), rest);

      append_link (markup, more, NULL);
    }

  links = g_object_new (GTK_TYPE_LABEL, "use-markup", TRUE, "label", markup->str, "xalign", 0.0,
                        "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  g_signal_connect (links, "activate-link", G_CALLBACK (on_link_activated), NULL);

  gtk_box_append (
      box, new_label (entry->is_metric ? _ ("Events Needed") : _ ("Used by Metrics"), "heading"));
  gtk_box_append (box, links);
}

GtkWidget *
ps_event_details_new (const PsCatalogEntry *entry, const PsCatalog *catalog)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 12,
                              "margin-start", 18, "margin-end", 18, "margin-top", 12,
                              "margin-bottom", 18, NULL);
  GtkBox *heading = g_object_new (GTK_TYPE_BOX, "spacing", 6, NULL);
  const char *copy_title = entry->is_metric ? _ ("Copy Event Specs") : _ ("Copy Event Spec");
  GtkWidget *copy = g_object_new (GTK_TYPE_BUTTON, "icon-name", "edit-copy-symbolic", "action-name",
                                  "events.copy-spec", "tooltip-text", copy_title, "has-frame",
                                  FALSE, "valign", GTK_ALIGN_START, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (copy), GTK_ACCESSIBLE_PROPERTY_LABEL, copy_title,
                                  -1);
  gtk_box_append (heading, new_label (entry->name, "title-4"));
  gtk_box_append (heading, copy);
  gtk_box_append (box, GTK_WIDGET (heading));

  if (*entry->brief != '\0' && !ps_catalog_entry_has_fields (entry) &&
      g_ascii_strncasecmp (entry->details, entry->brief, strlen (entry->brief)) != 0)
    gtk_box_append (box, new_label (entry->brief, NULL));
  if (*entry->details != '\0')
    gtk_box_append (box, new_label (entry->details, NULL));

  gtk_box_append (box, new_facts (entry, catalog));
  add_related (box, entry, catalog);
  return GTK_WIDGET (box);
}
