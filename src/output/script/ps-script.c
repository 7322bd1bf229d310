#include "ps-script-private.h"

#include "ps-choice.h"

/* In the order of PsScriptFields. */
#define FIELDS                                                                                     \
  "comm|pid|tid|cpu|time|period|event|trace|addr|data_src|weight|ip|sym|symoff|dso|srcline|"       \
  "brstack|brstacksym|bpf-output|iregs|uregs|misc"

gboolean
ps_script_options_parse_fields (PsScriptOptions *self, const char *list, GError **error)
{
  g_auto (GStrv) words = g_strsplit (list, ",", -1);

  for (char **word = words; *word != NULL; word++)
    {
      char sign = **word;
      const char *name = *word + (sign == '+' || sign == '-');
      guint index = 0;

      if (!ps_parse_choice ("--fields", name, FIELDS, 0, &index, error))
        return FALSE;

      *(sign == '+' ? &self->added : sign == '-' ? &self->removed : &self->only) |= 1U << index;
    }

  return TRUE;
}

gboolean
ps_script_foreach (const PsSelection *selection,
                   PsTypeLayout *payload_type,
                   PsReadFlags flags,
                   PsSampleRecordFunc func,
                   gpointer data,
                   GError **error)
{
  g_autoptr (GArray) kept = ps_selection_list_rows (selection);
  const guint32 *rows = (const guint32 *) kept->data;
  g_autoptr (PsPayloadDecoder) decoder = NULL;

  if (selection->samples != &selection->profile->samples)
    {
      const PsSampleRecord none = { 0 };

      for (guint i = 0; i < kept->len; i++)
        if (!func (rows[i], &none, data))
          break;
      return TRUE;
    }

  decoder = ps_payload_decoder_new (selection->profile, payload_type);
  return ps_payload_decoder_foreach (decoder, rows, kept->len, flags, func, data, NULL, error);
}

const char *
ps_script_event_name (const PsSelection *selection, guint32 row)
{
  const PsProfile *profile = selection->profile;

  return selection->samples == &profile->samples ? profile->events[profile->samples.event[row]].name
                                                 : selection->event_key;
}

PsSiteTexts
ps_site_texts (const PsProfile *profile)
{
  return (PsSiteTexts){ g_new0 (GBytes *, profile->n_sites), profile->n_sites };
}

void
ps_site_texts_clear (PsSiteTexts *self)
{
  for (guint32 i = 0; i < self->n; i++)
    g_clear_pointer (&self->texts[i], g_bytes_unref);
  g_free (self->texts);
}
