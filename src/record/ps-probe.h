#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The events are GROUP:NAME and GROUP:NAME__return. The group gets a number while another recording
 * uses the same name. */
#define PS_PROBE_GROUP "perfscope"
#define PS_PROBE_RETURN "__return"

/* Uprobes on the calls of a function, and on their returns. They belong to the whole system, so a
 * process of their own removes them, even when this one is killed. */
typedef struct _PsProbe PsProbe;

/* The NAME of the events for @function, which is as for ps_probe_new(). */
char *ps_probe_name_event (const char *function);

/* @function is a name, or NAME@BINARY with a path that starts in @folder. Otherwise it is looked
 * for in @program. All overloads and specialised copies are probed. */
PsProbe *
ps_probe_new (const char *function, const char *program, const char *folder, GError **error);

/* Removes the probes, which nothing may be recording any more. */
void ps_probe_free (PsProbe *self);

const char *ps_probe_get_group (const PsProbe *self);

G_END_DECLS
