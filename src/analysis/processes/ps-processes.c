#include "config.h"

#include "ps-processes.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-critical-path.h"
#include "ps-sort.h"
#include "ps-thread-time.h"

gboolean
ps_profile_has_processes (const PsProfile *profile)
{
  gint32 first = 0;

  for (guint32 i = 0; i < profile->n_tasks; i++)
    if (first <= 0)
      first = profile->tasks[i].pid;
    else if (profile->tasks[i].pid > 0 && profile->tasks[i].pid != first)
      return TRUE;
  return FALSE;
}

char *
ps_task_dup_brief_command (const PsTask *task, guint max_chars)
{
  const char *text = task->command_line, *slash;

  if (text == NULL)
    return NULL;

  slash = *text == '/' ? g_strrstr_len (text, strcspn (text, " "), "/") : NULL;
  text = slash != NULL ? slash + 1 : text;
  if (g_utf8_strlen (text, -1) <= max_chars)
    return g_strdup (text);
  return g_strdup_printf ("%.*s…", (int) (g_utf8_offset_to_pointer (text, max_chars - 1) - text),
                          text);
}

/* perf can record forks for a while before it samples. Those count as older than the recording, so
 * that starts agree with the timeline. */
static void
bound_recording (PsProcesses *self)
{
  const PsProfile *profile = self->profile;
  gboolean has_start;

  ps_profile_get_span (profile, &self->start, &self->end);
  has_start = self->start > 0 && (profile->samples.n > 0 || profile->n_switches > 0);
  for (const PsTask *task = profile->tasks; task < profile->tasks + profile->n_tasks; task++)
    {
      if (!has_start && task->start > 0 && (task->start < self->start || self->start == 0))
        self->start = task->start;
      self->end = MAX (self->end, task->end < G_MAXUINT64 ? task->end : task->start);
    }
}

/* Returns the process of each task, or PS_NONE for the idle ones. */
static guint32 *
gather_tasks (PsProcesses *self)
{
  const PsProfile *profile = self->profile;
  g_autofree PsKeyed *order = g_new (PsKeyed, profile->n_tasks);
  guint32 *process_of = g_new (guint32, profile->n_tasks);
  g_auto (PsIdMap) latest = { 0 };

  /* Of those that were there before the recording, main threads go first. */
  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      const PsTask *task = &profile->tasks[i];

      order[i] = (PsKeyed){ task->start > 0 ? task->start : task->pid != task->tid, i };
      process_of[i] = PS_NONE;
    }
  ps_sort_keyed (order, profile->n_tasks);

  self->items = g_new (PsProcess, profile->n_tasks);
  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      const PsTask *task = &profile->tasks[order[i].id];
      guint32 id = ps_id_map_get (&latest, (guint32) task->pid);
      PsProcess *process;

      if (task->pid <= 0)
        continue;

      if (id == PS_NONE || task->pid == task->tid)
        {
          /* perf starts recording its command as that starts. */
          gboolean known = task->start >= MAX (self->start, 1) || order[i].id == profile->main_task;

          id = self->n++;
          ps_id_map_set (&latest, (guint32) task->pid, id);
          self->items[id] = (PsProcess){
            task,
            .parent = task->parent != PS_NONE ? process_of[task->parent] : PS_NONE,
            .start = MAX (task->start, self->start),
            .start_known = known,
          };
        }

      process_of[order[i].id] = id;
      process = &self->items[id];
      process->n_threads++;
      process->end = MAX (process->end, task->end);
    }

  for (guint32 i = 0; i < self->n; i++)
    {
      PsProcess *process = &self->items[i];

      self->knows_commands |= process->task->command_line != NULL;
      process->end_known = process->end < G_MAXUINT64;
      process->end = MAX (MIN (process->end, self->end), process->start);
    }
  return process_of;
}

static void
sum_rows (PsProcesses *self, const PsSelection *times, const guint32 *process_of)
{
  const PsProfile *profile = self->profile;
  const PsSamples *rows = times->samples;
  g_autofree guint32 *task_of = g_new (guint32, profile->n_threads + 1);
  PsRowSpan span;

  memset (task_of, 0xff, profile->n_threads * sizeof (guint32));
  for (guint32 row = times->first_row; row < times->end_row; row++)
    if (ps_row_get_span (times, row, &span))
      {
        guint32 *task = &task_of[rows->thread[row]];

        if (*task == PS_NONE || profile->tasks[*task].end < rows->time[row])
          *task = ps_profile_find_task (profile, profile->threads[rows->thread[row]].tid,
                                        rows->time[row]);
        if (*task == PS_NONE || process_of[*task] == PS_NONE)
          continue;

        self->items[process_of[*task]].kept = TRUE;
        if (span.state == PS_ROW_RUNNING)
          self->items[process_of[*task]].cpu += span.to - span.from;
      }
}

static void
sum_path (PsProcesses *self, const PsSelection *selection, const guint32 *process_of)
{
  const PsProfile *profile = self->profile;
  guint32 task =
      selection->spec->path_of != 0
          ? ps_profile_find_task (profile, selection->spec->path_of, selection->time_start)
          : profile->main_task;
  g_autoptr (PsCriticalPath) path = NULL;

  if (!ps_critical_path_is_known (profile) || task == PS_NONE)
    return;

  path = ps_critical_path_new (profile, task, selection->time_start, selection->time_end);
  self->knows_path = TRUE;
  self->on_path = path->end - path->start;
  for (guint32 i = 0; i < path->n_segments; i++)
    {
      const PsSegment *segment = &path->segments[i];

      if (segment->kind != PS_SEGMENT_GAP && process_of[segment->task] != PS_NONE)
        self->items[process_of[segment->task]].on_path += segment->end - segment->start;
    }
}

/* A process too short to be sampled is kept unless the query asks for samples of some kind. */
static void
finish (PsProcesses *self, const PsSelection *selection)
{
  gboolean filters = selection->spec->filters->len > 0;

  for (guint32 i = 0; i < selection->spec->transforms->len; i++)
    filters |=
        g_array_index (selection->spec->transforms, PsTransform, i).kind == PS_TRANSFORM_FOCUS;

  for (guint32 i = self->n; i-- > 0;)
    {
      PsProcess *process = &self->items[i];

      process->kept |= !filters && process->start <= selection->time_end &&
                       process->end >= selection->time_start;
      process->family_cpu += process->cpu;
      self->cpu += process->cpu;
      if (process->parent != PS_NONE)
        self->items[process->parent].family_cpu += process->family_cpu;
    }
}

PsProcesses *
ps_processes_new (const PsSelection *selection, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsProcesses) self = g_atomic_rc_box_new0 (PsProcesses);
  g_autoptr (PsSelection) times = NULL;
  g_autofree guint32 *process_of = NULL;

  self->profile = ps_profile_ref (selection->profile);
  if (self->profile->n_tasks == 0)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("This profile does not say when processes ran. A single recording "
                              "from “perf record” does."));
      return NULL;
    }

  bound_recording (self);
  process_of = gather_tasks (self);

  times = ps_select_cpu_time (selection, cancellable);
  self->knows_cpu = times != NULL && ps_event_get_tick (&self->profile->events[times->event]) > 0;
  if (!self->knows_cpu && self->profile->wall_clock.n > 0)
    {
      g_clear_pointer (&times, ps_selection_unref);
      times = ps_select_wall_clock (selection, cancellable);
      self->knows_cpu = times != NULL && self->profile->n_switches > 0;
    }

  sum_rows (self, times != NULL ? times : selection, process_of);
  sum_path (self, selection, process_of);
  finish (self, selection);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

PsProcesses *
ps_processes_ref (PsProcesses *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
processes_clear (gpointer data)
{
  g_free (((PsProcesses *) data)->items);
  ps_profile_unref (((PsProcesses *) data)->profile);
}

void
ps_processes_unref (PsProcesses *self)
{
  g_atomic_rc_box_release_full (self, processes_clear);
}

static gboolean
contains (const char *text, const char *folded)
{
  g_autofree char *lower = text != NULL ? g_utf8_casefold (text, -1) : NULL;

  return lower != NULL && strstr (lower, folded) != NULL;
}

static GArray *
list_flat (const PsProcesses *self, const PsProcessOrder *order, const guint8 *matches)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsProcessRow));
  g_autofree PsKeyed *keyed = g_new (PsKeyed, self->n);
  guint32 n = 0;

  for (guint32 i = 0; i < self->n; i++)
    if (matches[i])
      {
        const PsProcess *process = &self->items[i];
        guint64 key = order->key == PS_PROCESS_KEY_START      ? process->start
                      : order->key == PS_PROCESS_KEY_DURATION ? process->end - process->start
                      : order->key == PS_PROCESS_KEY_CPU      ? process->cpu
                                                              : process->on_path;

        keyed[n++] = (PsKeyed){ order->descending ? ~key : key, i };
      }

  ps_sort_keyed (keyed, n);
  for (guint32 i = 0; i < n; i++)
    g_array_append_vals (rows, &(PsProcessRow){ keyed[i].id, .matches = TRUE }, 1);
  return rows;
}

static GArray *
list_tree (const PsProcesses *self, const PsProcessOrder *order, const guint8 *matches)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsProcessRow));
  g_autofree guint32 *child = g_new (guint32, self->n + 1), *sibling = g_new (guint32, self->n + 1);
  guint32 depth = 0;

  /* Entry `n` stands for the parent of the roots. */
  memset (child, 0xff, (self->n + 1) * sizeof (guint32));
  for (guint32 i = self->n; i-- > 0;)
    if (matches[i] || child[i] != PS_NONE)
      {
        guint32 parent = MIN (self->items[i].parent, self->n);

        sibling[i] = child[parent];
        child[parent] = i;
      }

  for (guint32 at = child[self->n]; at != PS_NONE;)
    {
      gboolean expanded =
          child[at] != PS_NONE && (order->collapsed == NULL || !order->collapsed[at]);

      g_array_append_vals (
          rows, &(PsProcessRow){ at, depth, matches[at], child[at] != PS_NONE, expanded }, 1);
      for (; !expanded && sibling[at] == PS_NONE && depth > 0; depth--)
        at = self->items[at].parent;
      depth += expanded;
      at = expanded ? child[at] : sibling[at];
    }
  return rows;
}

GArray *
ps_processes_list (const PsProcesses *self, const PsProcessOrder *order)
{
  g_autofree char *valid = g_utf8_make_valid (order->text != NULL ? order->text : "", -1);
  g_autofree char *folded = g_utf8_casefold (valid, -1);
  g_autofree guint8 *matches = g_new (guint8, self->n);

  for (guint32 i = 0; i < self->n; i++)
    matches[i] =
        self->items[i].kept && (*folded == '\0' || contains (self->items[i].task->comm, folded) ||
                                contains (self->items[i].task->command_line, folded));
  return (order->key == PS_PROCESS_KEY_TREE ? list_tree : list_flat) (self, order, matches);
}
