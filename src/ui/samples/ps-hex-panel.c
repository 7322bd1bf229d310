#include "config.h"

#include "ps-hex-panel.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-fields.h"
#include "ps-format.h"
#include "ps-hex.h"
#include "ps-text.h"

#define MAX_STRING_BYTES 256

typedef enum
{
  READ_INTEGER,
  READ_FLOAT,
  READ_STRING,
} ReadingKind;

static const struct
{
  const char *label;
  ReadingKind kind;
  guint size;
  int column, row;
} readings[] = {
  { N_ ("8-bit"), READ_INTEGER, 1, 0, 0 },  { N_ ("32-bit"), READ_INTEGER, 4, 2, 0 },
  { N_ ("16-bit"), READ_INTEGER, 2, 0, 1 }, { N_ ("64-bit"), READ_INTEGER, 8, 2, 1 },
  { N_ ("Float"), READ_FLOAT, 4, 0, 2 },    { N_ ("Double"), READ_FLOAT, 8, 2, 2 },
  { N_ ("String"), READ_STRING, 1, 0, 3 },
};

struct _PsHexPanel
{
  AdwBin parent_instance;

  PsHexView *view;
  GtkLabel *title, *status;
  GtkWidget *entry, *readings;
  GMenuModel *menu;
  GtkLabel *values[G_N_ELEMENTS (readings)];

  gboolean big_endian;
  gboolean going_to; /* the entry takes an offset, and not something to find */
};

G_DEFINE_FINAL_TYPE (PsHexPanel, ps_hex_panel, ADW_TYPE_BIN)

/* Numbers are read from the start of the selection, whatever its length. A string is the selection,
 * or, from a single byte, all up to the next NUL. */
static char *
read_as (PsHexPanel *self, guint index, const guint8 *data, gsize left, gsize selected)
{
  guint size = readings[index].size;
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  guint64 number, sign = G_GUINT64_CONSTANT (1) << (size * 8 - 1);

  if (size > left || (readings[index].kind == READ_STRING && *data == '\0'))
    return g_strdup ("—");
  if (readings[index].kind == READ_FLOAT)
    return g_strdup (
        ps_real_to_string (buffer, ps_read_float (data, size, self->big_endian), size));
  if (readings[index].kind == READ_STRING)
    return ps_text_sanitize (
        (const char *) data,
        strnlen ((const char *) data, MIN (selected > 1 ? selected : left, MAX_STRING_BYTES)));

  number = ps_read_number (data, size, self->big_endian);
  if ((number & sign) == 0)
    return g_strdup_printf ("%" G_GUINT64_FORMAT, number);
  return g_strdup_printf ("%" G_GUINT64_FORMAT " / %" G_GINT64_FORMAT, number,
                          (gint64) (number | ~(sign - 1)));
}

static void
on_selection_changed (PsHexPanel *self)
{
  static const char *const actions[] = { "hex.copy",       "hex.copy-text", "hex.copy-dump",
                                         "hex.select-all", "hex.find",      "hex.go-to" };
  gsize size, start;
  const guint8 *data = ps_hex_view_get_data (self->view, &size);
  guint length = ps_hex_view_get_selection (self->view, &start);
  g_autofree char *count = ps_format_count (length > 0 ? length : size);
  g_autofree char *status =
      length > 0 ? g_strdup_printf (ngettext ("%s byte at 0x%x", "%s bytes at 0x%x", length), count,
                                    (guint) start)
                 : g_strdup_printf (ngettext ("%s byte", "%s bytes", size), count);

  gtk_label_set_text (self->status, status);
  gtk_widget_set_visible (self->readings, length > 0);
  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), actions[i], size > 0);

  for (guint i = 0; length > 0 && i < G_N_ELEMENTS (readings); i++)
    {
      g_autofree char *text = read_as (self, i, data + start, size - start, length);

      gtk_label_set_text (self->values[i], text);
      gtk_widget_set_tooltip_text (GTK_WIDGET (self->values[i]), text);
    }
}

static void
on_menu_requested (PsHexPanel *self, double x, double y)
{
  ps_popup_menu (GTK_WIDGET (self->view), self->menu, x, y);
}

/* With no selection, all of the bytes are copied. */
static void
copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsHexPanel *self = PS_HEX_PANEL (widget);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size, start;
  const guint8 *data = ps_hex_view_get_data (self->view, &size);
  gsize length = ps_hex_view_get_selection (self->view, &start);
  gsize end = length > 0 ? start + length : size;
  PsHexLayout layout = ps_hex_layout (size, ps_hex_view_get_bytes_per_line (self->view));

  start = length > 0 ? start : 0;

  if (g_str_equal (action, "hex.copy-dump"))
    for (gsize at = start; at < end; at += layout.bytes_per_line)
      {
        ps_hex_layout_append_line (&layout, text, data, end, at);
        g_string_append_c (text, '\n');
      }
  else if (g_str_equal (action, "hex.copy-text"))
    for (gsize at = start; at < end; at++)
      g_string_append_c (text, g_ascii_isprint (data[at]) ? data[at] : '.');
  else
    for (gsize at = start; at < end; at++)
      g_string_append_printf (text, at > start ? " %02x" : "%02x", data[at]);

  ps_copy_text (widget, text->str);
}

static void
select_all (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_hex_view_select (PS_HEX_PANEL (widget)->view, 0, G_MAXSIZE, TRUE);
}

/* The bytes that @text spells in pairs of digits; none when it is anything else. */
static GByteArray *
parse_hex (const char *text)
{
  GByteArray *bytes = g_byte_array_new ();

  for (text += g_str_has_prefix (text, "0x") ? 2 : 0; *text != '\0'; text++)
    if (g_ascii_isxdigit (text[0]) && g_ascii_isxdigit (text[1]))
      {
        guint8 byte = g_ascii_xdigit_value (text[0]) << 4 | g_ascii_xdigit_value (text[1]);

        g_byte_array_append (bytes, &byte, 1);
        text++;
      }
    else if (*text != ' ')
      return g_byte_array_set_size (bytes, 0);

  return bytes;
}

/* Looks for the entry's text, and for the bytes that it spells, once round from the selection.
 * With a @step of zero, a match at the selection stays. */
static gboolean
find (PsHexPanel *self, int step)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->entry));
  g_autoptr (GByteArray) bytes = parse_hex (text);
  gsize size, at, length = strlen (text);
  const guint8 *data = ps_hex_view_get_data (self->view, &size);

  if (ps_hex_view_get_selection (self->view, &at) > 0)
    at += size + step;

  for (gsize i = 0; i < size && length > 0; i++, at += step < 0 ? size - 1 : 1)
    {
      gsize left = size - (at %= size);
      gboolean as_bytes =
          bytes->len > 0 && bytes->len <= left && memcmp (data + at, bytes->data, bytes->len) == 0;

      if (as_bytes ||
          (length <= left && g_ascii_strncasecmp ((const char *) data + at, text, length) == 0))
        {
          ps_hex_view_select (self->view, at, as_bytes ? bytes->len : length, TRUE);
          return TRUE;
        }
    }

  return FALSE;
}

/* Offsets are hexadecimal, as the view shows them. */
static gboolean
go_to (PsHexPanel *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->entry));
  char *end;
  guint64 offset = g_ascii_strtoull (text, &end, 16);
  gsize size;

  ps_hex_view_get_data (self->view, &size);
  if (end == text || *end != '\0' || offset >= size)
    return FALSE;

  ps_hex_view_select (self->view, offset, 1, TRUE);
  return TRUE;
}

static gboolean
follow_entry (PsHexPanel *self, int step)
{
  gboolean ok = *gtk_editable_get_text (GTK_EDITABLE (self->entry)) == '\0' ||
                (self->going_to ? go_to (self) : find (self, step));

  if (ok)
    gtk_widget_remove_css_class (self->entry, "error");
  else
    {
      gtk_widget_add_css_class (self->entry, "error");
      gtk_label_set_text (self->status, self->going_to ? _ ("No such offset") : _ ("Not found"));
    }
  return ok;
}

static void
close_entry (PsHexPanel *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
  gtk_widget_set_visible (self->entry, FALSE);
}

static void
on_entry_changed (PsHexPanel *self)
{
  on_selection_changed (self);
  follow_entry (self, 0);
}

static void
on_entry_activated (PsHexPanel *self)
{
  if (follow_entry (self, 1) && self->going_to)
    close_entry (self);
}

static void
find_next (PsHexPanel *self)
{
  follow_entry (self, 1);
}

static void
find_previous (PsHexPanel *self)
{
  follow_entry (self, -1);
}

static void
open_entry (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsHexPanel *self = PS_HEX_PANEL (widget);
  gboolean going_to = g_str_equal (action, "hex.go-to");
  const char *label = going_to ? _ ("Offset in hex") : _ ("Text or hex bytes");

  if (going_to == self->going_to && gtk_widget_get_visible (self->entry))
    {
      close_entry (self);
      return;
    }

  if (going_to != self->going_to)
    gtk_editable_set_text (GTK_EDITABLE (self->entry), "");
  self->going_to = going_to;
  g_object_set (self->entry, "placeholder-text", label, "visible", TRUE, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  label, -1);
  gtk_widget_grab_focus (self->entry);
  gtk_editable_select_region (GTK_EDITABLE (self->entry), 0, -1);
}

static void
ps_hex_panel_class_init (PsHexPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (PS_TYPE_HEX_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-hex-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, PsHexPanel, view);
  gtk_widget_class_bind_template_child (widget_class, PsHexPanel, title);
  gtk_widget_class_bind_template_child (widget_class, PsHexPanel, status);
  gtk_widget_class_bind_template_child (widget_class, PsHexPanel, entry);
  gtk_widget_class_bind_template_child (widget_class, PsHexPanel, readings);
  gtk_widget_class_bind_template_child (widget_class, PsHexPanel, menu);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_menu_requested);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_activated);
  gtk_widget_class_bind_template_callback (widget_class, find_next);
  gtk_widget_class_bind_template_callback (widget_class, find_previous);
  gtk_widget_class_bind_template_callback (widget_class, close_entry);

  gtk_widget_class_install_action (widget_class, "hex.copy", NULL, copy);
  gtk_widget_class_install_action (widget_class, "hex.copy-text", NULL, copy);
  gtk_widget_class_install_action (widget_class, "hex.copy-dump", NULL, copy);
  gtk_widget_class_install_action (widget_class, "hex.select-all", NULL, select_all);
  gtk_widget_class_install_action (widget_class, "hex.find", NULL, open_entry);
  gtk_widget_class_install_action (widget_class, "hex.go-to", NULL, open_entry);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "hex.copy", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_slash, 0, "hex.find", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_l, GDK_CONTROL_MASK, "hex.go-to",
                                       NULL);
}

static void
ps_hex_panel_init (PsHexPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  for (guint i = 0; i < G_N_ELEMENTS (readings); i++)
    {
      GtkWidget *label =
          g_object_new (GTK_TYPE_LABEL, "label", _ (readings[i].label), "xalign", 0.0, NULL);
      GtkWidget *value = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "selectable", TRUE,
                                       "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 13,
                                       "hexpand", readings[i].column > 0, NULL);

      self->values[i] = GTK_LABEL (value);
      gtk_widget_add_css_class (label, "dim-label");
      gtk_widget_set_direction (value, GTK_TEXT_DIR_LTR);
      gtk_widget_set_focusable (value, FALSE);
      gtk_grid_attach (GTK_GRID (self->readings), label, readings[i].column, readings[i].row, 1, 1);
      gtk_grid_attach (GTK_GRID (self->readings), value, readings[i].column + 1, readings[i].row,
                       readings[i].kind == READ_STRING ? 3 : 1, 1);
    }
}

PsHexView *
ps_hex_panel_get_view (PsHexPanel *self)
{
  return self->view;
}

void
ps_hex_panel_set_title (PsHexPanel *self, const char *title)
{
  gtk_label_set_text (self->title, title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
}

void
ps_hex_panel_add_tools (PsHexPanel *self, GtkWidget *widget)
{
  GtkWidget *status = GTK_WIDGET (self->status);

  gtk_box_insert_child_after (GTK_BOX (gtk_widget_get_parent (status)), widget, status);
}

void
ps_hex_panel_set_bytes (PsHexPanel *self, GBytes *bytes, gboolean big_endian)
{
  self->big_endian = big_endian;
  ps_hex_view_set_bytes (self->view, bytes);
}
