#include "config.h"

#include "ps-query-options.h"

#include <glib/gi18n.h>

#include "ps-choice.h"
#include "ps-query-time-private.h"

#define MAX_CPU_RANGE 32768

typedef struct
{
  PsQuerySpec *spec;
  gboolean regex;
} Parser;

/* The first spelling of each kind is ours; the others are perf's. */
static const struct
{
  const char *option;
  PsFilterKind kind;
} filter_options[] = {
  { "--filter", PS_FILTER_KEEP },
  { "--symbol-filter", PS_FILTER_KEEP },
  { "--exclude", PS_FILTER_EXCLUDE },
  { "--comm", PS_FILTER_COMM },
  { "--comms", PS_FILTER_COMM },
  { "-c", PS_FILTER_COMM },
  { "--dso", PS_FILTER_DSO },
  { "--dsos", PS_FILTER_DSO },
  { "-d", PS_FILTER_DSO },
  { "--symbols", PS_FILTER_SYMBOL },
  { "-S", PS_FILTER_SYMBOL },
  { "--cgroup", PS_FILTER_CGROUP },
  { "--process", PS_FILTER_PROCESS },
  { "--file", PS_FILTER_FILE },
  { "--label", PS_FILTER_LABEL },
  { "--pid", PS_FILTER_PID },
  { "--tid", PS_FILTER_TID },
  { "--cpu", PS_FILTER_CPU },
  { "-C", PS_FILTER_CPU },
};

static const char *const transform_options[] = {
  [PS_TRANSFORM_FOCUS] = "--focus",
  [PS_TRANSFORM_MERGE] = "--merge",
  [PS_TRANSFORM_COLLAPSE] = "--collapse",
  [PS_TRANSFORM_COLLAPSE_DSO] = "--collapse-dso",
  [PS_TRANSFORM_COLLAPSE_RECURSION] = "--collapse-recursion-of",
  [PS_TRANSFORM_MERGE_TEMPLATES] = "--merge-templates",
};

static PsFilterKind
filter_kind (const char *option)
{
  for (guint i = 0; i < G_N_ELEMENTS (filter_options); i++)
    if (g_str_equal (filter_options[i].option, option))
      return filter_options[i].kind;

  g_return_val_if_reached (PS_FILTER_KEEP);
}

static gboolean
parse_symbol (const char *option, const char *value, gpointer data, GError **error)
{
  ps_query_spec_add_text (((Parser *) data)->spec, filter_kind (option), value, FALSE);
  return TRUE;
}

/* A comma within brackets is part of a C++ name, and one after a backslash of any name. */
static gboolean
parse_names (const char *option, const char *value, gpointer data, GError **error)
{
  g_autoptr (GString) name = g_string_new (NULL);
  gboolean nests = filter_kind (option) == PS_FILTER_SYMBOL;
  guint depth = 0;

  for (const char *c = value;; c++)
    if (*c == '\0' || (*c == ',' && depth == 0))
      {
        parse_symbol (option, name->str, data, error);
        g_string_truncate (name, 0);
        if (*c == '\0')
          return TRUE;
      }
    else
      {
        if (*c == '\\' && (c[1] == ',' || c[1] == '\\'))
          c++;
        else if (nests && strchr ("<(", *c) != NULL && strpbrk (c, ">)") != NULL)
          depth++;
        else if (depth > 0 && strchr (">)", *c) != NULL)
          depth--;
        g_string_append_c (name, *c);
      }
}

static gboolean
parse_numbers (const char *option, const char *value, gpointer data, GError **error)
{
  g_auto (GStrv) items = g_strsplit (*value != '\0' ? value : " ", ",", -1);
  PsFilterKind kind = filter_kind (option);

  for (guint i = 0; items[i] != NULL; i++)
    {
      char *dash = kind == PS_FILTER_CPU && items[i][0] != '\0' ? strchr (items[i] + 1, '-') : NULL;
      gint64 most = kind == PS_FILTER_CPU ? MAX_CPU_RANGE - 1 : G_MAXINT32, first, last;

      if (dash != NULL)
        *dash = '\0';

      if (!g_ascii_string_to_signed (items[i], 10, -1, most, &first, NULL) ||
          !g_ascii_string_to_signed (dash != NULL ? dash + 1 : items[i], 10, first, most, &last,
                                     NULL))
        {
          g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("%s takes numbers separated by commas, not “%s”"), option, value);
          return FALSE;
        }

      for (gint64 number = first; number <= last; number++)
        ps_query_spec_add_number (((Parser *) data)->spec, kind, (gint32) number);
    }

  return TRUE;
}

static gboolean
parse_time (const char *option, const char *value, gpointer data, GError **error)
{
  return ps_query_spec_parse_time (((Parser *) data)->spec, value, error);
}

static gboolean
parse_max_stack (const char *option, const char *value, gpointer data, GError **error)
{
  guint64 n;

  if (!g_ascii_string_to_unsigned (value, 10, 1, G_MAXINT32, &n, NULL))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("--max-stack takes a number of frames from 1 up, not “%s”"), value);
      return FALSE;
    }

  ((Parser *) data)->spec->max_stack = n;
  return TRUE;
}

static gboolean
parse_percentage (const char *option, const char *value, gpointer data, GError **error)
{
  guint index;

  if (!ps_parse_choice (option, value, "absolute|relative", 0, &index, error))
    return FALSE;

  ((Parser *) data)->spec->relative = index == 1;
  return TRUE;
}

static gboolean
parse_cost (const char *option, const char *value, gpointer data, GError **error)
{
  PsQuerySpec *spec = ((Parser *) data)->spec;
  guint index;

  if (!ps_parse_choice (option, value, "period|weight|elapsed", 0, &index, error))
    return FALSE;

  spec->by_weight = index == 1;
  spec->elapsed = index == 2;
  return TRUE;
}

static gboolean
parse_path_of (const char *option, const char *value, gpointer data, GError **error)
{
  PsQuerySpec *spec = ((Parser *) data)->spec;
  guint64 tid;

  if (!g_ascii_string_to_unsigned (value, 10, 1, G_MAXINT32, &tid, NULL))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("--path-of takes the number of a thread, not “%s”"), value);
      return FALSE;
    }

  spec->path_of = tid;
  return TRUE;
}

static gboolean
parse_span (const char *option, const char *value, gpointer data, GError **error)
{
  return ps_span_query_parse (&((Parser *) data)->spec->spans, option, value, error);
}

static gboolean
parse_transform (const char *option, const char *value, gpointer data, GError **error)
{
  PsTransformKind kind = PS_TRANSFORM_COLLAPSE_RECURSION;

  for (guint i = 0; i < G_N_ELEMENTS (transform_options); i++)
    if (g_str_equal (transform_options[i], option))
      kind = i;

  ps_query_spec_add_transform (((Parser *) data)->spec, kind, value);
  return TRUE;
}

static gboolean
finish_parsing (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  Parser *parser = data;

  if (parser->spec->path_of != 0 && parser->spec->event == NULL)
    ps_query_spec_set_event (parser->spec, PS_EVENT_CRITICAL_PATH);
  if (parser->spec->path_of != 0 && !g_str_equal (parser->spec->event, PS_EVENT_CRITICAL_PATH))
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("--path-of goes with “--event critical-path”."));
      return FALSE;
    }

  for (guint i = 0; parser->regex && i < parser->spec->filters->len; i++)
    {
      PsFilter *filter = &g_array_index (parser->spec->filters, PsFilter, i);

      filter->regex = filter->kind == PS_FILTER_KEEP || filter->kind == PS_FILTER_EXCLUDE;
    }

  return TRUE;
}

GOptionGroup *
ps_query_options_group_new (PsQuerySpec *spec)
{
  /* Names in a profile are UTF-8 whatever the locale, so values are taken as they come. */
  const int raw = G_OPTION_FLAG_FILENAME, hidden = raw | G_OPTION_FLAG_HIDDEN;
  const GOptionArg call = G_OPTION_ARG_CALLBACK;
  Parser *parser = g_new0 (Parser, 1);
  const GOptionEntry entries[] = {
    { "event", 'e', 0, G_OPTION_ARG_FILENAME, &spec->event,
      N_ ("The event, by name or index; or “all”, “wall-clock” or “critical-path”"), N_ ("EVENT") },
    { "path-of", 0, 0, call, parse_path_of, N_ ("Take the critical path of this thread"), "TID" },
    { "idle", 0, 0, G_OPTION_ARG_NONE, &spec->idle,
      N_ ("Count idle threads too in wall-clock time") },
    { "filter", 0, raw, call, parse_symbol,
      N_ ("Keep samples that have a frame whose name contains TEXT"), N_ ("TEXT") },
    { "symbol-filter", 0, hidden, call, parse_symbol },
    { "exclude", 0, raw, call, parse_symbol,
      N_ ("Drop samples that have a frame whose name contains TEXT"), N_ ("TEXT") },
    { "regex", 0, 0, G_OPTION_ARG_NONE, &parser->regex,
      N_ ("Read --filter and --exclude as regular expressions") },
    { "comm", 0, raw, call, parse_names, N_ ("Keep threads of these names"), N_ ("NAME,…") },
    { "comms", 'c', hidden, call, parse_names },
    { "dso", 0, raw, call, parse_names, N_ ("Keep samples taken in these binaries"),
      N_ ("NAME,…") },
    { "dsos", 'd', hidden, call, parse_names },
    { "symbols", 'S', raw, call, parse_names, N_ ("Keep samples taken in these functions"),
      N_ ("NAME,…") },
    { "hide-unresolved", 'U', 0, G_OPTION_ARG_NONE, &spec->hide_unresolved,
      N_ ("Leave out samples and callers that have no name") },
    { "cgroup", 0, raw, call, parse_names, N_ ("Keep these cgroups and those below them"),
      N_ ("PATH,…") },
    { "process", 0, raw, call, parse_names, N_ ("Keep processes of these names"), N_ ("NAME,…") },
    { "file", 0, raw, call, parse_symbol, N_ ("Keep this one of several files"), N_ ("NAME") },
    { "label", 0, raw, call, parse_symbol, N_ ("Keep samples that have this label"),
      N_ ("KEY=VALUE") },
    { "pid", 0, 0, call, parse_numbers, N_ ("Keep these processes"), N_ ("PID,…") },
    { "tid", 0, 0, call, parse_numbers, N_ ("Keep these threads"), N_ ("TID,…") },
    { "cpu", 'C', 0, call, parse_numbers, N_ ("Keep these CPUs, as in 0,2-3"), N_ ("CPU,…") },
    { "time", 0, 0, call, parse_time, N_ ("Keep these times: in seconds, or as in 0%-10% or 10%/2"),
      N_ ("START,END") },
    { "span", 0, raw, call, parse_span,
      N_ ("Keep what lies between two events of a thread, or from each mark to the next"),
      N_ ("BEGIN,END|MARK") },
    { "duration", 0, raw, call, parse_span, N_ ("Keep the spans of these lengths, as in 2ms,1s"),
      N_ ("LEAST,MOST") },
    { "slowest", 0, 0, call, parse_span, N_ ("Keep only the longest spans"), N_ ("PERCENT") },
    { "typical", 0, G_OPTION_FLAG_NO_ARG, call, parse_span,
      N_ ("Keep the middle half of the spans, or of those shorter than the chosen ones") },
    { "percentage", 0, 0, call, parse_percentage,
      N_ ("Shares of all cost, or of what the filters keep"), "absolute|relative" },
    { "cost", 0, 0, call, parse_cost,
      N_ ("Weigh samples by their period, their latency, or their share of elapsed time"),
      "period|weight|elapsed" },
    { "latency", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &spec->elapsed },
    { "no-inline", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &spec->inlines,
      N_ ("Show physical frames only") },
    { "inline", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &spec->inlines },
    { "max-stack", 0, 0, call, parse_max_stack, N_ ("Keep only the innermost N frames"), "N" },
    { "my-code", 0, 0, G_OPTION_ARG_NONE, &spec->my_code,
      N_ ("Charge system libraries and the kernel to your own code") },
    { "focus", 0, raw, call, parse_transform,
      N_ ("Keep the stacks through a function, and start them there"), N_ ("FUNCTION") },
    { "merge", 0, raw, call, parse_transform, N_ ("Merge a function into its callers"),
      N_ ("FUNCTION") },
    { "collapse", 0, raw, call, parse_transform, N_ ("Charge a function with all that it calls"),
      N_ ("FUNCTION") },
    { "collapse-dso", 0, raw, call, parse_transform, N_ ("Show a binary as one frame"),
      N_ ("NAME") },
    { "collapse-recursion", 0, G_OPTION_FLAG_NO_ARG, call, parse_transform,
      N_ ("Fold every recursive call into the outermost one") },
    { "collapse-recursion-of", 0, raw, call, parse_transform,
      N_ ("Fold the recursive calls of one function"), N_ ("FUNCTION") },
    { "merge-templates", 0, G_OPTION_FLAG_NO_ARG, call, parse_transform,
      N_ ("Count the instances of a template as one function") },
    { NULL },
  };
  GOptionGroup *group =
      g_option_group_new ("query", _ ("Which samples, and how they are counted:"),
                          _ ("Show the options for filters and transforms"), parser, g_free);

  parser->spec = spec;
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_set_parse_hooks (group, NULL, finish_parsing);
  g_option_group_add_entries (group, entries);
  return group;
}

/* The value is joined on, since it may start with a dash. */
static void
add_argument (GPtrArray *arguments, const char *option, const char *value)
{
  g_ptr_array_add (arguments, g_strconcat (option, value != NULL ? "=" : NULL, value, NULL));
}

static char *
escape_name (const char *name)
{
  GString *text = g_string_new (name);

  g_string_replace (text, "\\", "\\\\", 0);
  g_string_replace (text, ",", "\\,", 0);
  return g_string_free (text, FALSE);
}

static void
add_filters (GPtrArray *arguments, const GArray *filters)
{
  gboolean regex = FALSE;

  for (guint i = 0; i < filters->len; i++)
    regex |= g_array_index (filters, PsFilter, i).regex;
  if (regex)
    add_argument (arguments, "--regex", NULL);

  for (guint i = 0; i < filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (filters, PsFilter, i);
      gboolean by_symbol = filter->kind == PS_FILTER_KEEP || filter->kind == PS_FILTER_EXCLUDE;
      g_autofree char *value = NULL;
      guint spelling = 0;

      if (filter->text == NULL)
        value = g_strdup_printf ("%d", filter->number);
      else if (by_symbol && regex && !filter->regex)
        value = g_regex_escape_string (filter->text, -1);
      else
        value = by_symbol || filter->kind == PS_FILTER_FILE || filter->kind == PS_FILTER_LABEL
                    ? g_strdup (filter->text)
                    : escape_name (filter->text);

      while (filter_options[spelling].kind != filter->kind)
        spelling++;
      add_argument (arguments, filter_options[spelling].option, value);
    }
}

GStrv
ps_query_options_from_spec (const PsQuerySpec *spec)
{
  GPtrArray *arguments = g_ptr_array_new ();
  g_autofree char *time = ps_query_spec_format_time (spec);

  if (spec->event != NULL)
    add_argument (arguments, "--event", spec->event);
  if (spec->path_of != 0 && g_strcmp0 (spec->event, PS_EVENT_CRITICAL_PATH) == 0)
    g_ptr_array_add (arguments, g_strdup_printf ("--path-of=%d", spec->path_of));
  if (spec->idle)
    add_argument (arguments, "--idle", NULL);
  add_filters (arguments, spec->filters);
  ps_span_query_add_arguments (&spec->spans, arguments);

  if (time != NULL)
    add_argument (arguments, "--time", time);
  if (spec->hide_unresolved)
    add_argument (arguments, "--hide-unresolved", NULL);
  if (spec->max_stack > 0)
    g_ptr_array_add (arguments, g_strdup_printf ("--max-stack=%u", spec->max_stack));
  if (spec->relative)
    add_argument (arguments, "--percentage", "relative");
  if (spec->by_weight || spec->elapsed)
    add_argument (arguments, "--cost", spec->by_weight ? "weight" : "elapsed");
  if (!spec->inlines)
    add_argument (arguments, "--no-inline", NULL);
  if (spec->my_code)
    add_argument (arguments, "--my-code", NULL);

  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);

      if (transform->kind == PS_TRANSFORM_COLLAPSE_RECURSION && transform->target == NULL)
        add_argument (arguments, "--collapse-recursion", NULL);
      else
        add_argument (arguments, transform_options[transform->kind], transform->target);
    }

  g_ptr_array_add (arguments, NULL);
  return (GStrv) g_ptr_array_free (arguments, FALSE);
}
