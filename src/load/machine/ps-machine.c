#include "config.h"

#include "ps-machine.h"

#include <glib/gi18n.h>

#include "ps-blocks.h"
#include "ps-layers.h"
#include "ps-moved-code.h"
#include "ps-sort.h"

/* The things that change. A history is known by ps_pair (subject, pid or tid). */
typedef enum
{
  SUBJECT_COMM,
  SUBJECT_FORKED,     /* while perf recorded */
  SUBJECT_USER_SPACE, /* ps_pair (code space, user space) */
  SUBJECT_KERNEL_SPACE,
  SUBJECT_GUEST_SPACE,
} Subject;

typedef struct
{
  PsMoment from;
  guint64 value;
} Change;

struct _PsMachine
{
  PsBlocks records; /* PsSideBand, until the replay */
  GArray *losses, *switches, *lives;
  gint32 main_tid;
  guint64 main_start;
  GStringChunk *strings;
  const char *last_name;
  guint n_guessed; /* of another machine's records */
  guint64 n_mappings, n_thread_records;
  guint64 lost_samples, lost_events, throttles;

  gboolean timed;   /* the side band has times; else only file order relates it to the samples */
  PsSpaces *spaces; /* the kernel's, and code spaces */
  PsLayers *user_spaces;
  PsMapping image;
  GPtrArray *comms;
  PsIdMap comm_ids;
  PsIdMap history_ids;
  GPtrArray *histories; /* of GArray of Change */
};

PsMachine *
ps_machine_new (void)
{
  PsMachine *self = g_new0 (PsMachine, 1);

  self->records = PS_BLOCKS_OF (PsSideBand);
  self->losses = g_array_new (FALSE, FALSE, sizeof (PsLoss));
  self->switches = g_array_new (FALSE, FALSE, sizeof (PsSwitch));
  self->lives = g_array_sized_new (FALSE, FALSE, sizeof (PsLifeEvent), 64);
  self->strings = g_string_chunk_new (1 << 16);
  self->spaces = ps_spaces_new ();
  self->user_spaces = ps_layers_new ();
  self->comms = g_ptr_array_new ();
  self->histories = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_ptr_array_add (self->comms, NULL);
  return self;
}

void
ps_machine_free (PsMachine *self)
{
  ps_blocks_clear (&self->records);
  g_array_unref (self->losses);
  g_array_unref (self->switches);
  g_array_unref (self->lives);
  g_string_chunk_free (self->strings);
  ps_spaces_free (self->spaces);
  ps_layers_free (self->user_spaces);
  g_ptr_array_unref (self->comms);
  ps_id_map_clear (&self->comm_ids);
  ps_id_map_clear (&self->history_ids);
  g_ptr_array_unref (self->histories);
  g_free (self);
}

static void
keep_record (PsMachine *self, const PsSideBand *record)
{
  PsSideBand *kept = ps_blocks_add (&self->records);

  *kept = *record;
  if (record->name == NULL)
    return;

  /* A file is mapped in several pieces, one after the other. */
  if (g_strcmp0 (self->last_name, record->name) != 0)
    self->last_name = g_string_chunk_insert_const (self->strings, record->name);
  kept->name = self->last_name;
}

static const PsSideBand *
get_record (const PsMachine *self, guint index)
{
  return ps_blocks_get (&self->records, index);
}

static void
keep_loss (PsMachine *self, const PsSideBand *record, guint64 count)
{
  PsLoss loss = { record->time, count, record->tid, record->cpu };

  /* perf's closing summary of lost samples has no time, and so no place on a timeline. */
  if (record->time != 0)
    g_array_append_val (self->losses, loss);
}

void
ps_machine_collect (const PsSideBand *record, gpointer data)
{
  PsMachine *self = data;

  switch (record->kind)
    {
    case PS_SIDE_BAND_MMAP:
    case PS_SIDE_BAND_KSYMBOL:
      if (!record->unregister && ++self->n_mappings <= PS_MAX_MAPPINGS)
        keep_record (self, record);
      break;

    case PS_SIDE_BAND_COMM:
    case PS_SIDE_BAND_FORK:
    case PS_SIDE_BAND_EXIT:
      if (++self->n_thread_records <= PS_MAX_THREAD_RECORDS)
        keep_record (self, record);
      break;

    case PS_SIDE_BAND_LOST:
    case PS_SIDE_BAND_LOST_SAMPLES:
      *(record->kind == PS_SIDE_BAND_LOST ? &self->lost_events : &self->lost_samples) +=
          record->count;
      if (record->count > 0)
        keep_loss (self, record, record->count);
      break;

    case PS_SIDE_BAND_THROTTLE:
      self->throttles++;
      keep_loss (self, record, 0);
      break;

    case PS_SIDE_BAND_SWITCH:
      {
        PsSwitch entry = { record->time,
                           record->pid,
                           record->tid,
                           record->cpu,
                           (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0,
                           (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 };

        g_array_append_val (self->switches, entry);
      }
      break;

    default:
      break;
    }
}

static GArray *
get_history (const PsMachine *self, Subject subject, gint32 id)
{
  guint32 index = ps_id_map_get (&self->history_ids, ps_pair (subject, id));

  return index != PS_NONE ? self->histories->pdata[index] : NULL;
}

/* Zero, before anything is known, is both the empty space and the missing name. */
static guint64
get_latest (const PsMachine *self, Subject subject, gint32 id)
{
  GArray *history = get_history (self, subject, id);

  return history != NULL ? g_array_index (history, Change, history->len - 1).value : 0;
}

static void
set_value (PsMachine *self, Subject subject, gint32 id, PsMoment moment, guint64 value)
{
  GArray *history = get_history (self, subject, id);
  Change change = { moment, value };

  if (history == NULL)
    {
      history = g_array_new (FALSE, FALSE, sizeof (Change));
      ps_id_map_set (&self->history_ids, ps_pair (subject, id), self->histories->len);
      g_ptr_array_add (self->histories, history);
    }
  else if (!ps_moment_before (g_array_index (history, Change, history->len - 1).from, moment))
    g_array_set_size (history, history->len - 1);

  g_array_append_val (history, change);
}

static void
map_for_user (PsMachine *self, gint32 pid, PsMoment moment, const PsMapping *mapping)
{
  guint64 before = get_latest (self, SUBJECT_USER_SPACE, pid);
  guint32 code = before >> 32;

  if (mapping->executable ||
      ps_spaces_may_have_code (self->spaces, code, mapping->start, mapping->end))
    code = ps_spaces_map (self->spaces, code, mapping);
  set_value (self, SUBJECT_USER_SPACE, pid, moment,
             ps_pair (code, ps_layers_map (self->user_spaces, (guint32) before, mapping)));
}

static void
replay_mapping (PsMachine *self, const PsSideBand *record, PsMoment moment, PsObjects *objects)
{
  guint cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  PsMapping mapping = {
    record->start, 0, record->page_offset, 0, record->executable, record->shared
  };
  Subject subject = SUBJECT_USER_SPACE;
  const PsObject *object;

  if (cpumode == PERF_RECORD_MISC_GUEST_USER)
    return;

  mapping.object = ps_objects_add (objects, record);
  object = ps_objects_get (objects, mapping.object);
  if (!g_uint64_checked_add (&mapping.end, record->start, record->length))
    mapping.end = G_MAXUINT64;

  if (record->kind == PS_SIDE_BAND_KSYMBOL || cpumode == PERF_RECORD_MISC_KERNEL)
    subject = SUBJECT_KERNEL_SPACE;
  else if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
    subject = SUBJECT_GUEST_SPACE;

  /* Only a file and shared data are looked up by offset. The vdso's recorded one means nothing. */
  if (object->kind != PS_DSO_FILE && (!mapping.shared || mapping.executable))
    mapping.page_offset = mapping.start;
  else if (object->path[0] == '[')
    mapping.page_offset = 0;

  /* A user who may not see kernel addresses records the kernel as empty, at zero. */
  if (subject != SUBJECT_USER_SPACE && mapping.end == 0)
    mapping.end = G_MAXUINT64;

  if (object->kind == PS_DSO_KERNEL && record->name[0] == '[')
    self->image = mapping;
  else if (subject == SUBJECT_USER_SPACE)
    {
      guint32 code = get_latest (self, SUBJECT_USER_SPACE, record->pid) >> 32;

      if (ps_moved_code_adjust (&mapping, record, self->spaces, code, objects))
        map_for_user (self, record->pid, moment, &mapping);
    }
  else
    set_value (self, subject, 0, moment,
               ps_spaces_map (self->spaces, get_latest (self, subject, 0), &mapping));
}

/* perf forks before it records, and calls the child "perf-exec", or in old releases "perf". */
static void
look_for_command (PsMachine *self, const PsSideBand *record)
{
  const char *before = self->comms->pdata[get_latest (self, SUBJECT_COMM, record->tid)];

  if (self->main_tid == 0 && (record->misc & PERF_RECORD_MISC_COMM_EXEC) && before != NULL &&
      g_str_has_prefix (before, "perf") && !get_latest (self, SUBJECT_FORKED, record->tid))
    {
      self->main_tid = record->tid;
      self->main_start = record->time;
    }
}

static void
add_life_event (PsMachine *self, const PsSideBand *record, PsLifeKind kind, guint64 time)
{
  PsLifeEvent event = { self->timed ? time : 0, kind, record->pid, record->tid, record->other_pid,
                        record->other_tid };

  if (kind == PS_LIFE_FORK || event.time != 0)
    g_array_append_val (self->lives, event);
}

static void
replay_comm (PsMachine *self, const PsSideBand *record, PsMoment moment)
{
  guint32 comm = ps_id_map_intern (&self->comm_ids, (guintptr) record->name, self->comms->len);

  look_for_command (self, record);
  if (comm == self->comms->len)
    g_ptr_array_add (self->comms, (gpointer) record->name);
  set_value (self, SUBJECT_COMM, record->tid, moment, comm);

  if ((record->misc & PERF_RECORD_MISC_COMM_EXEC) && (record->time != 0 || !self->timed))
    set_value (self, SUBJECT_USER_SPACE, record->pid, moment, PS_SPACE_EMPTY);
}

static void
replay_fork (PsMachine *self, const PsSideBand *record, PsMoment moment)
{
  /* perf makes up a fork for each thread that was there before it. Such a child has long had a
   * name and mappings of its own. */
  gboolean made_up =
      (record->misc & PERF_RECORD_MISC_FORK_EXEC) || (self->timed && record->time == 0);

  if (!made_up || get_latest (self, SUBJECT_COMM, record->tid) == 0)
    set_value (self, SUBJECT_COMM, record->tid, moment,
               get_latest (self, SUBJECT_COMM, record->other_tid));

  add_life_event (self, record, PS_LIFE_FORK, made_up ? 0 : record->time);
  if (!made_up)
    set_value (self, SUBJECT_FORKED, record->tid, moment, TRUE);

  if (!made_up && record->pid != record->other_pid && record->pid == record->tid)
    {
      ps_spaces_seal (self->spaces);
      set_value (self, SUBJECT_USER_SPACE, record->pid, moment,
                 get_latest (self, SUBJECT_USER_SPACE, record->other_pid));
    }
}

static void
replay_record (PsMachine *self, const PsSideBand *record, PsMoment moment, PsObjects *objects)
{
  if (record->kind == PS_SIDE_BAND_COMM)
    replay_comm (self, record, moment);
  else if (record->kind == PS_SIDE_BAND_FORK)
    replay_fork (self, record, moment);
  /* A thread keeps its name and mappings after it exits, since samples still follow. */
  else if (record->kind == PS_SIDE_BAND_EXIT)
    add_life_event (self, record, PS_LIFE_EXIT, record->time);
  else
    replay_mapping (self, record, moment, objects);
}

/* For any structure that starts with its time. */
static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

static PsKeyed *
order_records (const PsMachine *self)
{
  PsKeyed *order = g_new (PsKeyed, self->records.n);

  for (guint i = 0; i < self->records.n; i++)
    order[i] = (PsKeyed){ self->timed ? get_record (self, i)->time : 0, i };
  ps_sort_keyed (order, self->records.n);
  return order;
}

static gpointer
steal_in_time_order (GArray *array, guint32 *n)
{
  ps_sort (array->data, array->len, g_array_get_element_size (array), compare_times, NULL);
  *n = array->len;
  return g_array_steal (array, NULL);
}

static gboolean
side_band_is_timed (const PsFile *file)
{
  for (guint i = 0; i < ps_file_get_n_attrs (file); i++)
    {
      const PsAttr *attr = ps_file_get_attr (file, i);

      if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME))
        return FALSE;
    }

  return TRUE;
}

gboolean
ps_machine_replay (PsMachine *self,
                   const PsFile *file,
                   PsProfile *profile,
                   PsObjects *objects,
                   const PsProgress *progress,
                   GError **error)
{
  g_autofree PsKeyed *order = NULL;

  if (self->n_mappings > PS_MAX_MAPPINGS || self->n_thread_records > PS_MAX_THREAD_RECORDS)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("The recording is over the limit of %u mappings or %u thread records"),
                   PS_MAX_MAPPINGS, PS_MAX_THREAD_RECORDS);
      return FALSE;
    }

  self->timed = side_band_is_timed (file);
  order = order_records (self);

  for (guint i = 0; i < self->records.n; i++)
    {
      const PsSideBand *record = get_record (self, order[i].id);
      PsMoment moment = { 0, 0 };

      if (i % 4096 == 0 && ps_progress_cancelled (progress, error))
        return FALSE;

      /* What perf made up at the start all happens at one moment, and needs no history. */
      if (!self->timed || record->time != 0)
        {
          moment = ps_machine_moment (self, record->time, record->position);
          ps_spaces_seal (self->spaces);
        }

      replay_record (self, record, moment, objects);
    }

  ps_blocks_clear (&self->records);
  profile->losses = steal_in_time_order (self->losses, &profile->n_losses);
  profile->switches = steal_in_time_order (self->switches, &profile->n_switches);
  profile->totals.lost_samples = self->lost_samples;
  profile->totals.lost_events = self->lost_events;
  profile->totals.throttles = self->throttles;
  return TRUE;
}

guint32
ps_machine_guess_code_space (
    PsMachine *self, const PsMachine *collector, const PsFile *file, PsObjects *objects, gint32 pid)
{
  /* With one moment for all, only the latest state is kept. */
  const PsMoment now = { 0, 1 };

  if (self->n_guessed == 0)
    self->timed = side_band_is_timed (file);

  for (; self->n_guessed < collector->records.n; self->n_guessed++)
    {
      ps_spaces_seal (self->spaces);
      replay_record (self, get_record (collector, self->n_guessed), now, objects);
    }

  return get_latest (self, SUBJECT_USER_SPACE, pid) >> 32;
}

PsMoment
ps_machine_moment (const PsMachine *self, guint64 time, guint64 position)
{
  return (PsMoment){ self->timed ? time : 0, position };
}

/* The value at @moment. Narrows @context to the span in which it holds. */
static guint64
get_value (const PsMachine *self, Subject subject, gint32 id, PsMoment moment, PsContext *context)
{
  const GArray *history = get_history (self, subject, id);
  const Change *changes;
  guint low = 0, high;

  if (history == NULL)
    return 0;

  changes = &g_array_index (history, Change, 0);
  for (high = history->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (ps_moment_before (moment, changes[middle].from))
        high = middle;
      else
        low = middle + 1;
    }

  if (low < history->len && ps_moment_before (changes[low].from, context->until))
    context->until = changes[low].from;
  if (low == 0)
    return 0;

  if (ps_moment_before (context->from, changes[low - 1].from))
    context->from = changes[low - 1].from;
  return changes[low - 1].value;
}

PsContext
ps_machine_get_context (const PsMachine *self, gint32 pid, gint32 tid, PsMoment moment)
{
  PsContext context = { .until = { G_MAXUINT64, G_MAXUINT64 } };
  guint64 spaces = get_value (self, SUBJECT_USER_SPACE, pid, moment, &context);

  context.comm = get_value (self, SUBJECT_COMM, tid, moment, &context);
  context.user_space = (guint32) spaces;
  context.code_space = spaces >> 32;
  context.kernel_space = get_value (self, SUBJECT_KERNEL_SPACE, 0, moment, &context);
  context.guest_space = get_value (self, SUBJECT_GUEST_SPACE, 0, moment, &context);
  return context;
}

const PsMapping *
ps_machine_find (const PsMachine *self, guint32 space, guint64 address)
{
  return ps_spaces_find (self->spaces, space, address);
}

const PsMapping *
ps_machine_find_user (const PsMachine *self,
                      guint32 code_space,
                      guint32 user_space,
                      guint64 address)
{
  const PsMapping *mapping = ps_spaces_find (self->spaces, code_space, address);

  if (mapping != NULL && mapping->executable)
    return mapping;
  return ps_layers_find (self->user_spaces, user_space, address);
}

const PsMapping *
ps_machine_find_kernel (const PsMachine *self, guint32 space, guint64 address)
{
  const PsMapping *mapping = ps_spaces_find (self->spaces, space, address);

  if (mapping == NULL && address >= self->image.start && address < self->image.end)
    return &self->image;
  return mapping;
}

guint32
ps_machine_find_code (const PsMachine *self, guint32 space, guint64 address, guint64 *offset)
{
  const PsMapping *mapping = ps_spaces_find (self->spaces, space, address);

  if (mapping == NULL || !mapping->executable)
    return PS_NONE;

  *offset = address - mapping->start + mapping->page_offset;
  return mapping->object;
}

const PsMapping *
ps_machine_next_code (const PsMachine *self, guint32 space, guint64 address)
{
  return ps_spaces_next_code (self->spaces, space, address);
}

GArray *
ps_machine_list_execs (const PsMachine *self, gint32 pid)
{
  const GArray *history = get_history (self, SUBJECT_USER_SPACE, pid);
  GArray *moments = g_array_new (FALSE, FALSE, sizeof (PsMoment));

  for (guint i = 0; history != NULL && i < history->len; i++)
    if (g_array_index (history, Change, i).value == PS_SPACE_EMPTY)
      g_array_append_val (moments, g_array_index (history, Change, i).from);
  return moments;
}

gboolean
ps_machine_has_process (const PsMachine *self, gint32 pid)
{
  return get_history (self, SUBJECT_USER_SPACE, pid) != NULL;
}

void
ps_machine_describe_lives (const PsMachine *self, PsSchedule *schedule)
{
  schedule->lives = (const PsLifeEvent *) (gpointer) self->lives->data;
  schedule->n_lives = self->lives->len;
  schedule->main_tid = self->main_tid;
  schedule->main_start = self->main_start;
}

const char *
ps_machine_get_comm (const PsMachine *self, guint32 comm)
{
  return self->comms->pdata[comm];
}
