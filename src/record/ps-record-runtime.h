#pragma once

#include "ps-record-line.h"

G_BEGIN_DECLS

/* How to start a language's runtime so that a recording has its functions and their callers. */
typedef enum
{
  PS_SETUP_PYTHON, /* from 3.12 */
  PS_SETUP_NODE,
  PS_SETUP_JAVA, /* from 17 */
  PS_SETUP_DOTNET,
} PsRuntimeSetup;

/* Whether the program of @line is the runtime itself, rather than a script or tool that starts it.
 */
gboolean ps_record_runtime_is_launched (const PsRecordLine *line, PsRuntimeSetup setup);

/* Adds what the runtime and perf need. FALSE when perf launches nothing that it records, so that
 * the line cannot say how the runtime starts. */
gboolean ps_record_runtime_set_up (PsRecordLine *line, PsRuntimeSetup setup);

G_END_DECLS
