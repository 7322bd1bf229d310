#include "ps-profile.h"

PsProfile *
ps_profile_ref (PsProfile *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ps_samples_allocate (PsSamples *self, guint32 n)
{
  self->n = n;
  self->time = ps_new_large (n, sizeof (guint64));
  self->period = ps_new_large (n, sizeof (guint64));
  self->position = ps_new_large (n, sizeof (guint64));
  self->thread = ps_new_large (n, sizeof (guint32));
  self->stack = ps_new_large (n, sizeof (guint32));
  self->path = ps_new_large (n, sizeof (guint32));
  self->cpu = ps_new_large (n, sizeof (gint16));
  /* Zeros that were never written take no memory, and most recordings have one event. */
  self->event = g_new0 (guint16, MAX (n, 1));
  self->stack_end = ps_new_large (n, sizeof (guint8));
}

void
ps_samples_clear (PsSamples *self)
{
  g_free (self->time);
  g_free (self->period);
  g_free (self->position);
  g_free (self->thread);
  g_free (self->stack);
  g_free (self->path);
  g_free (self->cpu);
  g_free (self->event);
  g_free (self->stack_end);
  g_free (self->weight);
  g_free (self->data_src);
  g_free (self->first_branch);
  g_free (self->n_branches);
}

static void
profile_clear (gpointer data)
{
  PsProfile *self = data;

  for (guint32 i = 0; i < self->n_dsos; i++)
    ps_binary_status_clear (&self->dsos[i].status);

  ps_samples_clear (&self->samples);
  ps_samples_clear (&self->wall_clock);
  ps_stack_table_clear (&self->stacks);
  ps_stack_table_clear (&self->paths);
  g_free (self->events);
  g_free (self->threads);
  g_free (self->dsos);
  g_free (self->functions);
  g_free (self->files);
  g_free (self->frames);
  g_free (self->locations);
  g_free (self->sites);
  g_free (self->branches);
  g_free (self->losses);
  g_free (self->switches);
  g_free (self->tasks);
  g_free (self->waits);
  g_free (self->locks);
  g_clear_pointer (&self->data, ps_data_map_free);
  g_string_chunk_free (self->strings);
  g_ptr_array_unref (self->warnings);
  g_clear_pointer (&self->catalog, ps_catalog_unref);
  g_clear_pointer (&self->enclosures, self->free_enclosures);
  g_clear_pointer (&self->records, self->free_records);
  ps_file_info_clear (self->info);
  g_free (self->info);
  g_free (self->path);
}

void
ps_profile_unref (PsProfile *self)
{
  g_atomic_rc_box_release_full (self, profile_clear);
}

PsFrameIter
ps_frame_iter (const PsProfile *profile, guint32 stack, gboolean inlines)
{
  return (PsFrameIter){ .profile = profile, .next_stack = stack, .inlines = inlines };
}

gboolean
ps_frame_iter_next (PsFrameIter *self)
{
  const PsProfile *profile = self->profile;

  if (self->inlined)
    self->frame++;
  else if (self->next_stack == PS_STACK_ROOT)
    return FALSE;
  else
    {
      const PsStackNode *node = &profile->stacks.nodes[self->next_stack];

      self->site = &profile->sites[node->item];
      self->location = &profile->locations[self->site->location];
      self->frame = ps_profile_site_frame (profile, node->item, self->inlines);
      self->next_stack = node->parent;
    }

  self->inlined =
      self->frame < &profile->frames[self->location->first_frame + self->location->n_frames - 1];
  return TRUE;
}

guint32
ps_samples_find_time (const PsSamples *self, guint64 time)
{
  guint32 low = 0, high = self->n;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->time[middle] < time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

guint32
ps_profile_find_task (const PsProfile *self, gint32 tid, guint64 time)
{
  guint32 low = 0, high = self->n_tasks;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;
      const PsTask *task = &self->tasks[middle];

      if (task->tid < tid || (task->tid == tid && task->start <= time))
        low = middle + 1;
      else
        high = middle;
    }

  if (low > 0 && self->tasks[low - 1].tid == tid)
    return low - 1;
  return low < self->n_tasks && self->tasks[low].tid == tid ? low : PS_NONE;
}

gboolean
ps_task_is_kernel_thread (const PsProfile *profile, const PsTask *task)
{
  return (task->parent != PS_NONE && g_str_equal (profile->tasks[task->parent].comm, "kthreadd")) ||
         g_str_has_prefix (task->comm, "kworker/") || g_str_has_prefix (task->comm, "ksoftirqd/");
}

guint32
ps_profile_find_wait (const PsProfile *self, guint32 task, guint64 time)
{
  guint32 first = self->tasks[task].first_wait, low = first;

  for (guint32 high = first + self->tasks[task].n_waits; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->waits[middle].start <= time)
        low = middle + 1;
      else
        high = middle;
    }

  return low > first ? low - 1 : PS_NONE;
}

void
ps_profile_get_span (const PsProfile *self, guint64 *start, guint64 *end)
{
  const PsTask *command =
      self->n_tasks > 0 && self->main_task != PS_NONE ? &self->tasks[self->main_task] : NULL;

  *start = self->samples.n > 0 ? self->totals.first_time : G_MAXUINT64;
  *end = self->totals.last_time;
  if (self->n_switches > 0)
    {
      *start = MIN (*start, self->switches[0].time);
      *end = MAX (*end, self->switches[self->n_switches - 1].time);
    }

  if (command != NULL && command->start > 0)
    *start = MIN (*start, command->start);
  if (command != NULL && command->end < G_MAXUINT64)
    *end = MAX (*end, command->end);
  *start = MIN (*start, *end);
}

void
ps_profile_cut_task_cycles (PsProfile *self)
{
  g_autofree guint32 *reached_from = g_new0 (guint32, self->n_tasks);

  for (guint32 first = 0; first < self->n_tasks; first++)
    for (guint32 i = first; i != PS_NONE && reached_from[i] == 0; i = self->tasks[i].parent)
      {
        reached_from[i] = first + 1;
        if (self->tasks[i].parent != PS_NONE && reached_from[self->tasks[i].parent] == first + 1)
          self->tasks[i].parent = PS_NONE;
      }
}
