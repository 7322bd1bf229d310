#include "config.h"

#include "ps-folded-loader.h"

#include <glib/gi18n.h>

#define MILLION 1000000

typedef struct
{
  guint64 whole;
  guint32 millionths;
  gboolean too_small; /* it is not zero, but rounds to that */
} Count;

/* A distinct frame's text. */
typedef struct
{
  PsFrame frame;
  guint32 dso, site;
  gboolean inlined;
} Name;

typedef struct
{
  PsProfile *profile;
  PsInterner *interner;
  PsLines *lines;
  PsSliceTable texts;
  GArray *names; /* in step with `texts` */
  GArray *stack; /* of indexes into `names`, outermost first */
  GArray *frames;
  guint n_counts;
  gboolean has_fractions, lost_counts;
} Reader;

static gboolean
parse_count (PsSlice text, Count *count)
{
  const char *point = memchr (text.start, '.', ps_slice_length (text));
  guint32 ten_millionths = 0, place = MILLION;
  gboolean nonzero = FALSE;

  if (!ps_slice_to_number ((PsSlice){ text.start, point != NULL ? point : text.end }, 10,
                           &count->whole))
    return FALSE;

  for (const char *at = point != NULL ? point + 1 : text.end; at < text.end; at++, place /= 10)
    {
      if (!g_ascii_isdigit (*at))
        return FALSE;
      ten_millionths += (*at - '0') * place;
      nonzero |= *at != '0';
    }

  count->millionths = (ten_millionths + 5) / 10;
  count->too_small = nonzero && count->whole == 0 && count->millionths == 0;
  return TRUE;
}

/* Leaves the stack in @line. It may be empty only where a blank stands for it. */
static gboolean
take_counts (PsSlice *line, Count *counts, guint n)
{
  const char *start = line->start;

  for (guint i = n; i-- > 0;)
    {
      PsSlice word = ps_slice_take_last (line);

      if (word.start == start || !parse_count (word, &counts[i]))
        return FALSE;
    }

  *line = ps_slice_trim (*line);
  return TRUE;
}

static gboolean
is_comment (PsSlice line)
{
  line = ps_slice_trim (line);

  /* A frame can be named "#1" or "#<Class:Foo>". */
  if (ps_slice_has_prefix (line, "#") && !ps_slice_has_prefix (line, "# "))
    return !g_ascii_isdigit (line.end[-1]) ||
           (ps_slice_find (line, ";") == NULL && !g_ascii_isdigit (line.start[1]));
  return line.start == line.end || *line.start == '#' || ps_slice_has_prefix (line, "// ");
}

/* How many counts the lines have; zero if they are not folded stacks. A frame's name can end in a
 * number, so it takes every line to show that there are two. */
static guint
find_n_counts (PsLines head)
{
  guint n_lines = 0, n_good = 0, n_pairs = 0, n_calls = 0, n_names = 0;
  PsSlice line;

  while (ps_lines_next (&head, &line))
    {
      PsSlice stack = line, paired = line;
      Count counts[2];

      if (is_comment (line))
        continue;

      n_lines++;
      if (!take_counts (&stack, counts, 1))
        continue;

      n_good++;
      n_pairs += take_counts (&paired, counts, 2);
      n_calls += memchr (stack.start, ';', ps_slice_length (stack)) != NULL;
      n_names += !g_ascii_isdigit (*line.start) && !ps_is_blank (*line.start);
    }

  /* With no call in it, any table that ends in a number would do. */
  if (n_good == 0 || (n_calls > 0 ? 2 * n_good < n_lines : n_names < n_lines))
    return 0;
  return n_pairs == n_good ? 2 : 1;
}

gboolean
ps_folded_recognise (PsLines head)
{
  PsSlice line;
  guint n_calls = 0;

  if (find_n_counts (head) > 0)
    return TRUE;

  /* The first stack may be longer than all of the head. */
  if (!ps_lines_next (&head, &line) || ps_slice_length (line) < 100000 ||
      strchr ("{[<", *line.start) != NULL)
    return FALSE;
  for (const char *at = line.start; at < line.end; at++)
    n_calls += *at == ';';
  return n_calls > ps_slice_length (line) / 4096;
}

static guint32
add_site (Reader *self, guint32 dso, const PsFrame *frames, guint32 n)
{
  guint32 location =
      ps_interner_location (self->interner, (PsLocation){ dso, .n_frames = n }, frames);

  return ps_interner_site (self->interner, (PsSite){ .location = location });
}

/* A mark such as "_[k]" tells the kind of frame: kernel, inlined, a waker's, or one of the tiers of
 * a JIT. Only the first tells the binary, since a function is the same one in every tier. */
static guint32
intern_name (Reader *self, PsSlice text)
{
  guint32 index = ps_slice_table_intern (&self->texts, text);
  g_autofree char *plain = NULL;
  Name name = { .frame.file = PS_NONE };
  char mark = '\0';

  if (index < self->names->len)
    return index;

  text = ps_slice_trim (text);
  if (ps_slice_length (text) > 4 && memcmp (text.end - 4, "_[", 2) == 0 && text.end[-1] == ']' &&
      text.end[-2] != '\0' && strchr ("kjiw01", text.end[-2]) != NULL)
    {
      mark = text.end[-2];
      text.end -= 4;
    }

  plain = ps_slice_dup (text);
  name.inlined = mark == 'i';
  name.dso = mark == 'k' ? ps_interner_dso_at (self->interner, "[kernel.kallsyms]", NULL) : 0;
  name.frame.function = ps_interner_name (self->interner, name.dso, plain, NULL, PS_NONE, 0);
  name.site = add_site (self, name.dso, &name.frame, 1);
  g_array_append_val (self->names, name);
  return index;
}

static const Name *
name_at (const Reader *self, guint depth)
{
  return &g_array_index (self->names, Name, g_array_index (self->stack, guint32, depth));
}

static guint32
read_stack (Reader *self, PsSlice text)
{
  guint32 stack = PS_STACK_ROOT;

  g_array_set_size (self->stack, 0);
  while (text.start < text.end && self->stack->len <= PS_MAX_INTERNED_DEPTH)
    {
      const char *end = memchr (text.start, ';', ps_slice_length (text));
      guint32 name = intern_name (self, (PsSlice){ text.start, end != NULL ? end : text.end });

      g_array_append_val (self->stack, name);
      text.start = end != NULL ? end + 1 : text.end;
    }

  for (guint first = 0, end; first < self->stack->len; first = end)
    {
      guint32 site = name_at (self, first)->site;

      for (end = first + 1; end < self->stack->len && name_at (self, end)->inlined;)
        end++;

      if (self->stack->len > PS_MAX_INTERNED_DEPTH || end - first > PS_MAX_INTERNED_INLINES)
        {
          ps_lines_fail_depth (self->lines);
          break;
        }

      if (end - first > 1)
        {
          g_array_set_size (self->frames, 0);
          for (guint i = end; i-- > first;)
            g_array_append_vals (self->frames, &name_at (self, i)->frame, 1);
          site = add_site (self, name_at (self, first)->dso,
                           &g_array_index (self->frames, PsFrame, 0), end - first);
        }
      stack = ps_stack_table_push (&self->profile->stacks, stack, site);
    }

  return stack != PS_STACK_ROOT
             ? stack
             : ps_stack_table_push (&self->profile->stacks, stack, PS_FUNCTION_UNKNOWN);
}

static void
add_count (Reader *self, PsRow row, Count count)
{
  GError **error = &self->lines->error;

  self->lost_counts |= count.too_small;
  if (count.millionths > 0 && !self->has_fractions)
    {
      self->has_fractions = TRUE;
      if (!ps_interner_scale_rows (self->interner, MILLION, error))
        return;
    }

  row.period = count.whole;
  if (self->has_fractions)
    {
      if (count.whole >= G_MAXUINT64 / MILLION)
        {
          ps_lines_note_bad (self->lines, self->lines->number);
          return;
        }
      row.period = count.whole * MILLION + count.millionths;
    }

  if (row.period > 0)
    ps_interner_add_row (self->interner, row, error);
}

static void
read_lines (Reader *self)
{
  PsRow row = { .thread = ps_interner_thread (self->interner, (PsThread){ -1, -1 }),
                .cpu = -1,
                .stack_end = PS_STACK_END_CHAIN };
  PsSlice line;

  while (ps_lines_next (self->lines, &line))
    {
      Count counts[2] = { 0 };

      if (is_comment (line))
        continue;

      if (!take_counts (&line, counts, self->n_counts))
        {
          ps_lines_note_bad (self->lines, self->lines->number);
          continue;
        }

      row.stack = read_stack (self, line);
      for (row.event = 0; row.event < self->n_counts && self->lines->error == NULL; row.event++)
        add_count (self, row, counts[row.event]);
    }
}

/* The counts may be samples, periods, bytes or anything else. */
static void
describe_events (Reader *self)
{
  PsProfile *profile = self->profile;
  gboolean sides = self->n_counts == 2;

  profile->n_events = self->n_counts;
  profile->events = g_new (PsEvent, profile->n_events);
  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const char *name = !sides ? "count" : i == 0 ? "before" : "after";

      profile->events[i] = (PsEvent){
        .name = name,
        .recorded_name = name,
        .unit = self->has_fractions ? PS_UNIT_MILLIONTHS : PS_UNIT_COUNTS,
        .has = PS_HAS_SUMS | PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE | (sides ? PS_HAS_SIDES : 0),
        .identity = name,
        .whole = i,
        .leader = i,
        .is_default = i == 1,
      };
    }
}

gboolean
ps_folded_read (PsProfileBuilder *builder, PsLines head, PsLines *lines, GError **error)
{
  g_autoptr (PsInterner) interner = ps_interner_new (builder);
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (Name));
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (PsFrame));
  Reader self = { builder->profile,
                  interner,
                  lines,
                  .names = names,
                  .stack = stack,
                  .frames = frames,
                  .n_counts = find_n_counts (head) == 2 ? 2 : 1 };

  read_lines (&self);
  ps_slice_table_clear (&self.texts);
  if (!ps_lines_finish (lines, self.profile, error))
    return FALSE;

  if (self.lost_counts)
    g_ptr_array_add (
        self.profile->info->warnings,
        g_strdup (_ ("Counts are read to six decimals, and some are too small for that. "
                     "Their lines are left out.")));

  describe_events (&self);
  ps_interner_finish (interner);
  return TRUE;
}
