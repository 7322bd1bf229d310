#include "ps-source-model-private.h"

#include "ps-properties.h"

#define QUICK_CODE_BYTES (32 << 10)

G_DEFINE_FINAL_TYPE (PsSourceModel, ps_source_model, G_TYPE_OBJECT)

/* The input of all three kinds of work. Each uses some members. */
typedef struct
{
  guint32 function;
  const char *file; /* interned */
  PsSyntax syntax;
  gboolean shows_assembly;
  PsCodeReader *reader;
  PsAnnotation *annotation;
  PsListing *listing;
  PsSourceFile *source; /* `file`, if it has been read */
} Work;

static void
work_free (gpointer data)
{
  Work *work = data;

  ps_clear_later (&work->reader, ps_code_reader_unref);
  ps_clear_later (&work->annotation, ps_annotation_unref);
  ps_clear_later (&work->listing, ps_listing_unref);
  ps_clear_later (&work->source, ps_source_file_unref);
  g_free (work);
}

static Work *
new_work (PsSourceModel *self)
{
  Work *work = g_new0 (Work, 1);

  work->function = self->function;
  work->file = self->place.file;
  work->syntax = self->syntax;
  work->shows_assembly = self->shows_assembly;
  work->reader = ps_code_reader_ref (self->reader);
  work->annotation = self->annotation != NULL ? ps_annotation_ref (self->annotation) : NULL;
  work->listing = self->listing != NULL ? ps_listing_ref (self->listing) : NULL;
  return work;
}

static gpointer
run_loading (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Work *work = input;

  if (work->source == NULL && work->file != NULL)
    work->source = ps_code_reader_load_source (work->reader, work->annotation->function, work->file,
                                               cancellable);
  return ps_code_text_new_source (work->annotation, work->source);
}

static void load_source (PsSourceModel *self);

static void
apply_loading (gpointer owner, gpointer result, const GError *error)
{
  PsSourceModel *self = owner;
  const PsCodeText *text = result;

  ps_source_model_link_source (self, ps_code_pane_take_text (self->source, result));
  if (text->annotation != self->annotation)
    load_source (self);
  ps_notify_changes (self);
}

/* Reading can take long, so newer costs wait for it rather than start it again. A file is read once
 * for each function, which shows edits at the next. */
static void
load_source (PsSourceModel *self)
{
  static const PsJob job = { run_loading, apply_loading, work_free,
                             (GDestroyNotify) ps_code_text_unref };
  const PsCodeText *shown = ps_code_pane_get_text (self->source);
  Work *work;

  if (ps_worker_is_busy (self->loader))
    return;

  work = new_work (self);
  if (shown != NULL && shown->source != NULL &&
      shown->annotation->function == self->annotation->function)
    work->source = ps_source_file_ref (shown->source);
  ps_worker_submit (self->loader, &job, NULL, work);
}

void
ps_source_model_open (PsSourceModel *self, PsSourceLine place)
{
  gboolean same_file = g_strcmp0 (place.file, self->place.file) == 0;

  self->place = (PsSourceLine){ g_intern_string (place.file), place.line };
  if (same_file)
    {
      ps_source_model_link_source (self, TRUE);
      return;
    }

  ps_worker_cancel (self->loader);
  ps_code_pane_take_text (self->source, NULL);
  load_source (self);
}

static void sum (PsSourceModel *self);

static gpointer
run_listing (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *work = input;

  return ps_listing_new (work->annotation, work->reader, work->syntax, cancellable);
}

static void
apply_listing (gpointer owner, gpointer result, const GError *error)
{
  PsSourceModel *self = owner;

  ps_clear_later (&self->listing, ps_listing_unref);
  self->listing = result;
  sum (self);
}

gboolean
ps_source_model_lacks_listing (PsSourceModel *self)
{
  return self->annotation != NULL && self->annotation->function == self->function &&
         (self->listing == NULL || !ps_listing_covers (self->listing, self->annotation) ||
          (self->listing->has_two_syntaxes && self->listing->syntax != self->syntax));
}

/* How often a line ran is known only from its instructions. */
static void
ensure_listing (PsSourceModel *self)
{
  static const PsJob job = { run_listing, apply_listing, work_free,
                             (GDestroyNotify) ps_listing_unref };

  if (ps_source_model_lacks_listing (self) && !ps_worker_is_busy (self->disassembler) &&
      (self->shows_assembly || self->annotation->has_branches))
    ps_worker_submit (self->disassembler, &job, NULL, new_work (self));
  ps_notify_changes (self);
}

/* With its binary open already, a small function's instructions come so soon that to show its
 * lines first would only cost frames. */
static gboolean
is_quick_to_list (const PsAnnotation *annotation, const PsAnnotation *before)
{
  const PsFunction *functions = annotation->selection->profile->functions;
  guint64 size = 0;

  for (guint i = 0; i < annotation->pieces->len; i++)
    size += MIN (g_array_index (annotation->pieces, PsCodeRange, i).size, QUICK_CODE_BYTES);
  return size < QUICK_CODE_BYTES && before != NULL && before->listing != NULL &&
         before->listing->problem == NULL &&
         functions[before->function].dso == functions[annotation->function].dso;
}

static gpointer
run_sums (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *work = input;
  const PsAnnotation *before = work->annotation;
  g_autoptr (PsAnnotation) annotation =
      before != NULL && before->selection == selection && before->function == work->function
          ? ps_annotation_new_listed (before, work->listing)
          : ps_annotation_new (selection, work->function, work->listing);
  g_autoptr (PsListing) listing = NULL;
  g_autoptr (PsAnnotation) listed = NULL;

  if (work->listing == NULL && work->shows_assembly && is_quick_to_list (annotation, before))
    listing = ps_listing_new (annotation, work->reader, work->syntax, cancellable);
  if (listing != NULL)
    listed = ps_annotation_new_listed (annotation, listing);
  return ps_code_text_new_assembly (listed != NULL ? listed : annotation);
}

static PsSourceLine
find_hottest_line (const PsAnnotation *annotation)
{
  const PsAnnotatedFile *file = (const PsAnnotatedFile *) annotation->files->data;

  return annotation->files->len > 0 ? (PsSourceLine){ file->name, file->hottest_line }
                                    : (PsSourceLine){ 0 };
}

/* With @stays, the cursor keeps its instruction when the text changes around it. */
static void
show_assembly (PsSourceModel *self, PsCodeText *text, gboolean stays)
{
  const PsInstruction *at = ps_code_text_get_instruction (ps_code_pane_get_text (self->assembly),
                                                          ps_code_pane_get_row (self->assembly));
  guint32 index = stays && at != NULL && at->text != NULL
                      ? ps_instructions_find (text->annotation->instructions, at->address)
                      : PS_NONE;
  gboolean differs = ps_code_pane_take_text (self->assembly, text);

  if (differs)
    ps_code_pane_go_to (self->assembly, ps_code_text_find_row (text, index));
  ps_source_model_link_assembly (self, !stays || (differs && index == PS_NONE));
}

static void
apply_sums (gpointer owner, gpointer result, const GError *error)
{
  PsSourceModel *self = owner;
  PsCodeText *text = result;
  gboolean is_new = self->annotation == NULL || self->annotation->function != self->function;
  gboolean is_aimed = self->aimed_function == self->function;

  /* The place stays under another query, so that the user can watch its cost change. */
  gboolean stays =
      !is_new && !is_aimed && (self->place.file != NULL || text->annotation->files->len == 0);

  ps_clear_later (&self->annotation, ps_annotation_unref);
  self->annotation = ps_annotation_ref (text->annotation);
  self->aimed_function = PS_NONE;
  if (self->listing == NULL && self->annotation->listing != NULL)
    self->listing = ps_listing_ref (self->annotation->listing);
  if (is_new)
    {
      g_clear_object (&self->info);
      self->info = ps_function_info_new (self->annotation->selection->profile, self->function);
    }

  if (!stays)
    {
      ps_source_model_open (self, is_aimed && self->aim.file != NULL
                                      ? self->aim
                                      : find_hottest_line (self->annotation));
      self->active = self->place.file != NULL ? self->source : self->assembly;
    }

  load_source (self);
  show_assembly (self, text, stays);
  ensure_listing (self);
}

static void
sum (PsSourceModel *self)
{
  static const PsJob job = { run_sums, apply_sums, work_free, (GDestroyNotify) ps_code_text_unref };

  ps_worker_submit (self->summer, &job, ps_session_get_selection (self->session), new_work (self));
}

static void
choose_function (PsSourceModel *self, guint32 function)
{
  ps_worker_cancel (self->summer);
  ps_worker_cancel (self->disassembler);
  ps_clear_later (&self->listing, ps_listing_unref);
  self->function = function;
}

void
ps_source_model_update (PsSourceModel *self, PsSession *session)
{
  if (self->session == NULL)
    {
      self->session = g_object_ref (session);
      self->closing = g_cancellable_new ();
      self->reader =
          ps_code_reader_new (ps_session_get_profile (session),
                              ps_session_get_symbol_options (session), NULL, self->closing);
    }

  if (ps_session_get_function (session) != self->function)
    choose_function (self, ps_session_get_function (session));
  sum (self);
}

void
ps_source_model_clear (PsSourceModel *self)
{
  choose_function (self, PS_NONE);
  ps_worker_cancel (self->loader);
  g_cancellable_cancel (self->closing);
  g_clear_object (&self->closing);
  ps_clear_later (&self->reader, ps_code_reader_unref);
  ps_clear_later (&self->annotation, ps_annotation_unref);
  g_clear_object (&self->info);
  g_clear_object (&self->session);
  self->place = (PsSourceLine){ 0 };
  self->aimed_function = PS_NONE;

  ps_code_pane_take_text (self->source, NULL);
  ps_code_pane_take_text (self->assembly, NULL);
  ps_notify_changes (self);
}

void
ps_source_model_set_syntax (PsSourceModel *self, const char *name)
{
  self->syntax = g_strcmp0 (name, "intel") == 0 ? PS_SYNTAX_INTEL : PS_SYNTAX_ATT;
  ensure_listing (self);
}

void
ps_source_model_set_shows_assembly (PsSourceModel *self, gboolean shows)
{
  self->shows_assembly = shows;
  ensure_listing (self);
}

static void
ps_source_model_dispose (GObject *object)
{
  PsSourceModel *self = PS_SOURCE_MODEL (object);

  if (self->session != NULL)
    ps_source_model_clear (self);

  G_OBJECT_CLASS (ps_source_model_parent_class)->dispose (object);
}

static void
ps_source_model_finalize (GObject *object)
{
  PsSourceModel *self = PS_SOURCE_MODEL (object);

  ps_worker_free (self->summer);
  ps_worker_free (self->loader);
  ps_worker_free (self->disassembler);
  g_object_unref (self->source);
  g_object_unref (self->assembly);

  G_OBJECT_CLASS (ps_source_model_parent_class)->finalize (object);
}

static void
ps_source_model_class_init (PsSourceModelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ps_source_model_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_source_model_finalize;
  ps_source_model_install_properties (klass);
}

static PsCodePane *
new_pane (PsSourceModel *self)
{
  PsCodePane *pane = g_object_new (PS_TYPE_CODE_PANE, NULL);

  g_signal_connect_object (pane, "row-chosen", G_CALLBACK (ps_source_model_follow_cursor), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (pane, "row-activated", G_CALLBACK (ps_source_model_follow_jump), self,
                           G_CONNECT_SWAPPED);
  return pane;
}

static void
ps_source_model_init (PsSourceModel *self)
{
  self->function = self->aimed_function = PS_NONE;
  self->shows_assembly = TRUE;
  self->summer = ps_worker_new (self);
  self->loader = ps_worker_new (self);
  self->disassembler = ps_worker_new (self);
  self->active = self->source = new_pane (self);
  self->assembly = new_pane (self);
}
