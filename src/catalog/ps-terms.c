#include "ps-terms.h"

#include <string.h>

#define MAX_TERMS_LENGTH 1024

static const char *const config_names[PS_N_CONFIGS] = { "config", "config1", "config2", "config3" };

static const struct
{
  PsCpuKind kind;
  const char *name, *format;
} core_fields[] = {
  { PS_CPU_INTEL, "event", "config:0-7" },
  { PS_CPU_INTEL, "umask", "config:8-15,40-47" },
  { PS_CPU_INTEL, "edge", "config:18" },
  { PS_CPU_INTEL, "pc", "config:19" },
  { PS_CPU_INTEL, "any", "config:21" },
  { PS_CPU_INTEL, "inv", "config:23" },
  { PS_CPU_INTEL, "cmask", "config:24-31" },
  { PS_CPU_INTEL, "in_tx", "config:32" },
  { PS_CPU_INTEL, "in_tx_cp", "config:33" },
  { PS_CPU_INTEL, "eq", "config:36" },
  { PS_CPU_INTEL, "offcore_rsp", "config1:0-63" },
  { PS_CPU_INTEL, "offmodule_rsp", "config1:0-63" },
  { PS_CPU_INTEL, "ldlat", "config1:0-15" },
  { PS_CPU_INTEL, "frontend", "config1:0-23" },
  { PS_CPU_AMD, "event", "config:0-7,32-35" },
  { PS_CPU_AMD, "umask", "config:8-15" },
  { PS_CPU_AMD, "edge", "config:18" },
  { PS_CPU_AMD, "inv", "config:23" },
  { PS_CPU_AMD, "cmask", "config:24-31" },
  { PS_CPU_ARM64, "event", "config:0-15" },
  { PS_CPU_POWER, "event", "config:0-51" },
  { PS_CPU_S390, "event", "config:0-63" },
  { PS_CPU_RISCV, "event", "config:0-47" },
};

const char *
ps_config_name (guint word)
{
  return config_names[word];
}

gboolean
ps_parse_number (const char *text, guint64 *value)
{
  const char *digits;
  guint base = 10;

  while (g_ascii_isspace (*text))
    text++;
  if (text[0] == '0' && g_ascii_tolower (text[1]) == 'x')
    {
      base = 16;
      text += 2;
    }

  *value = 0;
  for (digits = text; base == 16 ? g_ascii_isxdigit (*text) : g_ascii_isdigit (*text); text++)
    if (!g_uint64_checked_mul (value, *value, base) ||
        !g_uint64_checked_add (value, *value, g_ascii_xdigit_value (*text)))
      return FALSE;
  if (text == digits)
    return FALSE;

  /* A script that went through floating point writes 1 as 1.0. */
  if (base == 10 && text[0] == '.' && text[1] == '0')
    text += 1 + strspn (text + 1, "0");
  while (g_ascii_isspace (*text))
    text++;
  return *text == '\0';
}

static void
clear_term (gpointer data)
{
  PsTerm *term = data;

  g_free (term->name);
  g_free (term->text);
}

const PsTerm *
ps_terms_find (const GArray *terms, const char *name)
{
  for (guint i = 0; i < terms->len; i++)
    if (g_ascii_strcasecmp (g_array_index (terms, PsTerm, i).name, name) == 0)
      return &g_array_index (terms, PsTerm, i);
  return NULL;
}

GArray *
ps_terms_parse (const char *terms)
{
  GArray *result = g_array_new (FALSE, FALSE, sizeof (PsTerm));
  g_auto (GStrv) parts = g_strsplit (terms, ",", MAX_TERMS_LENGTH / 2);

  g_array_set_clear_func (result, clear_term);

  for (char **part = parts; *part != NULL; part++)
    {
      char *equals = strchr (*part, '=');
      PsTerm term = { 0 }, *earlier;

      if (equals != NULL)
        *equals = '\0';
      if (*g_strstrip (*part) == '\0')
        continue;

      term.name = g_strdup (*part);
      term.text = g_strdup (equals != NULL ? g_strstrip (equals + 1) : "1");
      term.numeric = ps_parse_number (term.text, &term.value);

      earlier = (PsTerm *) ps_terms_find (result, term.name);
      if (earlier != NULL)
        {
          clear_term (earlier);
          *earlier = term;
        }
      else
        g_array_append_val (result, term);
    }

  return result;
}

gboolean
ps_terms_are_plain (const char *terms)
{
  gsize length = strspn (terms, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.=,? ");

  return terms[length] == '\0' && length <= MAX_TERMS_LENGTH;
}

static void
clear_field (gpointer data)
{
  g_free (((PsLayoutField *) data)->name);
}

GArray *
ps_layout_new (void)
{
  GArray *layout = g_array_new (FALSE, FALSE, sizeof (PsLayoutField));

  g_array_set_clear_func (layout, clear_field);
  return layout;
}

GArray *
ps_layout_new_for_cpu (PsCpuKind kind)
{
  GArray *layout = kind != PS_CPU_UNKNOWN ? ps_layout_new () : NULL;

  for (guint i = 0; i < G_N_ELEMENTS (core_fields); i++)
    if (core_fields[i].kind == kind)
      ps_layout_add (layout, core_fields[i].name, core_fields[i].format);
  return layout;
}

static gboolean
find_config (const char *name, guint *word)
{
  for (*word = 0; *word < PS_N_CONFIGS; (*word)++)
    if (g_str_equal (name, config_names[*word]))
      return TRUE;
  return FALSE;
}

gboolean
ps_layout_add (GArray *layout, const char *name, const char *format)
{
  g_auto (GStrv) parts = g_strsplit_set (format, ":,", -1);
  PsLayoutField field = { 0 };

  if (g_strv_length (parts) < 2 || !find_config (parts[0], &field.word))
    return FALSE;

  for (char **range = parts + 1; *range != NULL; range++)
    {
      char *hyphen = strchr (*range, '-');
      guint64 first, last;

      if (hyphen != NULL)
        *hyphen = '\0';
      if (!ps_parse_number (*range, &first) ||
          !ps_parse_number (hyphen != NULL ? hyphen + 1 : *range, &last) || first > last ||
          last > 63)
        return FALSE;
      field.mask |= (G_MAXUINT64 >> (63 - last)) & (G_MAXUINT64 << first);
    }

  field.name = g_strdup (name);
  g_array_append_val (layout, field);
  return TRUE;
}

static gboolean
place_term (const GArray *layout, const PsTerm *term, guint64 config[PS_N_CONFIGS])
{
  guint64 rest = term->value;
  guint word;

  if (find_config (term->name, &word))
    {
      config[word] |= term->value;
      return TRUE;
    }

  for (guint i = 0; i < layout->len; i++)
    {
      const PsLayoutField *field = &g_array_index (layout, PsLayoutField, i);

      if (g_ascii_strcasecmp (field->name, term->name) != 0)
        continue;

      for (guint64 bits = field->mask; bits != 0; bits &= bits - 1, rest >>= 1)
        if (rest & 1)
          config[field->word] |= bits & -bits;
      break;
    }

  return rest == 0;
}

gboolean
ps_layout_encode (const GArray *layout, const char *terms, guint64 config[PS_N_CONFIGS])
{
  g_autoptr (GArray) parsed = ps_terms_parse (terms);

  memset (config, 0, PS_N_CONFIGS * sizeof *config);

  for (guint i = 0; i < parsed->len; i++)
    {
      const PsTerm *term = &g_array_index (parsed, PsTerm, i);

      if (g_str_equal (term->name, "period") || g_str_equal (term->name, "name"))
        continue;
      if (!term->numeric || !place_term (layout, term, config))
        return FALSE;
    }

  return TRUE;
}

guint64
ps_layout_field_extract (const PsLayoutField *self, const guint64 config[PS_N_CONFIGS])
{
  guint64 value = 0, next = 1;

  for (guint64 bits = self->mask; bits != 0; bits &= bits - 1, next <<= 1)
    if (config[self->word] & bits & -bits)
      value |= next;
  return value;
}

char *
ps_layout_field_format (const PsLayoutField *self)
{
  GString *out = g_string_new (config_names[self->word]);
  char separator = ':';

  for (guint bit = 0; bit < 64; bit++)
    {
      guint first = bit;

      if ((self->mask >> bit & 1) == 0)
        continue;
      while (bit < 63 && (self->mask >> (bit + 1) & 1) != 0)
        bit++;

      g_string_append_printf (out, "%c%u", separator, first);
      if (bit > first)
        g_string_append_printf (out, "-%u", bit);
      separator = ',';
    }

  return g_string_free (out, FALSE);
}
