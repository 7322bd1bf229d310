#include "ps-record-line.h"

#include <string.h>
#include <unistd.h>

typedef enum
{
  NO_VALUE,
  VALUE,          /* attached, or the next word */
  ATTACHED_VALUE, /* optional, so never the next word */
} Takes;

typedef struct
{
  const char *name;
  char letter;
  Takes takes;
} Known;

/* The options that have a letter or need a value, and the switches that plans look for. Any other
 * stands alone, or has its value after "=". */
static const Known known[] = {
  { "all-cpus", 'a' },
  { "branch-any", 'b' },
  { "no-buildid", 'B' },
  { "data", 'd' },
  { "no-inherit", 'i' },
  { "no-samples", 'n' },
  { "no-buildid-cache", 'N' },
  { "period", 'P' },
  { "quiet", 'q' },
  { "raw-samples", 'R' },
  { "stat", 's' },
  { "timestamp", 'T' },
  { "verbose", 'v' },
  { "weight", 'W' },
  { "overwrite" },
  { "switch-output" },
  { "dry-run" },
  { "threads" },
  { "timestamp-filename" },
  { "kcore" },
  { "intr-regs", 'I', ATTACHED_VALUE },
  { "snapshot", 'S', ATTACHED_VALUE },
  { "compression-level", 'z', ATTACHED_VALUE },
  { "count", 'c', VALUE },
  { "cpu", 'C', VALUE },
  { "delay", 'D', VALUE },
  { "event", 'e', VALUE },
  { "freq", 'F', VALUE },
  { "cgroup", 'G', VALUE },
  { "branch-filter", 'j', VALUE },
  { "clockid", 'k', VALUE },
  { "mmap-pages", 'm', VALUE },
  { "output", 'o', VALUE },
  { "pid", 'p', VALUE },
  { "realtime", 'r', VALUE },
  { "tid", 't', VALUE },
  { "uid", 'u', VALUE },
  { "affinity", 0, VALUE },
  { "call-graph", 0, VALUE },
  { "clang-opt", 0, VALUE },
  { "clang-path", 0, VALUE },
  { "control", 0, VALUE },
  { "filter", 0, VALUE },
  { "max-size", 0, VALUE },
  { "mmap-flush", 0, VALUE },
  { "num-thread-synthesize", 0, VALUE },
  { "off-cpu-thresh", 0, VALUE },
  { "pfm-events", 0, VALUE },
  { "proc-map-timeout", 0, VALUE },
  { "setup-filter", 0, VALUE },
  { "switch-max-files", 0, VALUE },
  { "switch-output-event", 0, VALUE },
  { "synth", 0, VALUE },
  { "vmlinux", 0, VALUE },
};

typedef struct
{
  char *name; /* one character for a letter that is not known */
  char *value;
} Option;

static void
option_free (gpointer data)
{
  Option *option = data;

  g_free (option->name);
  g_free (option->value);
  g_free (option);
}

/* perf also takes the start of a name, if only one name starts so. */
static const Known *
find_name (const char *name)
{
  const Known *found = NULL;
  guint n = 0;

  for (const Known *option = known; option < known + G_N_ELEMENTS (known); option++)
    if (g_str_equal (option->name, name))
      return option;
    else if (g_str_has_prefix (option->name, name) && n++ == 0)
      found = option;
  return n == 1 ? found : NULL;
}

static const Known *
find_letter (char letter)
{
  for (const Known *option = known; option < known + G_N_ELEMENTS (known); option++)
    if (option->letter == letter)
      return option;
  return NULL;
}

PsRecordLine *
ps_record_line_new (void)
{
  PsRecordLine *self = g_new (PsRecordLine, 1);

  self->tool = g_ptr_array_new_with_free_func (g_free);
  self->options = g_ptr_array_new_with_free_func (option_free);
  self->program = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->tool, g_strdup ("perf"));
  g_ptr_array_add (self->tool, g_strdup ("record"));
  return self;
}

void
ps_record_line_free (PsRecordLine *self)
{
  g_ptr_array_unref (self->tool);
  g_ptr_array_unref (self->options);
  g_ptr_array_unref (self->program);
  g_free (self);
}

/* These two return the number of @words that they have used. */
static guint
parse_name (PsRecordLine *self, const char *const *words)
{
  g_auto (GStrv) parts = g_strsplit (words[0] + 2, "=", 2);
  const Known *option = find_name (parts[0]);
  gboolean takes_next =
      option != NULL && option->takes == VALUE && parts[1] == NULL && words[1] != NULL;

  ps_record_line_add (self, option != NULL ? option->name : parts[0],
                      takes_next ? words[1] : parts[1]);
  return takes_next ? 2 : 1;
}

static guint
parse_letters (PsRecordLine *self, const char *const *words, gboolean *has_g)
{
  for (const char *at = words[0] + 1; *at != '\0'; at++)
    {
      const Known *option = find_letter (*at);

      if (*at == 'g')
        *has_g = TRUE;
      else if (option == NULL)
        ps_record_line_add (self, (char[]){ *at, '\0' }, NULL);
      else if (option->takes != NO_VALUE && at[1] != '\0')
        {
          ps_record_line_add (self, option->name, at + 1);
          break;
        }
      else if (option->takes == VALUE && words[1] != NULL)
        {
          ps_record_line_add (self, option->name, words[1]);
          return 2;
        }
      else
        ps_record_line_add (self, option->name, NULL);
    }

  return 1;
}

PsRecordLine *
ps_record_line_parse (const char *const *words)
{
  g_autofree char *tool = words != NULL && words[0] != NULL ? g_path_get_basename (words[0]) : NULL;
  PsRecordLine *self;
  gboolean has_g = FALSE;
  guint i = 1;

  /* Distributions name it perf_6.1 and the like. */
  if (tool == NULL || !g_str_has_prefix (tool, "perf") || !g_strv_contains (words + 1, "record"))
    return NULL;

  self = ps_record_line_new ();
  for (; !g_str_equal (words[i], "record"); i++)
    g_ptr_array_insert (self->tool, (int) i, g_strdup (words[i]));

  for (i++; words[i] != NULL && words[i][0] == '-' && words[i][1] != '\0';)
    if (g_str_equal (words[i], "--"))
      {
        i++;
        break;
      }
    else
      i += words[i][1] == '-' ? parse_name (self, words + i)
                              : parse_letters (self, words + i, &has_g);

  if (has_g && ps_record_line_get (self, "call-graph") == NULL)
    ps_record_line_add (self, "call-graph", "fp");

  for (; words[i] != NULL; i++)
    g_ptr_array_add (self->program, g_strdup (words[i]));
  return self;
}

guint
ps_record_line_find_program (const char *const *words)
{
  g_autoptr (PsRecordLine) self = ps_record_line_parse (words);
  guint n = words != NULL ? g_strv_length ((char **) words) : 0;

  return self != NULL ? n - self->program->len : MIN (n, 1);
}

const char *
ps_record_line_get (const PsRecordLine *self, const char *name)
{
  for (guint i = self->options->len; i-- > 0;)
    {
      const Option *option = self->options->pdata[i];

      if (g_str_equal (option->name, name))
        return option->value != NULL ? option->value : "";
    }

  return NULL;
}

GPtrArray *
ps_record_line_list (const PsRecordLine *self, const char *name)
{
  GPtrArray *places = g_ptr_array_new ();

  for (guint i = 0; i < self->options->len; i++)
    {
      Option *option = self->options->pdata[i];

      if (g_str_equal (option->name, name) && option->value != NULL)
        g_ptr_array_add (places, &option->value);
    }

  return places;
}

void
ps_record_line_add (PsRecordLine *self, const char *name, const char *value)
{
  Option option = { g_strdup (name), g_strdup (value) };

  g_ptr_array_add (self->options, g_memdup2 (&option, sizeof option));
}

void
ps_record_line_set (PsRecordLine *self, const char *name, const char *value)
{
  g_autofree char *copy = g_strdup (value);

  ps_record_line_remove (self, name);
  ps_record_line_add (self, name, copy);
}

void
ps_record_line_add_all (PsRecordLine *self, const PsRecordLine *other)
{
  for (guint i = 0; i < other->options->len; i++)
    {
      const Option *option = other->options->pdata[i];

      ps_record_line_add (self, option->name, option->value);
    }
}

void
ps_record_line_remove (PsRecordLine *self, const char *name)
{
  ps_record_line_remove_values (self, name, "");
}

void
ps_record_line_remove_values (PsRecordLine *self, const char *name, const char *prefix)
{
  guint kept = 0;

  /* Swaps what goes to the end, where shortening the array frees it. */
  for (guint i = 0; i < self->options->len; i++)
    {
      Option *option = self->options->pdata[i];

      if (!g_str_equal (option->name, name) ||
          !g_str_has_prefix (option->value != NULL ? option->value : "", prefix))
        {
          self->options->pdata[i] = self->options->pdata[kept];
          self->options->pdata[kept++] = option;
        }
    }

  g_ptr_array_set_size (self->options, (int) kept);
}

guint64
ps_record_line_get_buffer_size (const PsRecordLine *self)
{
  static const char units[] = "BKMG";
  const char *value = ps_record_line_get (self, "mmap-pages");
  const char *unit;
  guint64 number;
  const char *end;

  if (value == NULL)
    return 0;

  number = MIN (g_ascii_strtoull (value, NULL, 10), G_MAXUINT32);
  end = value + strspn (value, G_CSET_DIGITS);
  unit = *end != '\0' ? strchr (units, *end) : NULL;
  return unit != NULL ? number << 10 * (unit - units) : number * getpagesize ();
}

void
ps_record_line_set_buffer_size (PsRecordLine *self, guint64 size)
{
  gboolean in_megabytes = size % (1 << 20) == 0;
  g_autofree char *value = g_strdup_printf (
      "%" G_GUINT64_FORMAT "%c", size >> (in_megabytes ? 20 : 10), in_megabytes ? 'M' : 'K');

  ps_record_line_set (self, "mmap-pages", value);
}

static void
spell_option (GStrvBuilder *words, const Option *option)
{
  const Known *spec = find_name (option->name);
  gboolean is_apart = spec != NULL && spec->takes == VALUE;
  gboolean is_attached = option->value != NULL && !is_apart;
  g_autofree char *word = NULL;

  if (strlen (option->name) == 1)
    word = g_strconcat ("-", option->name, NULL);
  else if (spec != NULL && spec->letter != 0 && !is_attached)
    word = g_strdup_printf ("-%c", spec->letter);
  else
    word = g_strconcat ("--", option->name, is_attached ? "=" : NULL, option->value, NULL);

  g_strv_builder_add_many (words, word, is_apart ? option->value : NULL, NULL);
}

GStrv
ps_record_line_to_argv (const PsRecordLine *self)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (guint i = 0; i < self->tool->len; i++)
    g_strv_builder_add (words, self->tool->pdata[i]);
  for (guint i = 0; i < self->options->len; i++)
    spell_option (words, self->options->pdata[i]);

  if (self->program->len > 0)
    g_strv_builder_add (words, "--");
  for (guint i = 0; i < self->program->len; i++)
    g_strv_builder_add (words, self->program->pdata[i]);
  return g_strv_builder_end (words);
}
