#include "config.h"

#include "ps-elf-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ps-alloc.h"
#include "ps-dwarf-cursor.h"
#include "ps-file-bytes.h"
#include "ps-text.h"

#define MAX_NOTES_SIZE (1 << 20)
#define MAX_SECTION_NAME 255

typedef struct
{
  PsElfFile file;
  atomic_int n_references;
} SharedFile;

static pthread_once_t libelf_once = PTHREAD_ONCE_INIT;

static void
start_libelf (void)
{
  elf_version (EV_CURRENT);
}

/* libelf's error codes are private, but malloc() leaves errno. Clear that before the call. */
static gpointer
check_memory (gpointer result)
{
  if (result == NULL && errno == ENOMEM)
    ps_exit_for_memory ();
  return result;
}

Elf_Data *
ps_elf_get_data (Elf *elf, gsize index)
{
  errno = 0;
  return check_memory (elf_getdata (elf_getscn (elf, index), NULL));
}

Elf *
ps_elf_begin_memory (const void *data, gsize size)
{
  pthread_once (&libelf_once, start_libelf);
  errno = 0;
  return check_memory (elf_memory ((char *) data, size));
}

Elf *
ps_elf_file_begin (const PsElfFile *self)
{
  if (self->contents != NULL)
    return ps_elf_begin_memory (g_bytes_get_data (self->contents, NULL), self->status.st_size);

  pthread_once (&libelf_once, start_libelf);
  errno = 0;
  return check_memory (elf_begin (self->fd, ELF_C_READ, NULL));
}

GBytes *
ps_elf_file_read_range (const PsElfFile *self, guint64 offset, guint64 size)
{
  guint64 file_size = self->status.st_size;

  if (offset > file_size || size > file_size - offset)
    return NULL;
  if (self->contents != NULL)
    return g_bytes_new_from_bytes (self->contents, offset, size);
  return ps_file_bytes_new (self->fd, offset, size);
}

void
ps_elf_file_spare_descriptor (PsElfFile *self)
{
  struct rlimit limit;

  /* The kernel hands out the lowest free number, so it says how many are taken. */
  if (getrlimit (RLIMIT_NOFILE, &limit) != 0 || (rlim_t) self->fd < limit.rlim_cur / 4)
    return;

  self->contents = ps_file_bytes_map (self->fd, self->status.st_size);
  if (self->contents != NULL)
    {
      close (self->fd);
      self->fd = -1;
    }
}

int
ps_elf_file_dup_fd (const PsElfFile *self, int lowest)
{
  int copy, fd;

  if (self->contents == NULL)
    return fcntl (self->fd, F_DUPFD_CLOEXEC, lowest);

  copy = ps_file_bytes_to_fd (g_bytes_get_data (self->contents, NULL), self->status.st_size);
  if (copy < 0)
    return -1;

  fd = fcntl (copy, F_DUPFD_CLOEXEC, lowest);
  close (copy);
  return fd;
}

static void
read_build_id (PsElfFile *self, guint64 offset, guint64 size, guint64 alignment)
{
  g_autoptr (GBytes) bytes = NULL;
  guint64 mask = alignment == 8 ? 7 : 3;
  PsCursor notes;

  if (self->build_id.size > 0 || size > MAX_NOTES_SIZE)
    return;

  bytes = ps_elf_file_read_range (self, offset, size);
  notes = ps_elf_file_cursor (self, bytes);
  while (ps_cursor_left (&notes) > 0)
    {
      guint32 name_size = ps_cursor_u32 (&notes);
      guint32 value_size = ps_cursor_u32 (&notes);
      guint32 type = ps_cursor_u32 (&notes);
      const guint8 *name = ps_cursor_take (&notes, name_size);
      const guint8 *value;

      ps_cursor_take (&notes, -notes.at & mask);
      value = ps_cursor_take (&notes, value_size);
      if (!notes.overrun && type == NT_GNU_BUILD_ID && name_size == 4 &&
          memcmp (name, "GNU", 4) == 0)
        {
          self->build_id = ps_build_id (value, value_size);
          return;
        }
      ps_cursor_take (&notes, -notes.at & mask);
    }
}

/* A DWARF 5 supplementary file is known by a checksum, which serves as its build id. */
static void
read_supplement_id (PsElfFile *self)
{
  g_autoptr (GBytes) bytes = ps_elf_file_read_named (self, ".debug_sup");
  PsCursor cursor = ps_elf_file_cursor (self, bytes);
  PsCursor checksum;

  ps_cursor_u16 (&cursor);
  if (ps_cursor_u8 (&cursor) == 0)
    return;

  ps_cursor_string (&cursor);
  checksum = ps_cursor_sub (&cursor, ps_cursor_uleb (&cursor));
  self->build_id = ps_build_id (checksum.data, checksum.size);
}

static void
read_sections (PsElfFile *self, Elf *elf)
{
  size_t n = 0, names = 0;

  if (elf_getshdrnum (elf, &n) != 0 || elf_getshdrstrndx (elf, &names) != 0)
    return;

  self->sections = g_new0 (PsElfSection, n);
  self->n_sections = n;
  for (guint i = 0; i < n; i++)
    {
      PsElfSection *section = &self->sections[i];
      const GElf_Shdr *header = gelf_getshdr (elf_getscn (elf, i), &section->header);
      const char *name = header != NULL ? elf_strptr (elf, names, header->sh_name) : NULL;

      section->name =
          g_strndup (name != NULL ? name : "", name != NULL ? strnlen (name, MAX_SECTION_NAME) : 0);
      if (header != NULL && header->sh_type == SHT_NOTE)
        read_build_id (self, header->sh_offset, header->sh_size, header->sh_addralign);
    }
}

/* objcopy closes up the file offsets in a debug file. Linkers put each segment at the first offset
 * after the one before that agrees with its address, so the original offsets can be had again. */
static void
restore_offsets (GArray *loads)
{
  guint64 end = 0;

  for (guint i = 0; i < loads->len; i++)
    {
      GElf_Phdr *load = &g_array_index (loads, GElf_Phdr, i);

      load->p_offset = end + (load->p_vaddr - end) % MAX (load->p_align, 1);
      load->p_filesz = load->p_memsz;
      end = load->p_offset + load->p_filesz;
    }
}

static void
read_segments (PsElfFile *self, Elf *elf)
{
  GElf_Phdr segment;
  size_t n = 0;

  elf_getphdrnum (elf, &n);
  for (guint i = 0; i < MIN (n, G_MAXUINT16) && gelf_getphdr (elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD)
      g_array_append_val (self->loads, segment);
    else if (segment.p_type == PT_NOTE)
      read_build_id (self, segment.p_offset, segment.p_filesz, segment.p_align);

  if (!ps_elf_file_has_code (self))
    restore_offsets (self->loads);

  /* Some versions of `perf inject --jit` write sections only. */
  if (self->loads->len == 0)
    {
      const PsElfSection *text = ps_elf_file_find (self, ".text");

      if (text == NULL)
        return;
      segment = (GElf_Phdr){ .p_offset = text->header.sh_offset,
                             .p_vaddr = text->header.sh_addr,
                             .p_filesz = text->header.sh_size,
                             .p_memsz = text->header.sh_size,
                             .p_flags = PF_X };
      g_array_append_val (self->loads, segment);
    }
}

PsElfFile *
ps_elf_file_new (int fd, const char *path, GError **error)
{
  SharedFile *shared = g_new0 (SharedFile, 1);
  g_autoptr (PsElfFile) self = &shared->file;
  g_autoptr (Elf) elf = NULL;

  atomic_init (&shared->n_references, 1);
  self->fd = fd;
  self->path = g_strdup (path);
  self->loads = g_array_new (FALSE, FALSE, sizeof (GElf_Phdr));

  elf = ps_elf_file_begin (self);
  if (fstat (fd, &self->status) != 0 || elf == NULL || elf_kind (elf) != ELF_K_ELF ||
      gelf_getehdr (elf, &self->header) == NULL)
    {
      g_autofree char *name = ps_text_sanitize (path, -1);

      g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN, _ ("“%s” is not an ELF file."), name);
      return NULL;
    }

  self->swap = (self->header.e_ident[EI_DATA] == ELFDATA2MSB) != (G_BYTE_ORDER == G_BIG_ENDIAN);
  read_sections (self, elf);
  read_segments (self, elf);
  if (self->build_id.size == 0)
    read_supplement_id (self);
  return g_steal_pointer (&self);
}

PsElfFile *
ps_elf_file_ref (PsElfFile *self)
{
  atomic_fetch_add (&((SharedFile *) self)->n_references, 1);
  return self;
}

void
ps_elf_file_unref (PsElfFile *self)
{
  if (atomic_fetch_sub (&((SharedFile *) self)->n_references, 1) > 1)
    return;

  for (guint i = 0; i < self->n_sections; i++)
    g_free (self->sections[i].name);
  g_free (self->sections);
  g_array_unref (self->loads);
  g_free (self->path);
  g_clear_pointer (&self->contents, g_bytes_unref);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

const PsElfSection *
ps_elf_file_find (const PsElfFile *self, const char *name)
{
  for (guint i = 1; i < self->n_sections; i++)
    {
      const PsElfSection *section = &self->sections[i];

      if (section->header.sh_type != SHT_NOBITS && section->header.sh_size > 0 &&
          (g_str_equal (section->name, name) || (g_str_has_prefix (section->name, ".zdebug") &&
                                                 g_str_equal (section->name + 2, name + 1))))
        return section;
    }
  return NULL;
}

const PsElfSection *
ps_elf_file_find_type (const PsElfFile *self, guint type)
{
  for (guint i = 1; i < self->n_sections; i++)
    if (self->sections[i].header.sh_type == type && self->sections[i].header.sh_size > 0)
      return &self->sections[i];
  return NULL;
}

gboolean
ps_elf_file_has_code (const PsElfFile *self)
{
  for (guint i = 1; i < self->n_sections; i++)
    if (ps_elf_file_is_code (self, i))
      return self->sections[i].header.sh_type != SHT_NOBITS;
  return TRUE;
}

gboolean
ps_elf_file_has_dwarf (const PsElfFile *self)
{
  return ps_elf_file_find (self, ".debug_info") != NULL;
}

gboolean
ps_elf_file_is_code (const PsElfFile *self, guint section_index)
{
  return section_index < self->n_sections &&
         (self->sections[section_index].header.sh_flags & SHF_EXECINSTR) != 0 &&
         (self->header.e_type != ET_REL ||
          g_str_equal (self->sections[section_index].name, ".text"));
}

gboolean
ps_elf_file_offset_to_address (const PsElfFile *self, guint64 offset, guint64 *address)
{
  gboolean found = FALSE;

  for (guint i = 0; i < self->loads->len; i++)
    {
      const GElf_Phdr *load = &g_array_index (self->loads, GElf_Phdr, i);

      if (offset < load->p_offset || offset - load->p_offset >= load->p_filesz)
        continue;

      *address = load->p_vaddr + (offset - load->p_offset);
      found = TRUE;
      if (load->p_flags & PF_X)
        break;
    }
  return found;
}

gboolean
ps_elf_file_has_changed (const PsElfFile *self)
{
  struct stat now;

  /* A file that has only lost its name is still mapped as it was. */
  if ((self->fd >= 0 ? fstat (self->fd, &now) : stat (self->path, &now)) != 0 ||
      now.st_ino != self->status.st_ino || now.st_dev != self->status.st_dev)
    return FALSE;

  return now.st_size != self->status.st_size || now.st_mtim.tv_sec != self->status.st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != self->status.st_mtim.tv_nsec;
}
