#pragma once

#include <stdio.h>

#include "ps-compat.h"
#include "ps-progress.h"
#include "ps-window.h"

G_BEGIN_DECLS

/* Asks where to write, and suggests the recording's folder and its name with @suffix. @func is
 * called only while @window has a profile. */
void ps_file_job_choose (PsWindow *window,
                         const char *title,
                         const char *suffix,
                         PsFileChosenFunc func,
                         gpointer data,
                         GDestroyNotify destroy);

/* On another thread. The errors of @out need not be checked. */
typedef gboolean (*PsFileJobFunc) (FILE *out,
                                   gpointer data,
                                   const PsProgress *progress,
                                   GError **error);

/* Has @func write @file, all or nothing, and as ps_output_file_create() does. A job that takes
 * long shows its progress and can be cancelled. It ends in @done_text as a toast, or in an alert
 * headed @failure. @destroy is called on the main thread. */
void ps_file_job_start (PsWindow *window,
                        GFile *file,
                        const char *done_text,
                        const char *failure,
                        PsFileJobFunc func,
                        gpointer data,
                        GDestroyNotify destroy);

/* The name of @file, safe to show. */
char *ps_file_dup_shown_name (GFile *file);

G_END_DECLS
