#pragma once

#include <stdio.h>

#include "ps-loader.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* The option groups that a command takes, beside its own. */
typedef enum
{
  PS_CLI_INPUT = 1 << 0, /* -i FILE, or FILE as the last argument */
  PS_CLI_JSON = 1 << 1,
  PS_CLI_SYMBOLS = 1 << 2,
  PS_CLI_QUERY = 1 << 3,
  PS_CLI_CATALOG = 1 << 4,    /* it comes with PS_CLI_QUERY, since a catalog names events */
  PS_CLI_ALL_EVENTS = 1 << 5, /* --event defaults to all */
  PS_CLI_HEADER = 1 << 6,     /* --header, which ps_cli_select() prints */
  PS_CLI_SEVERAL = 1 << 7,    /* FILE… : several inputs are one profile */
} PsCliFlags;

/* One run of a command, with its options parsed. */
typedef struct
{
  char **arguments;  /* those before FILE; never NULL */
  char **inputs;     /* one or more with PS_CLI_INPUT */
  const char *input; /* the first */
  gboolean json, quiet, header, header_only;
  PsSymbolOptions symbols;
  PsQuerySpec *spec;
  gboolean all_by_default; /* the query's event is not the user's choice */
  char **events_files;
  char *cpuid;
  FILE *out;
  int status; /* for a command that has an exit status of its own */
} PsCli;

/* ps-command-NAME.c defines `const PsCommand ps_command_NAME`. */
typedef struct
{
  const char *name;
  const char *parameters;  /* as in "SYMBOL [FILE]" */
  const char *summary;     /* marked with N_(), as the next one is */
  const char *description; /* follows the options in --help; may be NULL */
  PsCliFlags flags;
  guint min_arguments, max_arguments; /* FILE apart */
  const GOptionEntry *entries;        /* may be NULL */
  char **first_argument;              /* where an option puts it in its place; may be NULL */
  /* A G_OPTION_ERROR gives exit status 2, and any other error 1. */
  gboolean (*run) (PsCli *cli, GError **error);
} PsCommand;

/* Loads @path with no more detail than @detail and the query need, and prints its warnings. */
PsProfile *ps_cli_load (PsCli *self, const char *path, PsDetail detail, GError **error);

/* The same for all of `inputs`, as one profile. */
PsProfile *ps_cli_load_inputs (PsCli *self, PsDetail detail, GError **error);

/* Prints the worst of what Health finds. */
void ps_cli_warn_of_doubts (const PsProfile *profile);

/* A pack's own query never applies here, so this says how to give it. */
void ps_cli_mention_saved_query (const PsCli *self, const PsProfile *profile);

/* Loads the input, puts the query to it, and warns of doubts. */
PsSelection *ps_cli_select (PsCli *self, PsDetail detail, GError **error);

/* The heaviest function with samples that has @symbol as its name, with or without scope, or as its
 * signature. @binary may be NULL. PS_NONE comes with an error that names similar ones. */
guint32 ps_cli_choose_function (PsSelection *selection,
                                const char *symbol,
                                const char *binary,
                                GError **error);

/* The columns of the terminal that output goes to, or zero when it goes to none. */
guint ps_cli_get_width (const PsCli *self);

/* For work that may wait for a server: it says so on standard error. */
extern const PsProgress ps_cli_progress;

/* Fails with @message as wrong usage. */
gboolean ps_cli_refuse (GError **error, const char *message);

/* "2.5" or "2.5%" gives a @share of 0.025. GOption's own numbers follow the locale. */
gboolean
ps_cli_parse_percent (const char *option, const char *value, double *share, GError **error);

/* One line on standard error, sanitized. */
void ps_cli_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);

G_END_DECLS
