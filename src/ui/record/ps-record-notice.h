#pragma once

#include <adwaita.h>

#include "ps-record-problem.h"

G_BEGIN_DECLS

/* A card that says what is wrong and what to do. */
GtkWidget *ps_record_notice_new (const PsRecordProblem *problem);

/* A command for a terminal, with a button named @copy_label that copies it. */
GtkWidget *ps_command_line_new (const char *command, const char *copy_label);

G_END_DECLS
