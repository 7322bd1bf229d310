#pragma once

#include <unistd.h>

#include "ps-fuzz.h"
#include "ps-loader.h"
#include "ps-merge.h"
#include "ps-pack.h"
#include "ps-test-writer.h"

/* What the targets of all formats ask of a profile that a reader has accepted. */

/* The reader of packs checks every index and limit. */
static inline void
check_tables (PsProfile *profile)
{
  g_autoptr (PsProfileBuilder) again = ps_profile_builder_new ("pack", PS_DETAIL_LINES, NULL);
  g_autoptr (GError) error = NULL;
  char *bytes = NULL;
  size_t size;
  FILE *out = open_memstream (&bytes, &size);

  ps_pack_write (out, profile, NULL, 0, NULL, &error);
  g_assert_no_error (error);
  fclose (out);
  ps_pack_read (again, ps_test_open_bytes (bytes, size), &error);
  g_assert_no_error (error);
  g_assert_cmpuint (again->profile->samples.n, ==, profile->samples.n);
  free (bytes);
}

static inline void
check_profile (PsProfileBuilder *builder)
{
  g_autoptr (PsProfile) profile = ps_profile_builder_finish (builder, NULL);
  g_autoptr (PsProfileBuilder) twice = ps_profile_builder_new ("twice", PS_DETAIL_LINES, NULL);
  g_autoptr (PsProfile) merged = NULL;

  if (profile == NULL)
    return;

  check_tables (profile);
  if (!ps_merge_profiles (twice, (PsProfile *[]){ profile, profile }, 2, NULL))
    return;

  merged = ps_profile_builder_finish (twice, NULL);
  g_assert_cmpuint (merged->n_events, ==, profile->n_events);
  for (guint32 i = 0; i < profile->n_events; i++)
    g_assert_cmpuint (merged->events[i].total.period, ==, 2 * profile->events[i].total.period);
  check_tables (merged);
}

static inline void
add_text_seeds (GPtrArray *seeds, const char *const *texts, gsize n)
{
  for (gsize i = 0; i < n; i++)
    g_ptr_array_add (seeds, g_bytes_new_static (texts[i], strlen (texts[i])));
}
