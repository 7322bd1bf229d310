#include "config.h"

#include "ps-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-cost-output.h"
#include "ps-format.h"

#define MAX_ALIASES 5

void
ps_value_set_count (PsValue *self, guint64 count)
{
  self->known = TRUE;
  self->count = count;
}

void
ps_value_set_id (PsValue *self, gint64 id)
{
  self->known = TRUE;
  self->id = id;
}

void
ps_value_set_real (PsValue *self, double real)
{
  self->known = isfinite (real) != 0;
  self->real = self->bar = self->known ? real : 0;
}

void
ps_value_set_share (PsValue *self, const PsSelection *selection, PsCost cost)
{
  ps_value_set_real (self, ps_selection_share (selection, cost));
  self->dim = cost.samples == 0;

  if (self->purpose == PS_PURPOSE_TOOLTIP)
    {
      g_autofree char *value = ps_format_cost (selection, cost);
      g_autofree char *samples = ps_format_value (cost.samples, PS_UNIT_SAMPLES);

      self->tooltip = selection->unit == PS_UNIT_SAMPLES || !ps_cost_has_samples (selection)
                          ? g_steal_pointer (&value)
                          : g_strjoin ("\n", value, samples, NULL);
    }
}

static char *
describe_function (const PsProfile *profile, const PsFunction *function)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s\n%s", function->signature, profile->dsos[function->dso].name);
  if (function->file != PS_NONE)
    g_string_append_printf (text, "\n%s:%u", profile->files[function->file], function->line);

  if (function->aliases != NULL)
    {
      g_auto (GStrv) names = g_strsplit (function->aliases, "\n", MAX_ALIASES + 1);
      g_autofree char *list = NULL;

      if (g_strv_length (names) > MAX_ALIASES)
        {
          g_free (names[MAX_ALIASES]);
          names[MAX_ALIASES] = g_strdup ("…");
        }
      list = g_strjoinv (", ", names);
      g_string_append_printf (g_string_append_c (text, '\n'), _ ("Also named: %s"), list);
    }
  return g_string_free (text, FALSE);
}

void
ps_value_set_function (PsValue *self, const PsProfile *profile, guint32 id, gboolean inlined)
{
  const PsFunction *function = &profile->functions[id];

  self->text = g_strdup (function->name);
  self->inlined = inlined;
  self->dim = !function->named;
  if (self->purpose == PS_PURPOSE_TOOLTIP && id >= PS_N_FIXED_FUNCTIONS)
    self->tooltip = describe_function (profile, function);
}

void
ps_value_clear (PsValue *self)
{
  g_free (self->text);
  g_free (self->tooltip);
  g_free (self->detail);
  *self = (PsValue){ 0 };
}

static char *
format_number (const PsValue *self, const PsColumn *column)
{
  switch (column->type)
    {
    case PS_VALUE_BOOL:
      return g_strdup (self->count ? "✓" : "");
    case PS_VALUE_ADDRESS:
      return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", self->count);
    case PS_VALUE_ID:
      return g_strdup_printf ("%" G_GINT64_FORMAT, self->id);
    case PS_VALUE_AMOUNT:
      return ps_format_value (self->count, column->unit);
    case PS_VALUE_TIME:
      return ps_format_timestamp (self->count);
    case PS_VALUE_PERCENT:
    case PS_VALUE_FRACTION:
      return ps_format_share (self->real);
    case PS_VALUE_REAL:
      return g_strdup_printf ("%.1f", self->real);
    default:
      return ps_format_count (self->count);
    }
}

void
ps_value_format (PsValue *self, const PsColumn *column)
{
  if (self->text == NULL && self->known)
    self->text = format_number (self, column);
  else if (self->text == NULL && ps_column_is_numeric (column))
    {
      self->text = g_strdup ("—");
      self->dim = TRUE;
    }
}

char *
ps_value_dup_label (const PsValue *self)
{
  const char *text = self->text != NULL ? self->text : "";

  /* Translators: %s is the name of a function */
  return g_strdup_printf (self->inlined    ? _ ("%s (inlined)")
                          : self->inferred ? _ ("%s (inferred)")
                                           : "%s",
                          text);
}

G_DEFINE_BOXED_TYPE (PsTable, ps_table, ps_table_ref, ps_table_unref)

PsTable *
ps_table_new (guint n_rows, PsValueFunc func, gpointer data, GDestroyNotify destroy)
{
  PsTable *self = g_atomic_rc_box_new (PsTable);

  *self = (PsTable){ .n_rows = n_rows, .func = func, .data = data, .destroy = destroy };
  return self;
}

PsTable *
ps_table_ref (PsTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_table (gpointer data)
{
  PsTable *self = data;

  for (guint i = 0; i < self->n_columns; i++)
    {
      g_free ((char *) self->columns[i].key);
      g_free ((char *) self->columns[i].title);
    }
  g_free (self->columns);
  if (self->destroy != NULL)
    self->destroy (self->data);
}

void
ps_table_unref (PsTable *self)
{
  g_atomic_rc_box_release_full (self, clear_table);
}

PsColumn *
ps_table_add_column (PsTable *self, const PsColumn *column)
{
  PsColumn *copy;

  self->columns = g_renew (PsColumn, self->columns, self->n_columns + 1);
  copy = &self->columns[self->n_columns++];
  *copy = *column;
  copy->key = g_strdup (column->key);
  copy->title = g_strdup (column->title != NULL && *column->title != '\0' ? _ (column->title) : "");
  return copy;
}

void
ps_table_get (
    const PsTable *self, guint row, const PsColumn *column, PsPurpose purpose, PsValue *value)
{
  *value = (PsValue){ .purpose = purpose };
  self->func (self->data, row, column->id, value);
}
