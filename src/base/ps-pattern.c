#include "config.h"

#include "ps-pattern.h"

#include <glib/gi18n.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A step is an item of the pattern, or a few bytes that one has run over. */
#define FREE_STEPS 50000000
#define STEPS_PER_BYTE 32
#define BYTES_PER_STEP 8

struct _PsPattern
{
  pcre2_code *code;
  pcre2_match_context *context;
  pcre2_match_data *match;
  gint64 steps_left;
  gssize position;
};

static int
count_step (pcre2_callout_block *block, void *data)
{
  PsPattern *self = data;
  gssize position = (gssize) block->current_position;

  self->steps_left -= 1 + MAX (position - self->position, 0) / BYTES_PER_STEP;
  self->position = position;
  return self->steps_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

PsPattern *
ps_pattern_new (const char *text, gboolean ignore_case, GError **error)
{
  guint32 options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_UCP | PCRE2_AUTO_CALLOUT;
  PCRE2_UCHAR message[128];
  PCRE2_SIZE offset;
  int problem;
  pcre2_code *code =
      pcre2_compile ((PCRE2_SPTR) text, PCRE2_ZERO_TERMINATED,
                     options | (ignore_case ? PCRE2_CASELESS : 0), &problem, &offset, NULL);
  PsPattern *self;

  if (code == NULL)
    {
      g_autofree char *shown = g_utf8_make_valid (text, -1);

      pcre2_get_error_message (problem, message, sizeof message);
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("“%s” is not a regular expression: %s"), shown, (char *) message);
      return NULL;
    }

  self = g_new (PsPattern, 1);
  *self = (PsPattern){ code, pcre2_match_context_create (NULL), pcre2_match_data_create (1, NULL),
                       FREE_STEPS };
  pcre2_set_callout (self->context, count_step, self);
  return self;
}

void
ps_pattern_free (PsPattern *self)
{
  pcre2_match_data_free (self->match);
  pcre2_match_context_free (self->context);
  pcre2_code_free (self->code);
  g_free (self);
}

gboolean
ps_pattern_match (PsPattern *self, const char *name, gsize length, GError **error)
{
  int result = PCRE2_ERROR_MATCHLIMIT;

  if (self->steps_left >= 0)
    {
      self->steps_left += (gint64) length * STEPS_PER_BYTE;
      self->position = 0;
      result =
          pcre2_match (self->code, (PCRE2_SPTR) name, length, 0, 0, self->match, self->context);
    }

  if (result < 0 && result != PCRE2_ERROR_NOMATCH)
    {
      self->steps_left = -1;
      g_set_error_literal (
          error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          _ ("The regular expression backtracks too much on these names. Use fewer "
             "repeats such as “.*”, and none inside another."));
    }
  return result >= 0;
}
