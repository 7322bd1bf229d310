#include "config.h"

#include "ps-health-private.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-record-runtime.h"

#define N_RUNTIMES (PS_RUNTIME_DOTNET + 1)

typedef struct
{
  PsHealthCheck *check;
  guint8 *of_dso; /* the PsRuntime that a binary is part of, or that generated the code */
  gboolean present[N_RUNTIMES];
} Runtimes;

static const PsFunction *
function_at (const PsProfile *profile, guint32 path)
{
  return &profile->functions[PS_PATH_FUNCTION (profile->paths.nodes[path].item)];
}

static gboolean
is_generated (const PsProfile *profile, guint32 dso)
{
  return profile->dsos[dso].origin == PS_ORIGIN_JIT;
}

/* Generated code belongs to the runtime that it calls or is called by. Where no stack shows one,
 * it is the recording's only runtime. */
static void
find_runtimes (Runtimes *self)
{
  const PsProfile *profile = self->check->profile;
  PsRuntime only = PS_RUNTIME_NONE;
  gboolean any_generated = FALSE;
  guint n = 0;

  for (guint32 id = 1; id < profile->n_dsos; id++)
    {
      PsRuntime runtime = ps_runtime_of_dso (profile->dsos[id].path);

      any_generated |= is_generated (profile, id);
      self->of_dso[id] = runtime;
      if (runtime != PS_RUNTIME_NONE && !self->present[runtime])
        {
          self->present[runtime] = TRUE;
          only = n++ == 0 ? runtime : PS_RUNTIME_NONE;
        }
    }

  for (guint32 i = 1; any_generated && n > 1 && i < profile->paths.n; i++)
    if (profile->paths.nodes[i].parent != PS_STACK_ROOT)
      {
        guint32 callee = function_at (profile, i)->dso;
        guint32 caller = function_at (profile, profile->paths.nodes[i].parent)->dso;

        if (is_generated (profile, callee) && self->of_dso[callee] == PS_RUNTIME_NONE)
          self->of_dso[callee] = self->of_dso[caller];
        if (is_generated (profile, caller) && self->of_dso[caller] == PS_RUNTIME_NONE)
          self->of_dso[caller] = self->of_dso[callee];
      }

  for (guint32 id = 1; id < profile->n_dsos; id++)
    if (is_generated (profile, id) && self->of_dso[id] == PS_RUNTIME_NONE)
      self->of_dso[id] = only;
}

/* The recording's command, with the runtime started as @setup says. NULL if perf did not start it.
 */
static char *
spell_with_setup (const PsHealthCheck *check, PsRuntimeSetup setup)
{
  g_autoptr (PsRecordLine) line = ps_health_start_line (check);

  return ps_record_runtime_set_up (line, setup) ? ps_health_spell_line (g_steal_pointer (&line))
                                                : NULL;
}

static gboolean
was_given (const PsHealthCheck *check, const char *option)
{
  for (char **word = check->profile->info->command_line; word != NULL && *word != NULL; word++)
    if (strstr (*word, option) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
has_word (const PsRecordLine *line, const char *word)
{
  return g_ptr_array_find_with_equal_func (line->program, word, g_str_equal, NULL);
}

static void
advise_names (const PsHealthCheck *check, PsHealthItem *item, PsRuntime runtime)
{
  const char *remedy = _ ("Have the runtime write a perf map or a jitdump file.");

  if (runtime == PS_RUNTIME_NODE)
    {
      remedy = _ ("Start Node with --perf-prof, and record with -k mono. The smaller map of "
                  "--perf-basic-prof cannot tell apart functions that reuse an address.");
      item->command = spell_with_setup (check, PS_SETUP_NODE);
    }
  else if (runtime == PS_RUNTIME_JAVA)
    {
      remedy = _ ("Start Java 17 or later with -XX:+UnlockDiagnosticVMOptions "
                  "-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer. While it runs, “jcmd PID "
                  "Compiler.perfmap” writes the names too.");
      item->command = spell_with_setup (check, PS_SETUP_JAVA);
    }
  else if (runtime == PS_RUNTIME_DOTNET)
    {
      remedy = _ ("Start .NET with DOTNET_PerfMapEnabled=1 in its environment, and record with -k "
                  "mono.");
      item->command = spell_with_setup (check, PS_SETUP_DOTNET);
    }

  item->remedy = g_strdup (remedy);
}

/* One finding for all the processes of a runtime, which speaks of the costliest. */
static void
check_unnamed (Runtimes *self, PsRuntime runtime)
{
  PsHealthCheck *check = self->check;
  const PsProfile *profile = check->profile;
  const PsDsoShares *shares = check->shares.dsos;
  g_autofree char *title = NULL;
  guint32 worst = PS_NONE;
  PsBinaryCause cause;
  PsHealthItem *item;
  double share = 0;
  guint n = 0;

  for (guint32 id = 1; id < profile->n_dsos; id++)
    if (profile->dsos[id].kind == PS_DSO_JIT && self->of_dso[id] == runtime &&
        shares[id].unnamed > 0)
      {
        share += shares[id].unnamed;
        if (n++ == 0 || shares[id].unnamed > shares[worst].unnamed)
          worst = id;
      }

  if (share < WRONG_SHARE)
    return;

  title = n == 1
              ? g_strdup_printf (_ ("Generated code in %s has no names"), profile->dsos[worst].name)
              : g_strdup_printf (ngettext ("Generated code in %u process has no names",
                                           "Generated code in %u processes has no names", n),
                                 n);
  item = ps_health_add (check, PS_HEALTH_NO_JIT_SYMBOLS, share, title,
                        _ ("No perf map or jitdump file covers it."), NULL);
  ps_health_blame_dso (check, item, worst);

  cause = profile->dsos[worst].status.cause;
  if (cause == PS_CAUSE_DENIED)
    item->remedy = g_strdup (_ ("Get permission to read it, or add a folder that holds a copy."));
  else if (cause == PS_CAUSE_NO_DUMP || cause == PS_CAUSE_ELSEWHERE)
    item->remedy =
        g_strdup (_ ("Copy the process’s perf-PID.map or jit-PID.dump to the folder that "
                     "holds the recording."));
  else
    advise_names (check, item, runtime);

  check->runtime_breaks_stacks |= runtime == PS_RUNTIME_JAVA;
}

static void
check_ambiguous (Runtimes *self)
{
  PsHealthCheck *check = self->check;
  const PsProfile *profile = check->profile;
  g_autofree guint8 *rules = g_new0 (guint8, profile->n_functions);
  guint32 dso = PS_NONE;
  PsHealthItem *item;
  double share;

  for (guint32 i = 0; i < profile->n_functions; i++)
    if (profile->functions[i].ambiguous && is_generated (profile, profile->functions[i].dso))
      {
        guint32 id = profile->functions[i].dso;

        rules[i] = PS_COUNT_ANYWHERE;
        if (dso == PS_NONE || check->shares.dsos[id].total > check->shares.dsos[dso].total)
          dso = id;
      }

  share = dso != PS_NONE ? ps_health_shares_sum (&check->shares, rules) : 0;
  if (share < WRONG_SHARE)
    return;

  item = ps_health_add (
      check, PS_HEALTH_AMBIGUOUS_NAMES, share, _ ("Some generated functions cannot be told apart"),
      _ ("The runtime put one after another at the same address, and nothing says "
         "when. They are shown together, as “one | other”."),
      NULL);
  if (profile->dsos[dso].status.cause == PS_CAUSE_NO_CLOCK)
    {
      item->remedy = g_strdup (_ ("Record with -k mono, so that the jitdump file’s times apply."));
      item->command = ps_health_spell_with (check, "clockid", "mono");
    }
  else if (self->of_dso[dso] == PS_RUNTIME_NODE || self->of_dso[dso] == PS_RUNTIME_DOTNET)
    advise_names (check, item, self->of_dso[dso]);
  else
    item->remedy = g_strdup (_ ("Have the runtime write a jitdump file, and record with -k mono. "
                                "Java needs perf’s agent for that: -agentpath:libperf-jvmti.so."));
}

/* The number after "python3." in the name of the costliest binary that has one, or zero. */
static guint
find_python_version (const Runtimes *self)
{
  const PsProfile *profile = self->check->profile;
  double most = 0;
  guint version = 0;

  for (guint32 id = 1; id < profile->n_dsos; id++)
    {
      const char *at = strstr (profile->dsos[id].name, "python3.");

      if (at != NULL && self->check->shares.dsos[id].total > most)
        {
          most = self->check->shares.dsos[id].total;
          version = (guint) g_ascii_strtoull (at + strlen ("python3."), NULL, 10);
        }
    }

  return version;
}

static void
check_python (Runtimes *self)
{
  PsHealthCheck *check = self->check;
  const PsProfile *profile = check->profile;
  g_autofree guint8 *rules = g_new0 (guint8, profile->n_functions);
  g_autoptr (PsRecordLine) line = NULL;
  guint version = find_python_version (self);
  gboolean is_too_old = version > 0 && version < 12;
  gboolean has_broken_chains = check->shares.broken_chains >= GUESSED_SHARE;
  PsHealthItem *item;
  double share;

  for (guint32 i = 0; i < profile->n_functions; i++)
    if (is_generated (profile, profile->functions[i].dso))
      rules[i] = PS_COUNT_NEVER;
    else if (g_str_has_prefix (profile->functions[i].name, "_PyEval_EvalFrame"))
      rules[i] = PS_COUNT_ANYWHERE;

  share = ps_health_shares_sum (&check->shares, rules);
  if (share < GUESSED_SHARE)
    return;

  /* With the option given, only the want of whole stacks hides them, and that has its finding. */
  line = ps_health_start_line (check);
  if (!is_too_old && (has_broken_chains || !(check->event->has & PS_HAS_STACKS)) &&
      (has_word (line, "perf") || has_word (line, "-Xperf") || has_word (line, "perf_jit")))
    return;

  item = ps_health_add (
      check, PS_HEALTH_INTERPRETED, share, _ ("Python functions are not shown"),
      _ ("The stacks have only the interpreter’s own C functions."),
      is_too_old ? _ ("This Python cannot name them. Start Python 3.12 or later with -X perf.")
                 : _ ("Start Python with -X perf."));
  item->serious = FALSE;

  if (has_broken_chains)
    ps_record_line_remove (line, "call-graph");
  if (!is_too_old && ps_record_runtime_set_up (line, PS_SETUP_PYTHON))
    item->command = ps_health_spell_line (g_steal_pointer (&line));
}

/* Node's own start-up code is always interpreted, and at the root of every stack. So a stack counts
 * only if the interpreter is one of its last two JavaScript frames. */
static void
check_node (Runtimes *self)
{
  PsHealthCheck *check = self->check;
  const PsProfile *profile = check->profile;
  g_autofree guint8 *is_interpreter = g_new (guint8, profile->n_functions);
  g_autofree guint8 *last_two = g_new0 (guint8, profile->paths.n);
  PsHealthItem *item;
  double share = 0;

  for (guint32 i = 0; i < profile->n_functions; i++)
    is_interpreter[i] =
        g_str_equal (profile->functions[i].name, "Builtins_InterpreterEntryTrampoline");

  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsStackNode *node = &profile->paths.nodes[i];
      guint32 function = PS_PATH_FUNCTION (node->item);

      last_two[i] = last_two[node->parent];
      if (is_interpreter[function] || is_generated (profile, profile->functions[function].dso))
        last_two[i] = (last_two[i] << 1 | is_interpreter[function]) & 3;
      share += last_two[i] != 0 ? check->shares.paths[i] : 0;
    }

  if (share < GUESSED_SHARE || was_given (check, "interpreted-frames-native-stack"))
    return;

  item = ps_health_add (
      check, PS_HEALTH_INTERPRETED, share, _ ("Interpreted JavaScript functions are not shown"),
      _ ("Until a function is compiled, Builtins_InterpreterEntryTrampoline stands "
         "in its place."),
      _ ("Start Node with --interpreted-frames-native-stack."));
  item->command = spell_with_setup (check, PS_SETUP_NODE);
  item->serious = FALSE;
}

/* Without the option, compiled methods leave the frame pointer alone or use it for data. Then a
 * chain goes on from the last interpreted frame, and hardly ever has one compiled method calling
 * another. */
static void
check_java (Runtimes *self)
{
  enum
  {
    HAS_METHOD = 1,
    HAS_NESTED = 2,
  };
  PsHealthCheck *check = self->check;
  const PsProfile *profile = check->profile;
  g_autofree guint8 *is_method = g_new (guint8, profile->n_functions);
  g_autofree guint8 *has = g_new0 (guint8, profile->paths.n);
  g_autoptr (PsRecordLine) line = NULL;
  double compiled = 0, nested = 0;
  PsHealthItem *item;

  /* The JVM's own stubs are in the map too, but have no class in their names. */
  for (guint32 i = 0; i < profile->n_functions; i++)
    {
      const PsFunction *function = &profile->functions[i];

      is_method[i] = function->named && is_generated (profile, function->dso) &&
                     self->of_dso[function->dso] == PS_RUNTIME_JAVA &&
                     strpbrk (function->name, ".;") != NULL;
    }

  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsStackNode *node = &profile->paths.nodes[i];

      has[i] = has[node->parent];
      if (is_method[PS_PATH_FUNCTION (node->item)] && !PS_PATH_INLINED (node->item))
        has[i] |= has[i] != 0 ? HAS_NESTED : HAS_METHOD;
      compiled += has[i] != 0 ? check->shares.paths[i] : 0;
      nested += has[i] & HAS_NESTED ? check->shares.paths[i] : 0;
    }

  if (compiled < DETAIL_SHARE || nested > compiled / 2 || !(check->event->has & PS_HAS_STACKS) ||
      was_given (check, "-XX:+PreserveFramePointer"))
    return;

  item =
      ps_health_add (check, PS_HEALTH_NO_FRAME_POINTERS, compiled - nested,
                     _ ("Java methods seem to have lost their callers"),
                     _ ("Unless it is told to, the JVM keeps no frame pointer in compiled methods. "
                        "They then hang from the wrong caller, or from none."),
                     _ ("Start Java with -XX:+PreserveFramePointer."));
  item->command = spell_with_setup (check, PS_SETUP_JAVA);
  check->runtime_breaks_stacks = TRUE;

  /* One hot loop looks the same with the option, so it must be seen to be missing. */
  line = ps_health_start_line (check);
  item->serious =
      ps_record_runtime_is_launched (line, PS_SETUP_JAVA) && !has_word (line, PS_HEALTH_ARGUMENTS);
}

void
ps_health_check_runtimes (PsHealthCheck *self)
{
  g_autofree guint8 *of_dso = g_new0 (guint8, self->profile->n_dsos);
  Runtimes runtimes = { self, of_dso };

  find_runtimes (&runtimes);
  for (PsRuntime runtime = 0; runtime < N_RUNTIMES; runtime++)
    check_unnamed (&runtimes, runtime);
  check_ambiguous (&runtimes);

  if (runtimes.present[PS_RUNTIME_PYTHON])
    check_python (&runtimes);
  if (runtimes.present[PS_RUNTIME_NODE])
    check_node (&runtimes);
  if (runtimes.present[PS_RUNTIME_JAVA])
    check_java (&runtimes);
}
