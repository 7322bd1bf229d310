/* What a PsSourceModel tells its page. */

#include "config.h"

#include "ps-source-model-private.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-properties.h"

static PsCodePane *
get_source (PsSourceModel *self)
{
  return self->source;
}

static PsCodePane *
get_assembly (PsSourceModel *self)
{
  return self->assembly;
}

static PsFunctionInfo *
get_function (PsSourceModel *self)
{
  return self->info;
}

static char *
dup_summary (PsSourceModel *self)
{
  const PsAnnotation *it = self->annotation;
  g_autofree char *total = NULL, *own = NULL;

  if (it == NULL)
    return NULL;

  total = ps_format_share (ps_selection_share (it->selection, it->total));
  own = ps_format_share (ps_selection_share (it->selection, it->self));
  return g_strdup_printf (it->only_inlined ? _ ("Total %s, self %s, always inlined")
                                           : _ ("Total %s, self %s"),
                          total, own);
}

static char *
dup_status (PsSourceModel *self)
{
  return ps_code_pane_dup_description (self->active);
}

static const char *
get_skid (PsSourceModel *self)
{
  return self->annotation != NULL ? ps_annotation_explain_skid (self->annotation) : NULL;
}

static gboolean
has_skid (PsSourceModel *self)
{
  return get_skid (self) != NULL;
}

static const char *
get_file (PsSourceModel *self)
{
  return self->place.file != NULL ? self->place.file : "";
}

static void
set_file (PsSourceModel *self, const char *name)
{
  const PsAnnotatedFile *file =
      self->annotation != NULL ? ps_annotation_find_file (self->annotation, name) : NULL;

  if (file == NULL)
    return;

  ps_source_model_open (self, (PsSourceLine){ file->name, file->hottest_line });
  ps_source_model_link_assembly (self, TRUE);
  self->active = self->source;
  ps_notify_changes (self);
}

static gboolean
has_file (PsSourceModel *self)
{
  return self->place.file != NULL;
}

/* NULL until it has been looked for. */
static const PsSourceFile *
get_source_file (PsSourceModel *self)
{
  const PsCodeText *text = ps_code_pane_get_text (self->source);

  return text != NULL ? text->source : NULL;
}

static char *
dup_file_label (PsSourceModel *self)
{
  g_autofree char *base = has_file (self) ? g_path_get_basename (self->place.file) : NULL;

  if (get_source_file (self) != NULL && ps_code_pane_get_text (self->source)->is_partial)
    /* Translators: %s is a long source file, of which only the lines near its costs are shown. */
    return g_strdup_printf (_ ("Parts of %s"), base);
  return g_steal_pointer (&base);
}

static char *
dup_file_tooltip (PsSourceModel *self)
{
  const PsSourceFile *source = get_source_file (self);
  g_autoptr (GString) tried = NULL;

  if (source == NULL || source->path != NULL)
    return g_strdup (source != NULL ? source->path : self->place.file);

  tried = g_string_new (NULL);
  for (guint i = 0; i < source->tried->len; i++)
    g_string_append_printf (tried, i > 0 ? "\n%s" : "%s", (char *) source->tried->pdata[i]);
  return g_strdup_printf (_ ("Looked for:\n%s"), tried->str);
}

static gboolean
needs_locating (PsSourceModel *self)
{
  const PsCodeText *text = ps_code_pane_get_text (self->source);

  return text != NULL && text->source != NULL &&
         ps_annotation_doubts_source (text->annotation, text->source);
}

PsSourceLine
ps_source_model_get_place (PsSourceModel *self)
{
  return self->place;
}

char *
ps_source_model_dup_location (PsSourceModel *self)
{
  const PsSourceFile *source = get_source_file (self);

  return g_strdup_printf ("%s:%u",
                          source != NULL && source->path != NULL ? source->path : self->place.file,
                          self->place.line);
}

const char *
ps_source_model_get_path (PsSourceModel *self)
{
  return get_source_file (self) != NULL ? get_source_file (self)->raw_path : NULL;
}

static gboolean
can_edit (PsSourceModel *self)
{
  return ps_source_model_get_path (self) != NULL;
}

static const char *
get_syntax (PsSourceModel *self)
{
  return self->syntax == PS_SYNTAX_INTEL ? "intel" : "att";
}

static gboolean
has_two_syntaxes (PsSourceModel *self)
{
  return self->listing != NULL && self->listing->has_two_syntaxes;
}

static gboolean
shows_assembly (PsSourceModel *self)
{
  return self->shows_assembly;
}

GMenuModel *
ps_source_model_list_files (PsSourceModel *self, gboolean inlined, const char *action)
{
  GMenu *menu = g_menu_new ();

  for (guint i = 0; self->annotation != NULL && i < self->annotation->files->len; i++)
    {
      const PsAnnotatedFile *file = &g_array_index (self->annotation->files, PsAnnotatedFile, i);
      g_autofree char *base = g_path_get_basename (file->name);
      g_autofree char *share =
          ps_format_share (ps_selection_share (self->annotation->selection, file->total));
      g_autoptr (GString) label = g_string_new (NULL);
      g_autoptr (GMenuItem) item = NULL;

      g_string_printf (label, "%s · %s", base, share);
      g_string_replace (label, "_", "__", 0); /* or it would be a mnemonic */
      item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target (item, action, "s", file->name);
      if (file->inlined == inlined)
        g_menu_append_item (menu, item);
    }

  return G_MENU_MODEL (menu);
}

gboolean
ps_source_model_applies (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_dsos; i++)
    if (profile->dsos[i].kind == PS_DSO_FILE)
      return TRUE;
  return profile->info->format == PS_FILE_PERF_DATA || (profile->has & PS_HAS_LINES);
}

void
ps_source_model_install_properties (PsSourceModelClass *klass)
{
  PS_INSTALL_PROPERTIES (
      klass, { "source", PS_TYPE_CODE_PANE, get_source, .by_hand = TRUE },
      { "assembly", PS_TYPE_CODE_PANE, get_assembly, .by_hand = TRUE },
      { "function", PS_TYPE_FUNCTION_INFO, get_function },
      { "summary", G_TYPE_STRING, dup_summary, .dups = TRUE },
      { "status", G_TYPE_STRING, dup_status, .dups = TRUE }, { "skid", G_TYPE_STRING, get_skid },
      { "has-skid", G_TYPE_BOOLEAN, has_skid }, { "file", G_TYPE_STRING, get_file, set_file },
      { "has-file", G_TYPE_BOOLEAN, has_file },
      { "file-label", G_TYPE_STRING, dup_file_label, .dups = TRUE },
      { "file-tooltip", G_TYPE_STRING, dup_file_tooltip, .dups = TRUE },
      { "needs-locating", G_TYPE_BOOLEAN, needs_locating },
      { "can-edit", G_TYPE_BOOLEAN, can_edit },
      { "syntax", G_TYPE_STRING, get_syntax, ps_source_model_set_syntax },
      { "has-two-syntaxes", G_TYPE_BOOLEAN, has_two_syntaxes },
      { "shows-assembly", G_TYPE_BOOLEAN, shows_assembly, ps_source_model_set_shows_assembly },
      { "disassembling", G_TYPE_BOOLEAN, ps_source_model_lacks_listing });
}
