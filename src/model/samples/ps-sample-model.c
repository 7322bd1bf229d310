#include "ps-sample-model.h"

#include "ps-format.h"
#include "ps-list-model.h"
#include "ps-properties.h"

#define MAX_NAME_CHARS 56
#define SHORT_VALUE_CHARS 18

struct _PsSample
{
  GObject parent_instance;

  guint32 row;
  PsSampleDetails *details; /* NULL until it has been read */
};

struct _PsSampleLine
{
  GObject parent_instance;

  PsSamplePart *part;
  guint position;
};

struct _PsSamplePart
{
  GObject parent_instance;

  PsPartKind kind;
  PsSample *sample;
  GHashTable *lines; /* those that someone holds, by position */
};

G_DEFINE_FINAL_TYPE (PsSample, ps_sample, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE (PsSampleLine, ps_sample_line, G_TYPE_OBJECT)

static guint line_changed_signal;

static const char *
get_title (PsSample *self)
{
  return self->details != NULL ? self->details->title : "";
}

static const char *
get_subtitle (PsSample *self)
{
  return self->details != NULL ? self->details->subtitle : "";
}

static gboolean
takes_type (PsSample *self)
{
  return self->details != NULL && self->details->takes_type;
}

static void
ps_sample_finalize (GObject *object)
{
  g_clear_pointer (&PS_SAMPLE (object)->details, ps_sample_details_free);

  G_OBJECT_CLASS (ps_sample_parent_class)->finalize (object);
}

static void
ps_sample_class_init (PsSampleClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_sample_finalize;

  PS_INSTALL_PROPERTIES (klass, { "title", G_TYPE_STRING, get_title },
                         { "subtitle", G_TYPE_STRING, get_subtitle },
                         { "takes-type", G_TYPE_BOOLEAN, takes_type });
}

static void
ps_sample_init (PsSample *self)
{
}

PsSample *
ps_sample_new (guint32 row)
{
  PsSample *self = g_object_new (PS_TYPE_SAMPLE, NULL);

  self->row = row;
  return self;
}

guint32
ps_sample_get_row (PsSample *self)
{
  return self->row;
}

void
ps_sample_read (PsSample *self,
                PsSelection *selection,
                PsPayloadDecoder *decoder,
                GCancellable *cancellable)
{
  if (selection->samples != &selection->profile->samples)
    self->details = ps_sample_details_outline (selection->profile, selection->samples, self->row,
                                               selection->spec->inlines);
  else
    self->details = ps_sample_details_new (selection->profile, decoder, self->row,
                                           selection->spec->inlines, cancellable);
}

gboolean
ps_sample_has_part (PsSample *self, PsPartKind kind)
{
  return self->details->parts[kind].lines->len > 0 || self->details->parts[kind].bytes != NULL ||
         kind == PS_PART_STACK;
}

static guint
count_lines (PsSamplePart *self)
{
  const PsPart *part = ps_sample_part_get (self);

  return part != NULL ? part->lines->len : 0;
}

/* A line that is held beyond the end of its part is blank. */
const PsLine *
ps_sample_line_get (PsSampleLine *self)
{
  static const PsLine blank = { .function = PS_NONE };

  if (self->position >= count_lines (self->part))
    return &blank;
  return &g_array_index (ps_sample_part_get (self->part)->lines, PsLine, self->position);
}

#define LINE_GETTER(member)                                                                        \
  static const char *get_##member (PsSampleLine *self) { return ps_sample_line_get (self)->member; }

LINE_GETTER (tag)
LINE_GETTER (value)
LINE_GETTER (below)
LINE_GETTER (below_value)

static char *
dup_name (PsSampleLine *self)
{
  const PsLine *line = ps_sample_line_get (self);

  return line->kind == PS_LINE_PLACE ? ps_format_short_name (line->name, MAX_NAME_CHARS)
                                     : g_strdup (line->name);
}

static const char *
get_tooltip (PsSampleLine *self)
{
  const PsLine *line = ps_sample_line_get (self);
  gboolean may_be_cut = line->kind == PS_LINE_VALUE && line->value != NULL &&
                        strlen (line->value) > SHORT_VALUE_CHARS;

  return may_be_cut ? line->value : line->tooltip;
}

static void
ps_sample_line_finalize (GObject *object)
{
  PsSampleLine *self = PS_SAMPLE_LINE (object);

  g_hash_table_remove (self->part->lines, GUINT_TO_POINTER (self->position));
  g_object_unref (self->part);

  G_OBJECT_CLASS (ps_sample_line_parent_class)->finalize (object);
}

static void
ps_sample_line_class_init (PsSampleLineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_sample_line_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "name", G_TYPE_STRING, dup_name, .dups = TRUE }, { "tag", G_TYPE_STRING, get_tag },
      { "value", G_TYPE_STRING, get_value }, { "below", G_TYPE_STRING, get_below },
      { "below-value", G_TYPE_STRING, get_below_value }, { "tooltip", G_TYPE_STRING, get_tooltip });
  line_changed_signal = g_signal_new ("changed", PS_TYPE_SAMPLE_LINE, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_sample_line_init (PsSampleLine *self)
{
}

static PsSampleLine *
dup_line (PsSamplePart *self, guint position)
{
  PsSampleLine *line = g_hash_table_lookup (self->lines, GUINT_TO_POINTER (position));

  if (line != NULL)
    return g_object_ref (line);

  line = g_object_new (PS_TYPE_SAMPLE_LINE, NULL);
  line->part = g_object_ref (self);
  line->position = position;
  g_hash_table_insert (self->lines, GUINT_TO_POINTER (position), line);
  return line;
}

PS_DEFINE_LIST_TYPE (PsSamplePart, ps_sample_part, PS_TYPE_SAMPLE_LINE, count_lines, dup_line)

static void
ps_sample_part_finalize (GObject *object)
{
  g_clear_object (&PS_SAMPLE_PART (object)->sample);
  g_hash_table_unref (PS_SAMPLE_PART (object)->lines);

  G_OBJECT_CLASS (ps_sample_part_parent_class)->finalize (object);
}

static void
ps_sample_part_class_init (PsSamplePartClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_sample_part_finalize;
}

static void
ps_sample_part_init (PsSamplePart *self)
{
  self->lines = g_hash_table_new (NULL, NULL);
}

PsSamplePart *
ps_sample_part_new (PsPartKind kind)
{
  PsSamplePart *self = g_object_new (PS_TYPE_SAMPLE_PART, NULL);

  self->kind = kind;
  return self;
}

void
ps_sample_part_set_sample (PsSamplePart *self, PsSample *sample)
{
  guint old = count_lines (self), n;
  g_autolist (PsSampleLine) held = g_hash_table_get_values (self->lines);

  for (GList *l = held; l != NULL; l = l->next)
    g_object_ref (l->data);

  g_set_object (&self->sample, sample);
  n = count_lines (self);
  if (n != old)
    g_list_model_items_changed (G_LIST_MODEL (self), MIN (old, n), old - MIN (old, n),
                                n - MIN (old, n));

  for (GList *l = held; l != NULL; l = l->next)
    {
      ps_notify_changes (l->data);
      g_signal_emit (l->data, line_changed_signal, 0);
    }
}

const PsPart *
ps_sample_part_get (PsSamplePart *self)
{
  return self->sample != NULL ? &self->sample->details->parts[self->kind] : NULL;
}

gboolean
ps_sample_part_is_big_endian (PsSamplePart *self)
{
  return self->sample != NULL && self->sample->details->big_endian;
}
