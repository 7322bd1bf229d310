#include "ps-script-line.h"

#define NS_PER_SECOND 1000000000

/* Columns, with the blank before. */
#define ADDRESS_WIDTH 17
#define PERIOD_WIDTH 11
#define TID_WIDTH 6

static gboolean
parse_time (PsSlice word, guint64 *time)
{
  const char *point;
  guint64 seconds, fraction;
  gsize n_digits;

  if (!ps_slice_cut_suffix (&word, ":") ||
      (point = memchr (word.start, '.', ps_slice_length (word))) == NULL ||
      (n_digits = word.end - point - 1) < 3 || n_digits > 9 ||
      !ps_slice_to_number ((PsSlice){ word.start, point }, 10, &seconds) ||
      !ps_slice_to_number ((PsSlice){ point + 1, word.end }, 10, &fraction) ||
      seconds >= G_MAXUINT64 / NS_PER_SECOND)
    return FALSE;

  for (; n_digits < 9; n_digits++)
    fraction *= 10;
  *time = seconds * NS_PER_SECOND + fraction;
  return TRUE;
}

static gboolean
parse_id (PsSlice word, gint32 *id)
{
  guint64 number;

  if (ps_slice_has_prefix (word, "-") &&
      ps_slice_to_number ((PsSlice){ word.start + 1, word.end }, 10, &number) && number == 1)
    *id = -1;
  else if (ps_slice_to_number (word, 10, &number) && number <= G_MAXINT32)
    *id = (gint32) number;
  else
    return FALSE;
  return TRUE;
}

static gboolean
parse_cpu (PsSlice word, gint32 *cpu)
{
  return ps_slice_length (word) >= 5 && *word.start == '[' && word.end[-1] == ']' &&
         parse_id ((PsSlice){ word.start + 1, word.end - 1 }, cpu);
}

/* Whether @word could be a thread, a CPU or a period. */
static gboolean
is_numeric (PsSlice word)
{
  for (const char *at = word.start; at < word.end; at++)
    if (!g_ascii_isdigit (*at) && *at != '/' && *at != '[' && *at != ']' && *at != '-')
      return FALSE;
  return word.start < word.end;
}

static gboolean
is_mode (PsSlice word)
{
  for (const char *at = word.start; at < word.end; at++)
    if (*at == '\0' || strchr ("KUHGgMESp", *at) == NULL)
      return FALSE;
  return word.start < word.end && ps_slice_length (word) <= 4;
}

static gboolean
is_event (PsSlice word)
{
  return ps_slice_length (word) > 1 && word.end[-1] == ':';
}

/* What comes before the time, from its end, since only the name can hold anything. */
static void
parse_thread (PsScriptHeading *self, PsSlice text, gboolean expect_no_tid)
{
  PsSlice rest = text, word = ps_slice_take_last (&rest), before = rest;
  const char *slash;
  gint32 pid, tid;

  /* The field "tod" is a date and a time of day. */
  if (ps_slice_length (word) >= 8 && word.start[2] == ':' && word.start[5] == ':' &&
      is_numeric (ps_slice_take_last (&before)))
    {
      text = rest = before;
      word = ps_slice_take_last (&rest);
    }

  before = rest;
  if (is_mode (word) && is_numeric (ps_slice_take_last (&before)))
    {
      text = rest;
      word = ps_slice_take_last (&rest);
    }

  if (parse_cpu (word, &self->cpu))
    {
      text = rest;
      word = ps_slice_take_last (&rest);
    }

  slash = memchr (word.start, '/', ps_slice_length (word));
  if (slash != NULL && parse_id ((PsSlice){ word.start, slash }, &pid) &&
      parse_id ((PsSlice){ slash + 1, word.end }, &tid))
    {
      self->pid = pid;
      self->tid = tid;
      text = rest;
    }
  else if (!(expect_no_tid && word.end - rest.end < TID_WIDTH) && parse_id (word, &self->tid))
    text = rest;

  self->comm = ps_slice_trim (text);
}

/* A data address, a data source and a weight can come first, as wide as the sampled address is. A
 * branch's target comes after "=>". @text starts where the field before it ends. */
static PsSlice
find_frame (PsSlice text, PsSlice *before)
{
  PsSlice rest = text, frame = { text.end, text.end };
  guint64 number;

  *before = text;
  while (rest.start < rest.end)
    {
      const char *from = rest.start;
      PsSlice word = ps_slice_take_first (&rest);

      if (word.end - from >= ADDRESS_WIDTH && ps_slice_to_number (word, 16, &number))
        {
          frame.start = word.start;
          before->end = MIN (before->end, from);
        }
      else if (frame.start < frame.end &&
               (ps_slice_has_prefix (word, "=>") || ps_slice_has_prefix (word, "0x") ||
                ps_slice_has_prefix (word, "ABI:") || ps_slice_has_prefix (word, "ilen:") ||
                ps_slice_has_prefix (word, "insn:") || ps_slice_has_prefix (word, "IPC:")))
        return (PsSlice){ frame.start, from };
    }

  return frame;
}

static void
parse_rest (PsScriptHeading *self, PsSlice rest)
{
  PsSlice copy = rest, first = ps_slice_take_first (&copy);
  guint64 address;

  self->frame = find_frame (rest, &self->payload);
  self->payload = ps_slice_trim (self->payload);

  /* Text that went through a web page has lost its padding. */
  if (self->frame.start == self->frame.end && copy.start < copy.end && rest.end[-1] == ')' &&
      ps_slice_to_number (first, 16, &address) && ps_slice_find (copy, " (") != NULL)
    self->frame.start = first.start;
}

static void
parse_after_time (PsScriptHeading *self, PsSlice rest)
{
  PsSlice next = rest, word = ps_slice_take_first (&next);

  if (ps_slice_has_prefix (word, "PERF_RECORD_"))
    {
      self->is_record = TRUE;
      self->payload = (PsSlice){ word.start, rest.end };
      return;
    }

  if (word.end - rest.start < ADDRESS_WIDTH || ps_slice_length (word) > 16)
    self->has_period = ps_slice_to_number (word, 10, &self->period);
  if (self->has_period)
    {
      rest = next;
      word = ps_slice_take_first (&next);
    }

  if (is_event (word))
    {
      self->event = (PsSlice){ word.start, word.end - 1 };
      rest = next;
    }
  parse_rest (self, rest);
}

/* A name can have a word that ends in a colon too, but no number comes before that. */
static void
parse_without_time (PsScriptHeading *self, PsSlice line)
{
  PsSlice fields, rest, word, last = { 0 }, event = { 0 };
  const char *record = ps_slice_find (line, "PERF_RECORD_");

  if ((self->is_record = record != NULL))
    {
      self->payload = (PsSlice){ record, line.end };
      return;
    }

  self->frame = find_frame (line, &fields);
  for (rest = fields; rest.start < rest.end; last = word)
    if (is_event (word = ps_slice_take_first (&rest)))
      {
        event = word;
        if (is_numeric (last))
          break;
      }

  if (event.start != NULL)
    {
      self->event = (PsSlice){ event.start, event.end - 1 };
      parse_rest (self, (PsSlice){ event.end, line.end });
      fields.end = event.start;
    }

  rest = fields;
  word = ps_slice_take_last (&rest);
  last = rest;
  last = ps_slice_take_last (&last);
  if (word.end - rest.end + (rest.start == rest.end) >= PERIOD_WIDTH ||
      (is_numeric (last) &&
       (last.end[-1] == ']' ? ps_slice_length (last) >= 5 : ps_slice_find (last, "/") != NULL)))
    self->has_period = ps_slice_to_number (word, 10, &self->period);

  parse_thread (self, self->has_period ? rest : fields, TRUE);
}

void
ps_script_heading_parse (PsScriptHeading *self, PsSlice line, gboolean expect_no_tid)
{
  PsSlice none = { line.end, line.end };

  *self = (PsScriptHeading){ none, none, none, none, .pid = -1, .tid = -1, .cpu = -1 };

  for (PsSlice rest = line; rest.start < rest.end;)
    {
      PsSlice word = ps_slice_take_first (&rest);

      if ((self->has_time = parse_time (word, &self->time)))
        {
          parse_thread (self, (PsSlice){ line.start, word.start }, expect_no_tid);
          parse_after_time (self, rest);
          return;
        }
    }

  parse_without_time (self, line);
}

/* Takes " (…)" off the end. A binary's path can hold brackets, as in "(/a (deleted))". */
static gboolean
take_brackets (PsSlice *text, PsSlice *inside)
{
  guint depth = 0;

  if (text->start == text->end || text->end[-1] != ')')
    return FALSE;

  for (const char *at = text->end - 1; at > text->start; at--)
    {
      depth += (*at == ')') - (*at == '(');
      if (depth > 0)
        continue;
      if (!ps_is_blank (at[-1]))
        return FALSE;

      *inside = (PsSlice){ at + 1, text->end - 1 };
      text->end = at - 1;
      return TRUE;
    }

  return FALSE;
}

/* Takes "+0xDIGITS" off the end. */
static gboolean
take_offset (PsSlice *text, guint64 *offset)
{
  const char *plus = memrchr (text->start, '+', ps_slice_length (*text));

  if (plus == NULL || plus == text->start ||
      !ps_slice_has_prefix ((PsSlice){ plus, text->end }, "+0x") ||
      !ps_slice_to_number ((PsSlice){ plus + 3, text->end }, 16, offset))
    return FALSE;

  text->end = plus;
  return TRUE;
}

gboolean
ps_script_frame_parse (PsScriptFrame *self, PsSlice line)
{
  guint64 in_binary;

  *self = (PsScriptFrame){ .binary = { line.end, line.end } };
  if (!ps_slice_to_number (ps_slice_take_first (&line), 16, &self->address))
    return FALSE;

  self->inlined = ps_slice_cut_suffix (&line, " (inlined)");
  self->inferred = ps_slice_cut_suffix (&line, " (inferred)");
  if (!self->inlined && !self->inferred && take_brackets (&line, &self->binary))
    take_offset (&self->binary, &in_binary);

  self->symbol = ps_slice_trim (line);
  self->has_offset = take_offset (&self->symbol, &self->offset);
  return TRUE;
}

gboolean
ps_script_is_frame (PsSlice line)
{
  PsSlice rest = line, word;
  PsScriptHeading heading;
  guint64 address;

  if (line.start == line.end || *line.start != ' ')
    return line.start < line.end && *line.start == '\t';

  word = ps_slice_take_first (&rest);
  if (!ps_slice_to_number (word, 16, &address))
    return FALSE;
  if (word.end - line.start > ADDRESS_WIDTH)
    return TRUE;

  /* A name such as "dd" is hex too, and ends one column before a sample's own address does. */
  if (word.end - line.start >= ADDRESS_WIDTH - 1 || line.end[-1] != ')')
    return FALSE;
  ps_script_heading_parse (&heading, line, FALSE);
  return !heading.has_time && heading.frame.start == heading.frame.end;
}

gboolean
ps_script_source_parse (PsScriptSource *self, PsSlice line)
{
  PsScriptHeading heading;
  PsSlice note, without_note;
  const char *colon;
  guint64 number;

  if (!ps_slice_has_prefix (line, "  ") || ps_slice_has_prefix (line, "   "))
    return FALSE;

  *self = (PsScriptSource){ { line.end, line.end } };
  self->inlined = ps_slice_cut_suffix (&line, " (inlined)");
  without_note = line;
  if (take_brackets (&without_note, &note) && ps_slice_has_prefix (note, "discriminator"))
    line = without_note;

  /* A name of 14 letters is indented alike. */
  ps_script_heading_parse (&heading, line, FALSE);
  if (heading.has_time || heading.frame.start < heading.frame.end)
    return FALSE;

  line = ps_slice_trim (line);
  colon = memrchr (line.start, ':', ps_slice_length (line));
  if (colon != NULL && ps_slice_to_number ((PsSlice){ colon + 1, line.end }, 10, &number))
    {
      if (number > 0 && number <= G_MAXUINT32 && !ps_slice_has_prefix (line, "??"))
        *self = (PsScriptSource){ { line.start, colon }, number, self->inlined };
      return TRUE;
    }

  /* With no line, perf gives BINARY[ADDRESS] or SYMBOL+OFFSET. */
  return ps_slice_cut_suffix (&line, "]") || ps_slice_find (line, "+") != NULL;
}

gboolean
ps_script_is_detail (PsSlice line)
{
  static const char *const starts[] = {
    "|",    "0x",    "ABI:",  "BPF output:", "BPF string:",
    "IPC:", "ilen:", "insn:", "Raw output:", "metric:",
  };
  PsSlice word;
  guint64 offset;

  line = ps_slice_trim (line);
  for (guint i = 0; i < G_N_ELEMENTS (starts); i++)
    if (ps_slice_has_prefix (line, starts[i]))
      return TRUE;

  word = ps_slice_take_first (&line);
  return ps_slice_length (word) == 5 && *word.start == '0' && ps_slice_cut_suffix (&word, ":") &&
         ps_slice_to_number (word, 16, &offset);
}
