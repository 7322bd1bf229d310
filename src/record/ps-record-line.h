#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A command line of `perf record`, taken apart so that it can be changed. An option is known by its
 * long name, however it was written: "freq" for -F, "call-graph" for -g as well. */
typedef struct
{
  GPtrArray *tool;    /* the words up to "record", as in "perf", "sched", "record" */
  GPtrArray *options; /* private */
  GPtrArray *program; /* what is launched, with its arguments; may be empty */
} PsRecordLine;

/* A bare "perf record". */
PsRecordLine *ps_record_line_new (void);

/* From the words in a recording's header. NULL when they are not those of perf record, or @words is
 * NULL. */
PsRecordLine *ps_record_line_parse (const char *const *words);
void ps_record_line_free (PsRecordLine *self);

/* The index in @words of the launched program; the number of words when there is none. In another
 * tool's command line, all but the tool's name count as the program. */
guint ps_record_line_find_program (const char *const *words);

/* The last value of option @name: empty for a switch, and NULL when it is not given. */
const char *ps_record_line_get (const PsRecordLine *self, const char *name);

/* Every value of option @name, as places that hold a string from g_malloc(). */
GPtrArray *ps_record_line_list (const PsRecordLine *self, const char *name);

/* @value is NULL for a switch. Setting replaces what was given before. */
void ps_record_line_add (PsRecordLine *self, const char *name, const char *value);
void ps_record_line_set (PsRecordLine *self, const char *name, const char *value);
void ps_record_line_remove (PsRecordLine *self, const char *name);

/* Adds the options of @other, after its own. */
void ps_record_line_add_all (PsRecordLine *self, const PsRecordLine *other);

/* Takes away each use of option @name whose value starts with @prefix. */
void ps_record_line_remove_values (PsRecordLine *self, const char *name, const char *prefix);

/* The buffer of each CPU, in bytes; zero when it is left to perf. */
guint64 ps_record_line_get_buffer_size (const PsRecordLine *self);
void ps_record_line_set_buffer_size (PsRecordLine *self, guint64 size);

GStrv ps_record_line_to_argv (const PsRecordLine *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRecordLine, ps_record_line_free)

G_END_DECLS
