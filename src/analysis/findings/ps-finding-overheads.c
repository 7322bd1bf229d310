/* A large share of the CPU time in allocation, copying, page faults or system calls, charged to the
 * user's function that asked for it. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>
#include <string.h>

#define LEAST_CPU_SHARE 0.15
#define LEAST_SAMPLES 30
/* Of the overhead, for one function to be named in the title. */
#define LEAST_OWNER_SHARE 0.25

typedef enum
{
  ALLOCATION,
  COPYING,
  PAGE_FAULTS,
  SYSTEM_CALLS,
  N_OVERHEADS,
  TRACING, /* what recording the scheduler costs, which the program does not pay otherwise */
  NOTHING,
} Overhead;

/* A name that ends in a star is a prefix. */
static const char *const allocators[] = {
  "malloc",
  "calloc",
  "realloc",
  "reallocarray",
  "free",
  "cfree",
  "memalign",
  "posix_memalign",
  "aligned_alloc",
  "_int_malloc",
  "_int_free*",
  "_int_realloc",
  "_int_memalign",
  "malloc_consolidate",
  "unlink_chunk*",
  "sysmalloc",
  "operator new*",
  "operator delete*",
  "xmalloc",
  "xcalloc",
  "xrealloc",
  "g_malloc*",
  "g_realloc*",
  "g_free",
  "g_slice_alloc*",
  "je_malloc*",
  "je_calloc",
  "je_realloc",
  "je_free*",
  "je_sdallocx*",
  "_rjem_*",
  "tc_malloc",
  "tc_free",
  "tc_new*",
  "tc_delete*",
  "tcmalloc::*",
  "mi_malloc*",
  "mi_free",
  "_mi_malloc*",
  "__rust_alloc*",
  "__rust_dealloc",
  "__rust_realloc",
  "__rdl_*",
  "runtime.mallocgc",
  "runtime.newobject",
  "runtime.makeslice",
  "runtime.growslice",
  "PyObject_Malloc",
  "PyObject_Free",
  "_PyObject_Malloc",
  "_PyObject_Free",
  NULL,
};
static const char *const copiers[] = {
  "memcpy",    "memmove",         "mempcpy",          "bcopy",      "wmemcpy",    "wmemmove",
  "strcpy",    "stpcpy",          "__memcpy*",        "__memmove*", "__mempcpy*", "__strcpy*",
  "__stpcpy*", "runtime.memmove", "runtime.duffcopy", NULL,
};
static const char *const fault_handlers[] = {
  "asm_exc_page_fault",
  "exc_page_fault",
  "page_fault",
  "do_page_fault",
  "do_user_addr_fault",
  "do_mem_abort",
  "el0_da",
  "handle_mm_fault",
  NULL,
};
static const char *const call_handlers[] = {
  "entry_SYSCALL*",  "entry_SYSENTER*",  "do_syscall_64",   "system_call*",    "el0_svc*",
  "do_el0_svc",      "ret_fast_syscall", "do_trap_ecall_u", "__do_syscall",    "x64_sys_call",
  "invoke_syscall*", "syscall_exit_*",   "syscall_enter_*", "syscall_trace_*", NULL,
};
/* Tracepoints run with interrupts off, so the samples that they delay land in the scheduler. */
static const char *const tracers[] = {
  "perf_trace_*", "perf_tp_event", "perf_syscall_*", "__schedule", "try_to_wake_up", NULL,
};

static const struct
{
  const char *kind, *work, *advice;
} words[N_OVERHEADS] = {
  /* Translators: this and the next three finish “… of the CPU time goes to”. */
  { "allocation", N_ ("allocating and freeing memory"),
    N_ ("Reuse objects, or allocate many at once.") },
  { "copying", N_ ("copying memory"),
    N_ ("Pass the data by reference, or reserve room so that it need not move.") },
  { "page-faults", N_ ("page faults"),
    N_ ("Keep memory for reuse, touch less of it, or use huge pages.") },
  { "system-calls", N_ ("system calls"), N_ ("Make fewer and larger calls.") },
};

static gboolean
is_among (const char *name, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++)
    {
      size_t n = strcspn (*patterns, "*");

      if (strncmp (name, *patterns, n) == 0 && (name[n] == '\0' || (*patterns)[n] == '*'))
        return TRUE;
    }
  return FALSE;
}

static Overhead
classify (const PsFunction *function, gboolean traced)
{
  const char *name = function->name;

  if (function->origin == PS_ORIGIN_KERNEL)
    return is_among (name, fault_handlers)      ? PAGE_FAULTS
           : is_among (name, call_handlers)     ? SYSTEM_CALLS
           : traced && is_among (name, tracers) ? TRACING
                                                : NOTHING;

  /* glibc's own names for its functions. */
  name += g_str_has_prefix (name, "__GI_") ? strlen ("__GI_") : 0;
  name += g_str_has_prefix (name, "__libc_") ? strlen ("__libc_") : 0;
  return is_among (name, allocators) ? ALLOCATION : is_among (name, copiers) ? COPYING : NOTHING;
}

typedef struct
{
  guint32 owner; /* the path of the user's innermost function outside the overhead */
  guint8 overhead;
} Charge;

/* The outermost overhead has all below it, so that the system calls of malloc() are allocation.
 * Only a page fault is always one. */
static Charge *
charge_paths (const PsSelection *cpu)
{
  const PsProfile *profile = cpu->profile;
  g_autofree guint8 *kinds = g_new (guint8, profile->n_functions);
  Charge *charges = g_new (Charge, cpu->paths->n);
  gboolean traced = FALSE;

  for (guint32 i = 0; i < profile->n_events; i++)
    traced |= profile->events[i].kind == PS_EVENT_KIND_TRACEPOINT;
  for (guint32 i = 0; i < profile->n_functions; i++)
    kinds[i] = classify (&profile->functions[i], traced);

  charges[PS_STACK_ROOT] = (Charge){ PS_STACK_ROOT, NOTHING };
  for (guint32 i = 1; i < cpu->paths->n; i++)
    {
      guint32 function = PS_PATH_FUNCTION (cpu->paths->nodes[i].item);
      Overhead kind = kinds[function];

      charges[i] = charges[cpu->paths->nodes[i].parent];
      if (charges[i].overhead == NOTHING ||
          (charges[i].overhead != TRACING && (kind == PAGE_FAULTS || kind == TRACING)))
        charges[i].overhead = kind;
      if (charges[i].overhead == NOTHING && ps_function_is_own (&profile->functions[function]))
        charges[i].owner = i;
    }
  return charges;
}

/* The function that is charged the most, and in @path the heaviest way to it. */
static guint64
find_owner (const PsSelection *cpu, const Charge *charges, Overhead overhead, guint32 *path)
{
  g_autofree guint64 *of_path = g_new0 (guint64, cpu->paths->n);
  g_autofree guint64 *of_function = g_new0 (guint64, cpu->profile->n_functions);
  guint32 best = PS_FUNCTION_UNKNOWN;

  for (guint32 i = 1; i < cpu->paths->n; i++)
    if (charges[i].overhead == overhead && charges[i].owner != PS_STACK_ROOT)
      {
        guint32 function = PS_PATH_FUNCTION (cpu->paths->nodes[charges[i].owner].item);

        of_path[charges[i].owner] += ps_selection_value (cpu, cpu->self[i]);
        of_function[function] += ps_selection_value (cpu, cpu->self[i]);
        best = of_function[function] > of_function[best] ? function : best;
      }

  *path = PS_STACK_ROOT;
  for (guint32 i = 1; i < cpu->paths->n; i++)
    if (PS_PATH_FUNCTION (cpu->paths->nodes[i].item) == best && of_path[i] > of_path[*path])
      *path = i;
  return of_function[best];
}

/* What a kernel function such as "__x64_sys_read" or "ksys_read" serves, or NULL. */
static const char *
find_call_name (const PsFunction *function)
{
  const char *mark = strstr (function->name, "sys_");

  return function->origin == PS_ORIGIN_KERNEL && mark != NULL &&
                 (g_str_has_prefix (function->name, "ksys_") ||
                  (g_str_has_prefix (function->name, "__") && mark[-1] == '_'))
             ? mark + strlen ("sys_")
             : NULL;
}

/* A call's entry may be lost to a tail call, and then the first function under the dispatcher
 * stands for it. NULL when the costliest has no name. */
static char *
name_system_call (const PsSelection *cpu, const Charge *charges)
{
  const PsFunction *functions = cpu->profile->functions;
  g_autofree guint32 *calls = g_new0 (guint32, cpu->paths->n);
  g_autofree guint64 *costs = g_new0 (guint64, cpu->profile->n_functions);
  g_autoptr (GHashTable) firsts = g_hash_table_new (g_str_hash, g_str_equal);
  guint32 best = 0;

  for (guint32 i = 1; i < cpu->paths->n; i++)
    if (charges[i].overhead == SYSTEM_CALLS)
      {
        guint32 id = PS_PATH_FUNCTION (cpu->paths->nodes[i].item);
        guint32 call = calls[cpu->paths->nodes[i].parent];
        const char *name = find_call_name (&functions[id]);

        if (name != NULL && find_call_name (&functions[call]) == NULL)
          {
            if (!g_hash_table_contains (firsts, name))
              g_hash_table_insert (firsts, (char *) name, GUINT_TO_POINTER (id));
            call = GPOINTER_TO_UINT (g_hash_table_lookup (firsts, name));
          }
        else if (call == 0 && !is_among (functions[id].name, call_handlers))
          call = id;

        calls[i] = call;
        costs[call] += call != 0 ? ps_selection_value (cpu, cpu->self[i]) : 0;
        best = costs[call] > costs[best] ? call : best;
      }

  return find_call_name (&functions[best]) != NULL
             ? g_strdup_printf (_ ("The costliest call is “%s”."),
                                find_call_name (&functions[best]))
             : NULL;
}

/* The function that nearly all of an overhead is under, or PS_NONE. */
static guint32
find_gateway (const PsSelection *cpu, const Charge *charges, Overhead overhead, double cost)
{
  g_autofree guint64 *costs = g_new0 (guint64, cpu->profile->n_functions);

  for (guint32 i = 1; i < cpu->paths->n; i++)
    if (charges[i].overhead == overhead &&
        charges[cpu->paths->nodes[i].parent].overhead != overhead)
      {
        guint32 id = PS_PATH_FUNCTION (cpu->paths->nodes[i].item);

        if ((double) (costs[id] += ps_selection_value (cpu, cpu->totals[i])) >= 0.9 * cost)
          return id;
      }
  return PS_NONE;
}

static void
report (PsSearch *self,
        const Charge *charges,
        Overhead overhead,
        double cost,
        double whole,
        double share)
{
  const PsSelection *cpu = self->cpu;
  PsFinding *finding = ps_search_add (self, words[overhead].kind, share, cpu);
  g_autofree char *percent = ps_format_share (cost / whole);
  g_autofree char *name = NULL, *own_percent = NULL, *owner = NULL;
  g_autofree char *call = overhead == SYSTEM_CALLS ? name_system_call (cpu, charges) : NULL;
  guint32 path;
  double owned = (double) find_owner (cpu, charges, overhead, &path);

  ps_search_blame (self, finding, cpu->paths, path);
  name = ps_search_dup_name (self, finding->function);
  own_percent = ps_format_share (owned / whole);

  if (name != NULL && owned >= LEAST_OWNER_SHARE * cost)
    {
      /* Translators: a percentage, a text such as “page faults”, and a function */
      finding->title = g_strdup_printf (_ ("%s of the CPU time goes to %s, above all for “%s”"),
                                        percent, _ (words[overhead].work), name);
      /* Translators: a function and a percentage */
      owner = g_strdup_printf (_ ("“%s” alone accounts for %s."), name, own_percent);
      ps_query_spec_add_transform (finding->spec, PS_TRANSFORM_FOCUS,
                                   self->profile->functions[finding->function].name);
    }
  else
    {
      guint32 gateway = find_gateway (cpu, charges, overhead, cost);

      if (gateway != PS_NONE)
        ps_query_spec_add_text (finding->spec, PS_FILTER_KEEP,
                                self->profile->functions[gateway].name, FALSE);
      /* Translators: a percentage, and a text such as “page faults” */
      finding->title =
          g_strdup_printf (_ ("%s of the CPU time goes to %s"), percent, _ (words[overhead].work));
      if (name != NULL)
        /* Translators: a function and a percentage */
        owner = g_strdup_printf (_ ("It has many callers; the largest is “%s”, with %s."), name,
                                 own_percent);
      finding->page = "functions";
      finding->command = "report";
    }

  finding->detail =
      g_strconcat (owner != NULL ? owner : "", owner != NULL ? " " : "", call != NULL ? call : "",
                   call != NULL ? " " : "", _ (words[overhead].advice), NULL);
}

void
ps_find_overheads (PsSearch *self)
{
  const PsSelection *cpu = self->cpu;
  g_autofree Charge *charges = NULL;
  PsCost costs[NOTHING + 1] = { 0 };
  double whole, busy;

  if (cpu == NULL || cpu->matched.samples == 0)
    return;

  charges = charge_paths (cpu);
  for (guint32 i = 1; i < cpu->paths->n; i++)
    ps_cost_add (&costs[charges[i].overhead], cpu->self[i]);

  whole = ps_search_measure_cpu (self, &busy);

  for (Overhead i = 0; i < N_OVERHEADS && whole > 0; i++)
    {
      double cost = (double) ps_selection_value (cpu, costs[i]);

      if (cost >= LEAST_CPU_SHARE * whole && cost / whole * busy >= LEAST_SHARE &&
          (costs[i].samples >= LEAST_SAMPLES || (self->profile->has & PS_HAS_SUMS)))
        report (self, charges, i, cost, whole, cost / whole * busy);
    }
}
