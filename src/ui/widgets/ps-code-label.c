#include "ps-code-label.h"

/* A longer piece must be allowed to break, or it would set the label's width. */
#define MAX_PIECE 24

/* GTK also lays a label out at its least width, which with a character on each line is slow. */
#define MIN_CHARS 16

GtkWidget *
ps_wrapping_label_new (const char *text)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                       PANGO_WRAP_WORD_CHAR, "width-chars",
                       (int) MIN (g_utf8_strlen (text, -1) / 2, MIN_CHARS), NULL);
}

/* A no-break space would do, but the same texts go to terminals, files and the clipboard. */
static void
join_units (GtkLabel *label)
{
  static GRegex *quantity;
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autoptr (GMatchInfo) match = NULL;

  if (quantity == NULL)
    quantity = g_regex_new ("\\d (%|[mµn]?s\\b)|(?<!\\S)-[a-z]\\b", 0, 0, NULL);

  for (g_regex_match (quantity, gtk_label_get_text (label), 0, &match);
       g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      PangoAttribute *whole = pango_attr_allow_breaks_new (FALSE);
      int start, end;

      g_match_info_fetch_pos (match, 0, &start, &end);
      whole->start_index = start;
      whole->end_index = end;
      pango_attr_list_insert (attributes, whole);
    }
  gtk_label_set_attributes (label, attributes);
}

void
ps_widget_keep_units (GtkWidget *top)
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new ();

  g_ptr_array_add (widgets, top);
  for (guint i = 0; i < widgets->len; i++)
    {
      gpointer widget = widgets->pdata[i];

      for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
           child = gtk_widget_get_next_sibling (child))
        g_ptr_array_add (widgets, child);

      if (GTK_IS_LABEL (widget) && gtk_label_get_wrap (widget) &&
          gtk_label_get_attributes (widget) == NULL)
        {
          g_signal_connect (widget, "notify::label", G_CALLBACK (join_units), NULL);
          join_units (widget);
        }
    }
}

void
ps_label_wrap_as_code (GtkLabel *label)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  const char *text = gtk_label_get_text (label);

  /* A hyphen at the end of a line would read as part of the code. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));

  for (gsize start = 0, end; text[start] != '\0'; start = end)
    {
      /* The "./" of a path stays with its first name. */
      end = start + strspn (text + start, "./");
      end += strcspn (text + end, " ,/\n");
      if (text[end] == ',' || text[end] == '/')
        end++;

      if (end == start)
        end++;
      else if (end - start <= MAX_PIECE)
        {
          PangoAttribute *whole = pango_attr_allow_breaks_new (FALSE);

          whole->start_index = start;
          whole->end_index = end;
          pango_attr_list_insert (attributes, whole);
        }
    }

  gtk_label_set_attributes (label, attributes);
  gtk_widget_set_direction (GTK_WIDGET (label), GTK_TEXT_DIR_LTR);
}

void
ps_widget_draw_as_code (GtkWidget *widget)
{
  gtk_widget_set_direction (widget, GTK_TEXT_DIR_LTR);
  pango_context_set_language (gtk_widget_get_pango_context (widget),
                              pango_language_from_string (PS_CODE_LANGUAGE));
}

static char *
dup_monospace_family (GtkWidget *widget, PangoLanguage *language)
{
  PangoContext *context = gtk_widget_create_pango_context (widget);
  g_autoptr (PangoFontDescription) wanted = pango_font_description_from_string ("Monospace 10");
  g_autoptr (PangoFontDescription) found = NULL;
  g_autoptr (PangoFont) font = NULL;

  pango_context_set_language (context, language);
  font = pango_context_load_font (context, wanted);
  g_object_unref (context);
  if (font == NULL)
    return NULL;

  found = pango_font_describe (font);
  return g_strdup (pango_font_description_get_family (found));
}

char *
ps_dup_code_family (GtkWidget *widget)
{
  g_autofree char *local = dup_monospace_family (widget, pango_language_get_default ());
  g_autofree char *plain =
      dup_monospace_family (widget, pango_language_from_string (PS_CODE_LANGUAGE));

  return g_strcmp0 (local, plain) != 0 ? g_steal_pointer (&plain) : NULL;
}
