/* Cost by cache line, variable, field or mapping, and a look into the selected one. */

#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-data-list.h"
#include "ps-layout-view.h"
#include "ps-memory-section.h"
#include "ps-properties.h"
#include "ps-source-link.h"

/* Of the height. */
#define LEAST_DETAIL_SHARE 0.55
#define ROW_SHARE 0.055

#define PS_TYPE_MEMORY_PAGE (ps_memory_page_get_type ())
G_DECLARE_FINAL_TYPE (PsMemoryPage, ps_memory_page, PS, MEMORY_PAGE, PsPage)

struct _PsMemoryPage
{
  PsPage parent_instance;

  PsBreakpoint *panes;
  PsTableView *table, *code;
  GtkMenuButton *key_button;
  GtkCheckButton *only_shared;
  PsWorker *looking;
  PsDataInfo *info;

  double share; /* that the panes were last given */
  PsDataKey key;
  gboolean key_was_chosen;
  const PsAccess *followed; /* of the row that the user selected, or NULL */
};

G_DEFINE_FINAL_TYPE (PsMemoryPage, ps_memory_page, PS_TYPE_PAGE)

#define LIST(self) ((PsDataList *) ps_page_get_result (PS_PAGE (self)))

static const char *const key_names[] = { "line", "variable", "field", "mapping" };

typedef struct
{
  PsDataKey key;
  PsDataOrder order;
  const PsAccess *followed;
} Listing;

typedef struct
{
  PsDataList *list;
  guint row;
} Looking;

static PsDataInfo *
get_info (PsMemoryPage *self)
{
  return self->info;
}

static void
take_info (gpointer page, gpointer info, const GError *error)
{
  PsMemoryPage *self = page;
  gpointer old = self->info;

  self->info = info;
  ps_notify_changes (self);
  ps_release_later (old, g_object_unref);
}

static gpointer
look (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_data_list_look_into (((Looking *) input)->list, ((Looking *) input)->row);
}

static void
looking_free (gpointer input)
{
  g_object_unref (((Looking *) input)->list);
  g_free (input);
}

static void
look_into (PsMemoryPage *self, guint row)
{
  static const PsJob job = { look, take_info, looking_free, g_object_unref };
  Looking looking = { g_object_ref (LIST (self)), row };

  ps_worker_submit (self->looking, &job, NULL, g_memdup2 (&looking, sizeof looking));
}

static void
on_row_selected (PsMemoryPage *self, guint row)
{
  self->followed = ps_data_list_get_access (LIST (self), row);
  look_into (self, row);
}

static void
on_order_changed (PsMemoryPage *self)
{
  self->followed = NULL;
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static guint32
get_function (gpointer data, guint row)
{
  return ps_data_info_get_frame (PS_MEMORY_PAGE (data)->info, row).function;
}

static void
on_code_activated (PsMemoryPage *self, guint row)
{
  ps_window_show_source (ps_window_for_widget (GTK_WIDGET (self)),
                         ps_data_info_get_frame (self->info, row),
                         ps_data_info_get_event (self->info, row));
}

static gpointer
list (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Listing *it = input;

  return ps_data_list_new (selection, it->key, it->order, it->followed, cancellable, error);
}

/* A short table above the details leaves them its room. */
static void
fit_panes (PsMemoryPage *self)
{
  const PsTable *table = ps_table_view_get_table (self->table);
  double share = LEAST_DETAIL_SHARE;

  if (table != NULL && ps_breakpoint_is_narrow (self->panes))
    share = MAX (share, 1 - ROW_SHARE * (table->n_rows + 2.0));
  if (share == self->share)
    return;

  g_object_set (self->panes, "share", self->share = share, NULL);
  gtk_widget_queue_allocate (GTK_WIDGET (self->panes));
}

static void
take_list (gpointer page, gpointer result, const GError *error)
{
  PsMemoryPage *self = page;
  guint row = result != NULL ? ps_data_list_get_first_choice (result) : PS_NONE;

  ps_page_apply_result (page, result, error);
  if (row == PS_NONE)
    return;

  fit_panes (self);
  ps_table_view_select (self->table, row);
  look_into (self, row);
}

static void
set_key (PsMemoryPage *self, PsDataKey key)
{
  GActionMap *window = G_ACTION_MAP (ps_window_for_widget (GTK_WIDGET (self)));
  g_autofree char *label = NULL;

  self->key = key;
  g_menu_model_get_item_attribute (gtk_menu_button_get_menu_model (self->key_button), key, "label",
                                   "s", &label);
  gtk_menu_button_set_label (self->key_button, label);
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (window, "memory-grouping")),
      g_variant_new_string (key_names[key]));
}

static void
ps_memory_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { list, take_list, g_free, g_object_unref };
  PsMemoryPage *self = PS_MEMORY_PAGE (page);
  const PsProfile *profile = ps_session_get_profile (ps_page_get_session (page));
  gboolean may_share = ps_profile_may_show_sharing (profile), descending = TRUE;
  guint column = ps_table_view_get_sort (self->table, &descending);
  Listing listing;

  if (!(changes & PS_CHANGE_SELECTION))
    return;

  if (!(profile->has & PS_HAS_ACCESSES))
    {
      ps_page_show_empty (page, "ps-memory-symbolic", _ ("No Data Addresses"),
                          _ ("Record memory accesses, or page faults or watchpoints with “-d”."));
      ps_page_offer_command (page, "perf mem record -g -- ./program");
      return;
    }

  /* A page fault is about its page, and hardly two are in one line. */
  if (!self->key_was_chosen)
    set_key (self, may_share ? PS_DATA_BY_LINE : PS_DATA_BY_VARIABLE);
  gtk_widget_set_visible (GTK_WIDGET (self->only_shared), may_share);

  listing = (Listing){ self->key,
                       { column != PS_NONE ? column : PS_DATA_SHARE, !descending,
                         may_share && gtk_check_button_get_active (self->only_shared) },
                       self->followed };
  ps_page_show_content (page);
  ps_page_compute (page, &job, g_memdup2 (&listing, sizeof listing));
}

static void
ps_memory_page_reset (PsPage *page)
{
  PsMemoryPage *self = PS_MEMORY_PAGE (page);

  self->followed = NULL;
  ps_worker_cancel (self->looking);
  take_info (self, NULL, NULL);
  ps_table_view_set_table (self->table, NULL);
  ps_table_view_set_table (self->code, NULL);
}

static void
ps_memory_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsMemoryPage *self = PS_MEMORY_PAGE (page);

  g_ptr_array_add (arguments, g_strdup ("memory"));
  g_ptr_array_add (arguments, g_strconcat ("--by=", key_names[self->key], NULL));
  if (gtk_check_button_get_active (self->only_shared) &&
      gtk_widget_get_visible (GTK_WIDGET (self->only_shared)))
    g_ptr_array_add (arguments, g_strdup ("--shared"));
}

static void
ps_memory_page_take_option (PsPage *page, const char *option)
{
  if (g_str_has_prefix (option, "--by="))
    gtk_widget_activate_action (GTK_WIDGET (page), "win.memory-grouping", "s",
                                option + strlen ("--by="));
}

static void
ps_memory_page_dispose (GObject *object)
{
  PsMemoryPage *self = PS_MEMORY_PAGE (object);

  g_clear_pointer (&self->looking, ps_worker_free);
  g_clear_object (&self->info);

  G_OBJECT_CLASS (ps_memory_page_parent_class)->dispose (object);
}

static void
ps_memory_page_class_init (PsMemoryPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_memory_page_dispose;
  page_class->needs = PS_HAS_ACCESSES;
  page_class->reset = ps_memory_page_reset;
  page_class->update = ps_memory_page_update;
  page_class->add_command = ps_memory_page_add_command;
  page_class->take_option = ps_memory_page_take_option;

  PS_INSTALL_PROPERTIES (klass, { "info", PS_TYPE_DATA_INFO, get_info });

  g_type_ensure (PS_TYPE_DATA_LIST);
  g_type_ensure (PS_TYPE_LAYOUT_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/memory/ps-memory-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsMemoryPage, panes);
  gtk_widget_class_bind_template_child (widget_class, PsMemoryPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsMemoryPage, code);
  gtk_widget_class_bind_template_child (widget_class, PsMemoryPage, key_button);
  gtk_widget_class_bind_template_child (widget_class, PsMemoryPage, only_shared);
  gtk_widget_class_bind_template_callback (widget_class, fit_panes);
  gtk_widget_class_bind_template_callback (widget_class, on_code_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_order_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
ps_memory_page_init (PsMemoryPage *self)
{
  self->looking = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_set_sort (self->table, PS_DATA_SHARE, TRUE);
  ps_table_view_show_all_rows (self->code);
  ps_table_view_set_function_menu (self->code, get_function, self, NULL);
  ps_page_set_table (PS_PAGE (self), self->table);
}

static void
change_grouping (GSimpleAction *action, GVariant *name, gpointer window)
{
  PsMemoryPage *self = PS_MEMORY_PAGE (ps_window_get_page (window, "memory"));

  for (PsDataKey key = 0; key < G_N_ELEMENTS (key_names); key++)
    if (g_str_equal (key_names[key], g_variant_get_string (name, NULL)))
      {
        self->key_was_chosen = TRUE;
        set_key (self, key);
        ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
      }
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry actions[] = { { "memory-grouping", NULL, "s", "'line'",
                                            change_grouping } };

  ps_window_add_page (window, "memory", PS_TYPE_MEMORY_PAGE);
  ps_window_add_profile_actions (window, actions, G_N_ELEMENTS (actions), window);
  ps_window_add_overview_section (window, PS_TYPE_MEMORY_SECTION);
  ps_window_add_details_section (window, PS_TYPE_MEMORY_SECTION);
}

const PsFeature ps_feature_memory = { .window_added = window_added };
