/* Names a futex after the variable that holds it. */

#include "ps-load-private.h"

#include "ps-data-images.h"
#include "ps-demangle.h"

void
ps_load_name_locks (PsLoad *self, const guint64 *times)
{
  PsProfile *profile = self->profile;
  g_autoptr (PsDataImages) images = NULL;

  if (profile->n_locks == 0 || profile->detail == PS_DETAIL_NONE)
    return;

  images = ps_data_images_new (self->machine, self->objects);
  for (guint32 i = 0; i < profile->n_locks; i++)
    {
      PsLock *lock = &profile->locks[i];
      PsMoment moment = ps_machine_moment (self->machine, times[i], G_MAXUINT64);
      PsContext context = ps_machine_get_context (self->machine, lock->pid, lock->pid, moment);
      g_autofree char *variable = NULL, *name = NULL;
      const PsDataSymbol *symbol;
      PsDataPlace place;

      if (lock->pid <= 0 ||
          !ps_data_images_find (images, context.code_space, NULL, lock->address, &place) ||
          (symbol = ps_variables_find (place.variables, place.address)) == NULL)
        continue;

      variable = ps_demangle (symbol->symbol, NULL);
      if (place.address > symbol->start)
        name = g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", variable,
                                place.address - symbol->start);
      lock->name = ps_load_keep_text (self, name != NULL ? name : variable);
    }
}
