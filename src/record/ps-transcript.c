#include "ps-transcript.h"

#include "ps-text.h"

#define ESCAPE '\033'
#define TAB_WIDTH 8

typedef enum
{
  IN_TEXT,
  IN_ESCAPE,
  IN_CONTROL, /* ESC [, up to a letter: colours and cursor movements */
  IN_COMMAND, /* ESC ], up to a bell or ESC \: titles and links */
} State;

struct _PsTranscript
{
  GString *lines[PS_TRANSCRIPT_MAX_LINES]; /* a ring */
  guint64 last;
  State state;
  gboolean returned; /* more text replaces the line, as a progress bar does */
};

PsTranscript *
ps_transcript_new (void)
{
  PsTranscript *self = g_new0 (PsTranscript, 1);

  for (guint i = 0; i < PS_TRANSCRIPT_MAX_LINES; i++)
    self->lines[i] = g_string_new (NULL);
  return self;
}

void
ps_transcript_free (PsTranscript *self)
{
  for (guint i = 0; i < PS_TRANSCRIPT_MAX_LINES; i++)
    g_string_free (self->lines[i], TRUE);
  g_free (self);
}

static void
add_text (PsTranscript *self, char c)
{
  GString *line = self->lines[self->last % PS_TRANSCRIPT_MAX_LINES];

  if (self->returned)
    g_string_truncate (line, 0);
  self->returned = FALSE;

  /* A long line goes on in the next, but not from the middle of a character. */
  if (line->len >= PS_TRANSCRIPT_MAX_LINE_LENGTH + ((c & 0xc0) == 0x80 ? 3 : 0))
    line = g_string_truncate (self->lines[++self->last % PS_TRANSCRIPT_MAX_LINES], 0);

  if (c == '\t')
    g_string_append_len (line, "        ", TAB_WIDTH - line->len % TAB_WIDTH);
  else
    g_string_append_c (line, c);
}

static State
step (PsTranscript *self, char c)
{
  if (c == ESCAPE)
    return IN_ESCAPE;
  if (c == '\n')
    {
      g_string_truncate (self->lines[++self->last % PS_TRANSCRIPT_MAX_LINES], 0);
      return IN_TEXT;
    }

  switch (self->state)
    {
    case IN_ESCAPE:
      if (c >= ' ' && c <= '/')
        return IN_ESCAPE;
      return c == '[' ? IN_CONTROL : c == ']' ? IN_COMMAND : IN_TEXT;
    case IN_CONTROL:
      return c >= '@' && c <= '~' ? IN_TEXT : IN_CONTROL;
    case IN_COMMAND:
      return c == '\a' ? IN_TEXT : IN_COMMAND;
    case IN_TEXT:
      break;
    }

  if (c == '\r')
    self->returned = TRUE;
  else if (c != '\a')
    add_text (self, c);
  return IN_TEXT;
}

void
ps_transcript_append (PsTranscript *self, const char *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    self->state = step (self, bytes[i]);
}

char *
ps_transcript_dup_text (const PsTranscript *self)
{
  guint64 first = self->last - MIN (self->last, PS_TRANSCRIPT_MAX_LINES - 1);
  GString *text = g_string_new (first > 0 ? "…\n" : "");

  for (guint64 i = first; i <= self->last; i++)
    {
      const GString *line = self->lines[i % PS_TRANSCRIPT_MAX_LINES];

      ps_text_append_sanitized (text, line->str, line->len);
      if (i < self->last)
        g_string_append_c (text, '\n');
    }

  return g_string_free (text, FALSE);
}
