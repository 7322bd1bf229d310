#include "ps-record-runtime.h"

#include <string.h>

static const struct
{
  const char *program;  /* a pattern for the runtime's file name, if it takes options */
  const char *options;  /* with spaces between them */
  const char *variable; /* carries them past a script; with no value here, it holds `options` */
  const char *stacks;   /* for a line that has none */
  gboolean writes_jitdump;
} setups[] = {
  /* Most builds of Python have no frame pointers. */
  [PS_SETUP_PYTHON] = { "python[0-9.t]*", "-X perf", "PYTHONPERFSUPPORT=1", "dwarf,16384" },
  [PS_SETUP_NODE] = { "node(js)?", "--perf-prof --interpreted-frames-native-stack", "NODE_OPTIONS",
                      "fp", TRUE },
  [PS_SETUP_JAVA] = { "java",
                      "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
                      "-XX:+PreserveFramePointer",
                      "JAVA_TOOL_OPTIONS", "fp" },
  [PS_SETUP_DOTNET] = { NULL, NULL, "DOTNET_PerfMapEnabled=1", "fp", TRUE },
};

gboolean
ps_record_runtime_is_launched (const PsRecordLine *line, PsRuntimeSetup setup)
{
  g_autofree char *pattern = g_strconcat ("(^|/)", setups[setup].program, "$", NULL);

  return setups[setup].program != NULL && line->program->len > 0 &&
         g_regex_match_simple (pattern, line->program->pdata[0], G_REGEX_RAW, 0);
}

/* Java's options must stay in their order, so all are moved to the front. */
static void
add_options (GPtrArray *program, const char *options)
{
  g_auto (GStrv) words = g_strsplit (options, " ", 0);
  guint at;

  for (guint i = 0; words[i] != NULL; i++)
    {
      /* A word as short as Python's "-X" needs its value, and may be there for another. */
      if (*words[i] == '-' && strlen (words[i]) > 2 &&
          g_ptr_array_find_with_equal_func (program, words[i], g_str_equal, &at))
        g_ptr_array_remove_index (program, at);
      g_ptr_array_insert (program, (int) i + 1, g_strdup (words[i]));
    }
}

/* A value that the user gave to env would take the place of one that is set before it. */
static void
add_variable (GPtrArray *program, const char *variable, const char *options)
{
  gboolean has_value = strchr (variable, '=') != NULL;
  char *word = g_strconcat (variable, has_value ? NULL : "=", options, NULL);
  gboolean is_env = g_regex_match_simple ("(^|/)env$", program->pdata[0], G_REGEX_RAW, 0);

  for (guint i = 1; is_env && i < program->len && strchr (program->pdata[i], '=') != NULL; i++)
    if (strncmp (program->pdata[i], word, strcspn (word, "=") + 1) == 0)
      {
        g_autofree char *own = program->pdata[i];

        program->pdata[i] = has_value ? g_strdup (word) : g_strjoin (" ", own, options, NULL);
        g_free (word);
        return;
      }

  g_ptr_array_insert (program, 0, g_strdup ("env"));
  g_ptr_array_insert (program, 1, word);
}

/* Java follows the last word on an option. */
static void
remove_contrary (GPtrArray *program, const char *options)
{
  for (guint i = program->len; i-- > 1;)
    if (g_str_has_prefix (program->pdata[i], "-XX:-"))
      {
        g_autofree char *wanted = g_strdup (program->pdata[i]);
        g_auto (GStrv) words = g_strsplit (options, " ", 0);

        wanted[strlen ("-XX:")] = '+';
        if (g_strv_contains ((const char *const *) words, wanted))
          g_ptr_array_remove_index (program, i);
      }
}

gboolean
ps_record_runtime_set_up (PsRecordLine *line, PsRuntimeSetup setup)
{
  /* Beside these, a program such as sleep only sets the duration. */
  if (line->program->len == 0 || ps_record_line_get (line, "pid") != NULL ||
      ps_record_line_get (line, "tid") != NULL || g_str_equal (line->program->pdata[0], "sleep"))
    return FALSE;

  if (setup == PS_SETUP_JAVA)
    remove_contrary (line->program, setups[setup].options);
  if (ps_record_runtime_is_launched (line, setup))
    add_options (line->program, setups[setup].options);
  else
    add_variable (line->program, setups[setup].variable, setups[setup].options);

  if (ps_record_line_get (line, "call-graph") == NULL)
    ps_record_line_set (line, "call-graph", setups[setup].stacks);
  if (setups[setup].writes_jitdump)
    ps_record_line_set (line, "clockid", "mono");
  return TRUE;
}
