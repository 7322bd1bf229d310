#include "config.h"

#include "ps-disassembler.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-text.h"

/* objdump is handed the open file, so it reads the very bytes whose build id was checked, and no
 * path from a recording reaches its arguments. */
#define CHILD_FD 3
#define CHILD_PATH "/proc/self/fd/3"

#define MNEMONIC_WIDTH 7

struct _PsDisassembler
{
  PsElfFile *file;
  const char *machine; /* NULL when it is not in the table */
  GPtrArray *programs; /* still worth trying, best first */
};

static const struct
{
  guint16 elf_machine;
  const char *name;
  const char *triplets[3];
} machines[] = {
  { EM_X86_64, "x86_64", { "x86_64-linux-gnu" } },
  { EM_386, "i686", { "i686-linux-gnu", "x86_64-linux-gnu" } },
  { EM_AARCH64, "aarch64", { "aarch64-linux-gnu" } },
  { EM_ARM, "arm", { "arm-linux-gnueabihf", "arm-linux-gnueabi", "arm-linux-gnu" } },
  { EM_PPC64, "ppc64", { "powerpc64le-linux-gnu", "powerpc64-linux-gnu" } },
  { EM_PPC, "ppc", { "powerpc-linux-gnu", "powerpc64-linux-gnu" } },
  { EM_S390, "s390x", { "s390x-linux-gnu" } },
  { EM_RISCV, "riscv64", { "riscv64-linux-gnu" } },
  { EM_MIPS, "mips", { "mips64el-linux-gnuabi64", "mipsel-linux-gnu", "mips-linux-gnu" } },
  { 258 /* EM_LOONGARCH */, "loongarch64", { "loongarch64-linux-gnu" } },
};

static void
add_if_installed (PsDisassembler *self, const char *name)
{
  char *path = g_find_program_in_path (name);

  if (path != NULL)
    g_ptr_array_add (self->programs, path);
}

static void
find_programs (PsDisassembler *self, guint16 elf_machine)
{
  for (guint i = 0; i < G_N_ELEMENTS (machines); i++)
    {
      if (machines[i].elf_machine != elf_machine)
        continue;

      self->machine = machines[i].name;
      for (guint k = 0; k < G_N_ELEMENTS (machines[i].triplets) && machines[i].triplets[k]; k++)
        {
          g_autofree char *name = g_strconcat (machines[i].triplets[k], "-objdump", NULL);

          add_if_installed (self, name);
        }
    }

  add_if_installed (self, "objdump");
  add_if_installed (self, "llvm-objdump");
}

PsDisassembler *
ps_disassembler_new (PsBinary *binary, const char *objdump, GError **error)
{
  g_autoptr (PsDisassembler) self = g_new0 (PsDisassembler, 1);

  self->programs = g_ptr_array_new_with_free_func (g_free);
  self->file = ps_binary_ref_file (binary, PS_ELF_CODE);

  if (self->file == NULL || !ps_elf_file_has_code (self->file))
    {
      if (ps_binary_get_status (binary)->state == PS_BINARY_MISMATCHED)
        g_set_error_literal (
            error, PS_ERROR, PS_ERROR_CHANGED,
            _ ("The binary is no longer the build that was recorded, so it is not disassembled."));
      else
        g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                             _ ("The binary was not found, so it cannot be disassembled."));
      return NULL;
    }

  if (objdump == NULL)
    objdump = g_getenv ("PERFSCOPE_OBJDUMP");

  if (objdump != NULL && *objdump != '\0')
    g_ptr_array_add (self->programs, g_strdup (objdump));
  else
    find_programs (self, self->file->header.e_machine);

  if (self->programs->len == 0)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                           _ ("objdump is not installed. Install binutils or LLVM to see the "
                              "instructions."));
      return NULL;
    }

  return g_steal_pointer (&self);
}

void
ps_disassembler_free (PsDisassembler *self)
{
  g_clear_pointer (&self->file, ps_elf_file_unref);
  g_ptr_array_unref (self->programs);
  g_free (self);
}

/* Both objdumps end a direct jump with "ADDRESS <symbol>". The same after a comment sign is the
 * address of data. */
static guint64
find_target (const char *text)
{
  const char *label = strstr (text, " <");
  const char *digits = label;

  if (label == NULL || g_strstr_len (text, label - text, "# ") != NULL ||
      g_strstr_len (text, label - text, "//") != NULL)
    return 0;

  while (digits > text && g_ascii_isxdigit (digits[-1]))
    digits--;
  return digits < label ? g_ascii_strtoull (digits, NULL, 16) : 0;
}

/* The programs pad with tabs and spaces in their own ways. This lines the operands up. */
static void
tidy_instruction (GString *out, const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \t\r", -1);
  guint n = 0;

  g_string_truncate (out, 0);
  for (char **word = words; *word != NULL; word++)
    {
      if (**word == '\0')
        continue;

      while (n == 1 && out->len < MNEMONIC_WIDTH)
        g_string_append_c (out, ' ');
      if (n++ > 0)
        g_string_append_c (out, ' ');
      ps_text_append_sanitized (out, *word, -1);
    }
}

static guint
parse_listing (GBytes *output, PsCodeRange range, PsInstructionFunc func, gpointer data)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size;
  const char *bytes = g_bytes_get_data (output, &size);
  guint64 next = range.start;
  guint n = 0;

  for (gsize at = 0; at < size;)
    {
      const char *newline = memchr (bytes + at, '\n', size - at);
      gsize length = newline != NULL ? (gsize) (newline - bytes) - at : size - at;
      g_autofree char *line = g_strndup (bytes + at, length);
      char *colon;
      guint64 address = g_ascii_strtoull (line, &colon, 16);

      at += length + 1;
      if (colon == line || *colon != ':' || address < next || address - range.start >= range.size)
        continue;

      tidy_instruction (text, colon + 1);
      if (text->len == 0)
        continue;

      func (address, text->str, find_target (text->str), data);
      next = address + 1;
      n++;
    }

  return n;
}

static gboolean
run_program (PsDisassembler *self,
             const char *program,
             PsCodeRange range,
             PsInstructionFunc func,
             gpointer data,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autofree char *start =
      g_strdup_printf ("--start-address=0x%" G_GINT64_MODIFIER "x", range.start);
  g_autofree char *stop =
      g_strdup_printf ("--stop-address=0x%" G_GINT64_MODIFIER "x", range.start + range.size);
  /* Every section of a kernel module starts at zero, and its addresses are those of .text. */
  const char *section = self->file->header.e_type == ET_REL ? "--section=.text" : NULL;
  const char *argv[] = { program, "-d", "-z",       "-C",    "--no-show-raw-insn",
                         start,   stop, CHILD_PATH, section, NULL };
  g_autofree char *shown = ps_text_sanitize (program, -1);
  g_autofree char *complaint = NULL;
  g_autofree char *reason = NULL;
  g_autoptr (GSubprocess) child = NULL;
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GBytes) errors = NULL;
  g_autoptr (GError) spawn_error = NULL;

  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C", TRUE);
  g_subprocess_launcher_setenv (launcher, "DEBUGINFOD_URLS", "", TRUE);
  g_subprocess_launcher_take_fd (launcher, ps_elf_file_dup_fd (self->file, CHILD_FD + 1), CHILD_FD);

  child = g_subprocess_launcher_spawnv (launcher, argv, &spawn_error);
  if (child == NULL)
    {
      reason = ps_text_sanitize (spawn_error->message, -1);
      g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("objdump could not be started: %s"),
                   reason);
      return FALSE;
    }

  if (!g_subprocess_communicate (child, NULL, cancellable, &output, &errors, error))
    {
      g_subprocess_force_exit (child);
      return FALSE;
    }

  if (g_subprocess_get_successful (child) && parse_listing (output, range, func, data) > 0)
    return TRUE;

  if (g_bytes_get_size (errors) == 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FAILED,
                   _ ("“%s” gave no instructions for this function."), shown);
      return FALSE;
    }

  complaint = g_strndup (g_bytes_get_data (errors, NULL), MIN (g_bytes_get_size (errors), 300));
  g_strstrip (complaint);
  reason = ps_text_sanitize (complaint, strcspn (complaint, "\n"));

  if (self->machine != NULL && ps_arch_from_name (self->machine) != ps_arch_of_host ())
    g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                 /* Translators: a program, an architecture such as aarch64, and a message. */
                 _ ("“%s” cannot disassemble this %s binary (%s). Install binutils for that "
                    "architecture, or LLVM."),
                 shown, self->machine, reason);
  else
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("“%s” failed: %s"), shown, reason);
  return FALSE;
}

gboolean
ps_disassembler_run (PsDisassembler *self,
                     PsCodeRange range,
                     PsInstructionFunc func,
                     gpointer data,
                     GCancellable *cancellable,
                     GError **error)
{
  for (;;)
    {
      const char *program = self->programs->pdata[0];

      if (self->programs->len == 1)
        return run_program (self, program, range, func, data, cancellable, error);
      if (run_program (self, program, range, func, data, cancellable, NULL))
        return TRUE;
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      g_ptr_array_remove_index (self->programs, 0);
    }
}
