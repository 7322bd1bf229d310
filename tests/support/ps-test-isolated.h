#pragma once

/* For the file that passes G_TEST_OPTION_ISOLATE_DIRS, with which GLib 2.74 leaks. GLib has no
 * frame pointers, so the suppression in .ci/lsan.supp can match only with the slow unwinder. */

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

const char *
__asan_default_options (void)
{
  return "fast_unwind_on_malloc=0:malloc_context_size=8";
}
#endif
