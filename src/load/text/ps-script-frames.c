#include "ps-script-frames.h"

#include "ps-demangle.h"
#include "ps-jit-name.h"

/* A distinct frame line. */
typedef struct
{
  gboolean valid, inlined, inferred;
  guint64 address, symbol_start;
  guint32 dso, symbol;
  guint32 site; /* where it stands alone; PS_NONE until it has */
} Line;

/* A distinct source line. */
typedef struct
{
  gboolean inlined;
  guint32 file, line;
} Source;

typedef struct
{
  guint32 line, source; /* PS_NONE for no source */
} Entry;

struct _PsScriptFrames
{
  PsInterner *interner;
  PsStackTable *stacks;
  PsSliceTable line_texts, source_texts;
  GArray *lines, *sources; /* in step with those */
  PsSliceTable symbols, binaries;
  PsIdMap dsos;      /* by binary */
  PsIdMap functions; /* by symbol and dso */
  GArray *frames;
  guint depth;
  Entry entries[PS_MAX_INTERNED_DEPTH + 1]; /* leaf first */
};

PsScriptFrames *
ps_script_frames_new (PsInterner *interner, PsStackTable *stacks)
{
  PsScriptFrames *self = g_new0 (PsScriptFrames, 1);

  self->interner = interner;
  self->stacks = stacks;
  self->lines = g_array_new (FALSE, FALSE, sizeof (Line));
  self->sources = g_array_new (FALSE, FALSE, sizeof (Source));
  self->frames = g_array_new (FALSE, FALSE, sizeof (PsFrame));
  return self;
}

void
ps_script_frames_free (PsScriptFrames *self)
{
  ps_slice_table_clear (&self->line_texts);
  ps_slice_table_clear (&self->source_texts);
  ps_slice_table_clear (&self->symbols);
  ps_slice_table_clear (&self->binaries);
  ps_id_map_clear (&self->dsos);
  ps_id_map_clear (&self->functions);
  g_array_unref (self->lines);
  g_array_unref (self->sources);
  g_array_unref (self->frames);
  g_free (self);
}

static guint32
find_dso (PsScriptFrames *self, PsSlice binary)
{
  guint32 text = ps_slice_table_intern (&self->binaries, binary);
  guint32 dso = ps_id_map_get (&self->dsos, text);

  if (dso == PS_NONE)
    {
      const char *path = self->binaries.slices[text].start;

      dso = *path != '\0' ? ps_interner_dso_at (self->interner, path, NULL) : 0;
      ps_id_map_set (&self->dsos, text, dso);
    }
  return dso;
}

gboolean
ps_script_frames_add (PsScriptFrames *self, PsSlice text)
{
  guint32 index = ps_slice_table_intern (&self->line_texts, text);

  if (index == self->lines->len)
    {
      PsScriptFrame frame;
      Line line = { ps_script_frame_parse (&frame, text), .site = PS_NONE };

      if (line.valid)
        {
          line.inlined = frame.inlined;
          line.inferred = frame.inferred;
          line.address = frame.address;
          if (frame.has_offset && frame.offset <= frame.address)
            line.symbol_start = frame.address - frame.offset;
          line.dso = find_dso (self, frame.binary);
          line.symbol = ps_slice_table_intern (&self->symbols, frame.symbol);
        }
      g_array_append_val (self->lines, line);
    }

  if (!g_array_index (self->lines, Line, index).valid)
    return FALSE;

  if (self->depth <= PS_MAX_INTERNED_DEPTH)
    self->entries[self->depth++] = (Entry){ index, PS_NONE };
  return TRUE;
}

gboolean
ps_script_frames_add_source (PsScriptFrames *self, PsSlice text)
{
  PsScriptSource parsed;
  guint32 index;

  if (self->depth == 0 || self->entries[self->depth - 1].source != PS_NONE ||
      !ps_slice_has_prefix (text, "  ") || ps_slice_has_prefix (text, "   "))
    return FALSE;

  /* Headings are all distinct, and must not be kept. */
  if ((index = ps_slice_table_find (&self->source_texts, text)) == PS_NONE)
    {
      Source source = { .file = PS_NONE };

      if (!ps_script_source_parse (&parsed, text))
        return FALSE;

      source.inlined = parsed.inlined;
      if (parsed.file.start < parsed.file.end)
        {
          g_autofree char *file = ps_slice_dup (parsed.file);

          source.file = ps_interner_file (self->interner, file);
          source.line = parsed.line;
        }
      index = ps_slice_table_intern (&self->source_texts, text);
      g_array_append_val (self->sources, source);
    }

  self->entries[self->depth - 1].source = index;
  return TRUE;
}

guint
ps_script_frames_get_depth (const PsScriptFrames *self)
{
  return self->depth;
}

void
ps_script_frames_drop (PsScriptFrames *self)
{
  self->depth = 0;
}

/* "void a::f<int>(int) const" is "a::f<int>". NULL for a name with no parameters. */
static char *
dup_without_parameters (const char *symbol)
{
  PsSlice text = { symbol, symbol + strlen (symbol) };
  const char *at;
  int depth = 0;

  while (ps_slice_cut_suffix (&text, " const") || ps_slice_cut_suffix (&text, " &&") ||
         ps_slice_cut_suffix (&text, " &"))
    ;
  if (text.start == text.end || text.end[-1] != ')')
    return NULL;

  for (at = text.end - 1; at > text.start && (depth += (*at == ')') - (*at == '(')) > 0;)
    at--;
  text.end = at;
  if (at == text.start || at[-1] == ' ' || ps_slice_cut_suffix (&text, "operator"))
    return NULL;

  /* Only a template has a return type, and an operator's name can hold anything. */
  if (at[-1] == '>' && ps_slice_find (text, "operator") == NULL)
    for (at--; at > text.start; at--)
      {
        depth += (*at == '>' || *at == ')') - (*at == '<' || *at == '(');
        if (depth == 0 && *at == ' ')
          text.start = at + 1;
      }

  return ps_slice_dup (text);
}

static guint32
find_function (PsScriptFrames *self, guint32 symbol, guint32 dso)
{
  guint32 function = ps_id_map_get (&self->functions, ps_pair (symbol, dso));
  const char *text = self->symbols.slices[symbol].start;
  g_autofree char *name = NULL, *signature = NULL;

  if (function != PS_NONE)
    return function;

  if (ps_interner_get_dso (self->interner, dso)->origin == PS_ORIGIN_JIT)
    name = ps_jit_name_drop_tier (text);
  else if (ps_symbol_is_mangled (text))
    name = ps_demangle (text, &signature);
  else if ((name = dup_without_parameters (text)) != NULL)
    signature = g_strdup (text);

  function =
      ps_interner_name (self->interner, dso, name != NULL ? name : text, signature, PS_NONE, 0);
  ps_id_map_set (&self->functions, ps_pair (symbol, dso), function);
  return function;
}

static Line *
line_of (const PsScriptFrames *self, const Entry *entry)
{
  return &g_array_index (self->lines, Line, entry->line);
}

static Source
source_of (const PsScriptFrames *self, const Entry *entry)
{
  return entry->source != PS_NONE ? g_array_index (self->sources, Source, entry->source)
                                  : (Source){ .file = PS_NONE };
}

/* Inlined frames name no binary, and are in that of the last. */
static guint32
make_site (PsScriptFrames *self, const Entry *entries, guint n)
{
  const Line *physical = line_of (self, &entries[n - 1]);
  PsLocation location = { physical->dso,         0, n, physical->address, physical->address,
                          physical->symbol_start };
  PsSite site = { physical->address, .inferred = physical->inferred };

  g_array_set_size (self->frames, n);
  for (guint i = 0; i < n; i++)
    {
      Source source = source_of (self, &entries[i]);

      g_array_index (self->frames, PsFrame, i) =
          (PsFrame){ find_function (self, line_of (self, &entries[i])->symbol, physical->dso),
                     source.file, source.line };
    }

  site.location =
      ps_interner_location (self->interner, location, &g_array_index (self->frames, PsFrame, 0));
  return ps_interner_site (self->interner, site);
}

/* perf marks a function that DWARF knows by another name as inlined, and gives no frame around it.
 * So the last frame at an address is the physical one, whatever it says. */
static gboolean
is_inlined_in (const PsScriptFrames *self, const Entry *entry, const Entry *caller)
{
  const Line *line = line_of (self, entry);

  return (line->inlined || source_of (self, entry).inlined) &&
         line->address == line_of (self, caller)->address;
}

guint32
ps_script_frames_take_stack (PsScriptFrames *self)
{
  const Entry *entries = self->entries;
  guint32 stack = PS_STACK_ROOT;
  guint end = self->depth;

  self->depth = 0;
  if (end == 0)
    return ps_stack_table_push (self->stacks, stack, PS_FUNCTION_UNKNOWN);
  if (end > PS_MAX_INTERNED_DEPTH)
    return PS_NONE;

  for (guint first; end > 0; end = first)
    {
      Line *line = line_of (self, &entries[end - 1]);
      guint32 site;

      for (first = end - 1;
           first > 0 && is_inlined_in (self, &entries[first - 1], &entries[first]);)
        first--;
      if (end - first > PS_MAX_INTERNED_INLINES)
        return PS_NONE;

      if (end - first > 1 || entries[first].source != PS_NONE)
        site = make_site (self, &entries[first], end - first);
      else if ((site = line->site) == PS_NONE)
        site = line->site = make_site (self, &entries[first], 1);
      stack = ps_stack_table_push (self->stacks, stack, site);
    }

  return stack;
}
