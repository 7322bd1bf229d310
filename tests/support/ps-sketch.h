#pragma once

#include <glib/gstdio.h>
#include <stdlib.h>

#include "ps-folded.h"
#include "ps-loader.h"
#include "ps-query-options.h"
#include "ps-test-writer.h"

/* Recordings whose stacks are given by name, as in "main;parse;k_read". A name that starts with
 * "k_" is in the kernel, in an object of its own. The others are in one process's generated code.
 */

#define SKETCH_PID 3999997
#define SKETCH_USER_BASE 0x10000
#define SKETCH_KERNEL_BASE G_GUINT64_CONSTANT (0xffffffffc0000000)
#define SKETCH_FUNCTION_SIZE 0x100

typedef struct
{
  PsTestWriter *writer;
  GPtrArray *names;
} Sketch;

/* Its first event is cpu-clock, with call chains. */
static inline Sketch
sketch_new (void)
{
  Sketch self = { ps_test_writer_new (PS_TEST_PLAIN), g_ptr_array_new_with_free_func (g_free) };

  ps_test_writer_add_event (self.writer,
                            &(PsAttr){ .name = "cpu-clock",
                                       .type = PERF_TYPE_SOFTWARE,
                                       .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN });
  return self;
}

static inline void
sketch_start (Sketch *self)
{
  ps_test_writer_add_comm (self->writer, 0, SKETCH_PID, SKETCH_PID, "app");
  ps_test_writer_add_mmap (self->writer, 0, SKETCH_PID, SKETCH_USER_BASE, 1 << 20, 0, "//anon");
}

static inline void
sketch_clear (Sketch *self)
{
  ps_test_writer_free (self->writer);
  g_ptr_array_unref (self->names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sketch, sketch_clear)

static inline guint64
sketch_address (Sketch *self, const char *name)
{
  gboolean in_kernel = g_str_has_prefix (name, "k_");
  guint index = self->names->len;
  gboolean known = g_ptr_array_find_with_equal_func (self->names, name, g_str_equal, &index);
  guint64 start =
      (in_kernel ? SKETCH_KERNEL_BASE : SKETCH_USER_BASE) + index * SKETCH_FUNCTION_SIZE;

  if (!known)
    g_ptr_array_add (self->names, g_strdup (name));
  if (!known && in_kernel)
    ps_test_writer_add_side_band (self->writer,
                                  &(PsSideBand){ PS_SIDE_BAND_KSYMBOL, .name = name, .start = start,
                                                 .length = SKETCH_FUNCTION_SIZE });
  return start + 0x10;
}

/* @sample gives all but the process and the stack. */
static inline void
sketch_add (Sketch *self, const char *stack, PsTestSample sample)
{
  g_auto (GStrv) frames = g_strsplit (stack, ";", -1);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 context = 0;

  for (guint i = g_strv_length (frames); i-- > 0;)
    {
      guint64 address = sketch_address (self, frames[i]);
      guint64 marker = address >= SKETCH_KERNEL_BASE ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;

      if (marker != context)
        g_array_append_val (chain, marker);
      g_array_append_val (chain, address);
      context = marker;
    }

  sample.pid = SKETCH_PID;
  sample.ip = g_array_index (chain, guint64, 1);
  sample.misc = sample.ip >= SKETCH_KERNEL_BASE ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  sample.callchain = (PsTestWords){ &g_array_index (chain, guint64, 0), chain->len };
  ps_test_writer_add_sample (self->writer, &sample);
}

static inline PsProfile *
sketch_load (Sketch *self)
{
  const char *path = ps_test_writer_save (self->writer);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *map_path = g_strdup_printf ("%s/perf-%d.map", folder, SKETCH_PID);
  g_autoptr (GString) map = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  PsProfile *profile;

  for (guint i = 0; i < self->names->len; i++)
    g_string_append_printf (map, "%x %x %s\n", SKETCH_USER_BASE + i * SKETCH_FUNCTION_SIZE,
                            SKETCH_FUNCTION_SIZE, (const char *) self->names->pdata[i]);

  g_assert_true (
      g_file_set_contents_full (map_path, map->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  profile = ps_profile_load (path, NULL, PS_DETAIL_LINES, NULL, &error);
  g_assert_no_error (error);
  g_unlink (map_path);
  return profile;
}

static inline PsQuerySpec *
parse_query (const char *options)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autofree char *line = g_strconcat ("test ", options, NULL);
  PsQuerySpec *spec = ps_query_spec_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) arguments = NULL;

  g_option_context_add_group (context, ps_query_options_group_new (spec));
  g_assert_true (g_shell_parse_argv (line, NULL, &arguments, NULL));
  g_option_context_parse_strv (context, &arguments, &error);
  g_assert_no_error (error);
  return spec;
}

static inline PsSelection *
select_with (PsProfile *profile, const char *options)
{
  g_autoptr (PsQuerySpec) spec = parse_query (options);
  g_autoptr (GError) error = NULL;
  PsSelection *selection = ps_selection_new (profile, spec, NULL, &error);

  g_assert_no_error (error);
  return selection;
}

/* The folded stacks with their periods, on one line. */
static inline char *
fold (PsProfile *profile, const char *options)
{
  g_autoptr (PsSelection) selection = select_with (profile, options);
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream (&text, &size);

  ps_folded_write (out, selection, TRUE);
  fclose (out);
  return g_strdelimit (g_strchomp (text), "\n", '|');
}

#define assert_folded(profile, options, expected)                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *folded = fold (profile, options);                                             \
    g_assert_cmpstr (folded, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END
