#include "ps-code-reader.h"

#include <string.h>
#include <sys/stat.h>

#include "ps-enclosures.h"

#define KEPT_BINARIES 4

typedef struct
{
  guint32 dso;
  PsFinder *finder;
  PsBinary *binary; /* NULL for code that is in no file */
} Opened;

struct _PsCodeReader
{
  PsProfile *profile;
  PsSymbolOptions options;
  char *objdump;
  GCancellable *cancellable;

  GMutex mutex;
  GQueue opened; /* the last one used comes first */
};

static Opened *
open_binary (PsCodeReader *self, guint32 id, GCancellable *cancellable)
{
  const PsProfile *profile = self->profile;
  const PsDso *dso = &profile->dsos[id];
  Opened *opened = g_new0 (Opened, 1);

  opened->dso = id;
  opened->finder =
      ps_finder_new (&self->options, strcmp (profile->path, "-") != 0 ? profile->path : NULL,
                     profile->info, &(PsProgress){ .cancellable = cancellable });

  if (dso->kind == PS_DSO_FILE)
    opened->binary = ps_binary_new (opened->finder, dso->recorded_path, &dso->build_id, 0);
  else if ((dso->kind == PS_DSO_KERNEL || dso->kind == PS_DSO_MODULE) && dso->status.path != NULL)
    opened->binary = ps_binary_new (opened->finder, dso->status.path, &dso->build_id, 0);
  return opened;
}

static void
opened_free (gpointer data)
{
  Opened *opened = data;

  g_clear_pointer (&opened->binary, ps_binary_free);
  ps_finder_free (opened->finder);
  g_free (opened);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Opened, opened_free)

/* One that was missing is looked for again. */
static gboolean
is_usable (const Opened *opened)
{
  g_autoptr (PsElfFile) file =
      opened->binary != NULL ? ps_binary_ref_file (opened->binary, PS_ELF_CODE) : NULL;

  return file != NULL && !ps_elf_file_has_changed (file);
}

PsBinary *
ps_code_reader_lock (PsCodeReader *self, guint32 dso)
{
  Opened *opened = NULL;

  g_mutex_lock (&self->mutex);
  for (guint i = 0; i < self->opened.length && opened == NULL; i++)
    if (((Opened *) g_queue_peek_nth (&self->opened, i))->dso == dso)
      opened = g_queue_pop_nth (&self->opened, i);

  if (opened != NULL && !is_usable (opened))
    g_clear_pointer (&opened, opened_free);

  if (opened == NULL)
    {
      if (self->opened.length == KEPT_BINARIES)
        opened_free (g_queue_pop_tail (&self->opened));

      opened = open_binary (self, dso, self->cancellable);
      /* The debug information is then inflated while objdump runs. */
      opened->finder->expect_inlines = TRUE;
      if (opened->binary != NULL)
        ps_binary_keep_debug_info (opened->binary);
    }

  g_queue_push_head (&self->opened, opened);
  return opened->binary;
}

void
ps_code_reader_unlock (PsCodeReader *self)
{
  g_mutex_unlock (&self->mutex);
}

static gboolean
has_lines_of (const PsSourceFile *file, const PsEnclosedSource *excerpt)
{
  for (guint i = 0; i < excerpt->lines->len; i++)
    {
      const PsEnclosedLine *line = &g_array_index (excerpt->lines, PsEnclosedLine, i);
      g_autofree char *text = ps_source_file_dup_line (file, line->number);

      if (g_strcmp0 (text, line->text) != 0)
        return FALSE;
    }
  return file->path != NULL;
}

/* A file at hand shows more than the pack's lines, and serves if it agrees with them. */
static PsSourceFile *
load_enclosed_source (PsFinder *finder, const PsEnclosedSource *excerpt)
{
  PsSourceFile *file = ps_source_file_load (finder, NULL, excerpt->name, 0);
  GString *text;

  file->newer = excerpt->newer;
  file->guessed = FALSE;
  if (has_lines_of (file, excerpt))
    return file;

  text = g_string_new (NULL);
  for (guint32 i = 0, number = 1; i < excerpt->lines->len; i++, number++)
    {
      const PsEnclosedLine *line = &g_array_index (excerpt->lines, PsEnclosedLine, i);

      for (; number < line->number; number++)
        g_string_append_c (text, '\n');
      g_string_append_printf (text, "%s\n", line->text);
    }

  ps_source_file_take_excerpt (file, g_string_free (text, FALSE));
  return file;
}

PsSourceFile *
ps_code_reader_load_source (PsCodeReader *self,
                            guint32 function,
                            const char *name,
                            GCancellable *cancellable)
{
  const PsProfile *profile = self->profile;
  const PsEnclosedCode *code = profile->enclosures != NULL ? profile->enclosures->code : NULL;
  const PsEnclosedSource *excerpt = ps_enclosed_code_find_function (code, function) != NULL
                                        ? ps_enclosed_code_find_source (code, name)
                                        : NULL;
  g_autoptr (Opened) opened = open_binary (self, profile->functions[function].dso, cancellable);
  const char *path = profile->dsos[opened->dso].status.path;
  gint64 built = profile->info != NULL ? profile->info->modified : 0;
  struct stat status;

  if (excerpt != NULL)
    return load_enclosed_source (opened->finder, excerpt);

  /* Some package stores give every file a time at the very start of 1970. */
  if (path != NULL && stat (path, &status) == 0 && status.st_mtime > 1 &&
      (built == 0 || status.st_mtime < built))
    built = status.st_mtime;

  return ps_source_file_load (opened->finder, opened->binary, name, built);
}

PsCodeReader *
ps_code_reader_new (PsProfile *profile,
                    const PsSymbolOptions *options,
                    const char *objdump,
                    GCancellable *cancellable)
{
  PsCodeReader *self = g_atomic_rc_box_new0 (PsCodeReader);

  self->profile = ps_profile_ref (profile);
  if (options != NULL)
    ps_symbol_options_copy (&self->options, options);
  self->objdump = g_strdup (objdump);
  g_set_object (&self->cancellable, cancellable);
  g_mutex_init (&self->mutex);
  return self;
}

PsCodeReader *
ps_code_reader_ref (PsCodeReader *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
reader_clear (gpointer data)
{
  PsCodeReader *self = data;

  g_queue_clear_full (&self->opened, opened_free);
  g_mutex_clear (&self->mutex);
  g_clear_object (&self->cancellable);
  g_free (self->objdump);
  ps_symbol_options_clear (&self->options);
  ps_profile_unref (self->profile);
}

void
ps_code_reader_unref (PsCodeReader *self)
{
  g_atomic_rc_box_release_full (self, reader_clear);
}

const char *
ps_code_reader_get_objdump (PsCodeReader *self)
{
  return self->objdump;
}
