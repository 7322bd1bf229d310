#include "config.h"

#include "ps-compat.h"

#include <glib/gi18n.h>

/* What a window draws around its content where there is no compositor. */
#define FRAME 6

/* A question to the user that has no answer yet. */
typedef struct
{
  GtkWidget *parent;
  GCallback func;
  gpointer data;
  GDestroyNotify destroy;
  PsChooseMode mode;
} Question;

static Question *
question_new (GtkWidget *parent, GCallback func, gpointer data, GDestroyNotify destroy)
{
  Question question = { NULL, func, data, destroy };
  Question *self = g_memdup2 (&question, sizeof question);

  g_set_weak_pointer (&self->parent, parent);
  return self;
}

static void
question_free (gpointer data)
{
  Question *self = data;

  if (self->destroy != NULL)
    self->destroy (self->data);
  g_clear_weak_pointer (&self->parent);
  g_free (self);
}

static gboolean
question_is_wanted (Question *self)
{
  return self->func != NULL && self->parent != NULL && gtk_widget_get_root (self->parent) != NULL;
}

static GtkWindow *
window_of (GtkWidget *widget)
{
  return widget != NULL ? GTK_WINDOW (gtk_widget_get_root (widget)) : NULL;
}

static void
answer_with_files (Question *question, GListModel *files)
{
  for (guint i = 0;
       files != NULL && i < g_list_model_get_n_items (files) && question_is_wanted (question); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      ((PsFileChosenFunc) question->func) (question->parent, file, question->data);
    }
  question_free (question);
}

#if GTK_CHECK_VERSION(4, 10, 0)
static void
on_files_chosen (GObject *source, GAsyncResult *result, gpointer question)
{
  g_autoptr (GListModel) files =
      gtk_file_dialog_open_multiple_finish (GTK_FILE_DIALOG (source), result, NULL);

  answer_with_files (question, files);
}

static void
on_file_chosen (GObject *source, GAsyncResult *result, gpointer data)
{
  GtkFileDialog *dialog = GTK_FILE_DIALOG (source);
  Question *question = data;
  g_autoptr (GFile) file = NULL;

  if (question->mode == PS_CHOOSE_OPEN)
    file = gtk_file_dialog_open_finish (dialog, result, NULL);
  else if (question->mode == PS_CHOOSE_SAVE)
    file = gtk_file_dialog_save_finish (dialog, result, NULL);
  else
    file = gtk_file_dialog_select_folder_finish (dialog, result, NULL);

  if (file != NULL && question_is_wanted (question))
    ((PsFileChosenFunc) question->func) (question->parent, file, question->data);
  question_free (question);
}

static void
ask_for_file (
    Question *question, const char *title, GFile *folder, const char *name, GListModel *filters)
{
  g_autoptr (GtkFileDialog) dialog =
      g_object_new (GTK_TYPE_FILE_DIALOG, "title", title, "initial-folder", folder, "initial-name",
                    name, "filters", g_list_model_get_n_items (filters) ? filters : NULL, NULL);
  GtkWindow *window = window_of (question->parent);

  if (question->mode == PS_CHOOSE_OPEN)
    gtk_file_dialog_open (dialog, window, NULL, on_file_chosen, question);
  else if (question->mode == PS_CHOOSE_SEVERAL)
    gtk_file_dialog_open_multiple (dialog, window, NULL, on_files_chosen, question);
  else if (question->mode == PS_CHOOSE_SAVE)
    gtk_file_dialog_save (dialog, window, NULL, on_file_chosen, question);
  else
    gtk_file_dialog_select_folder (dialog, window, NULL, on_file_chosen, question);
}
#else
static void
on_file_chosen (GtkNativeDialog *dialog, int response, Question *question)
{
  g_autoptr (GListModel) files = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));
  answer_with_files (question, files);
  g_object_unref (dialog);
}

static void
ask_for_file (
    Question *question, const char *title, GFile *folder, const char *name, GListModel *filters)
{
  static const GtkFileChooserAction actions[] = {
    [PS_CHOOSE_OPEN] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [PS_CHOOSE_SEVERAL] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [PS_CHOOSE_SAVE] = GTK_FILE_CHOOSER_ACTION_SAVE,
    [PS_CHOOSE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
  };
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new (title, window_of (question->parent),
                                                              actions[question->mode], NULL, NULL);

  if (question->mode == PS_CHOOSE_SEVERAL)
    gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (dialog), TRUE);
  if (folder != NULL)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (dialog), folder, NULL);
  if (name != NULL && question->mode == PS_CHOOSE_SAVE)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), name);
  for (guint i = 0; i < g_list_model_get_n_items (filters); i++)
    {
      g_autoptr (GtkFileFilter) filter = g_list_model_get_item (filters, i);

      gtk_file_chooser_add_filter (GTK_FILE_CHOOSER (dialog), filter);
    }

  g_signal_connect (dialog, "response", G_CALLBACK (on_file_chosen), question);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}
#endif

void
ps_choose_file (GtkWidget *parent,
                PsChooseMode mode,
                const char *title,
                GFile *folder,
                const char *name,
                GtkFileFilter *filter,
                PsFileChosenFunc func,
                gpointer data,
                GDestroyNotify destroy)
{
  Question *question = question_new (parent, G_CALLBACK (func), data, destroy);
  g_autoptr (GListStore) filters = g_list_store_new (GTK_TYPE_FILE_FILTER);

  if (filter != NULL)
    {
      g_autoptr (GtkFileFilter) all = gtk_file_filter_new ();

      gtk_file_filter_set_name (all, _ ("All Files"));
      gtk_file_filter_add_pattern (all, "*");
      g_list_store_append (filters, filter);
      g_list_store_append (filters, all);
    }

  question->mode = mode;
  ask_for_file (question, title, folder, name, G_LIST_MODEL (filters));
}

#if ADW_CHECK_VERSION(1, 5, 0)
typedef AdwAlertDialog Alert;
#define alert_new(parent, heading, body) ADW_ALERT_DIALOG (adw_alert_dialog_new (heading, body))
#define alert_add_response adw_alert_dialog_add_response
#define alert_set_appearance adw_alert_dialog_set_response_appearance
#define alert_present(alert, parent) adw_dialog_present (ADW_DIALOG (alert), parent)
#else
typedef AdwMessageDialog Alert;
#define alert_new(parent, heading, body)                                                           \
  ADW_MESSAGE_DIALOG (adw_message_dialog_new (window_of (parent), heading, body))
#define alert_add_response adw_message_dialog_add_response
#define alert_set_appearance adw_message_dialog_set_response_appearance
#define alert_present(alert, parent) gtk_window_present (GTK_WINDOW (alert))
#endif

void
ps_alert (GtkWidget *parent, const char *heading, const char *body)
{
  Alert *alert = alert_new (parent, heading, body);

  alert_add_response (alert, "close", _ ("_Close"));
  alert_present (alert, parent);
}

static void
on_confirmed (Alert *alert, const char *response, Question *question)
{
  if (question_is_wanted (question))
    ((PsConfirmedFunc) question->func) (question->parent, question->data);
}

void
ps_confirm (GtkWidget *parent,
            const char *heading,
            const char *body,
            const char *verb,
            gboolean destructive,
            PsConfirmedFunc func,
            gpointer data,
            GDestroyNotify destroy)
{
  Question *question = question_new (parent, G_CALLBACK (func), data, destroy);
  Alert *alert = alert_new (parent, heading, body);

  alert_add_response (alert, "close", _ ("_Cancel"));
  alert_add_response (alert, "agree", verb);
  alert_set_appearance (alert, "agree",
                        destructive ? ADW_RESPONSE_DESTRUCTIVE : ADW_RESPONSE_SUGGESTED);
  g_object_set_data_full (G_OBJECT (alert), "question", question, question_free);
  g_signal_connect (alert, "response::agree", G_CALLBACK (on_confirmed), question);
  alert_present (alert, parent);
}

gpointer
ps_widget_find_shown (GtkWidget *top, GType type)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  g_ptr_array_add (queue, top);
  for (guint i = 0; i < queue->len; i++)
    for (GtkWidget *child = gtk_widget_get_first_child (queue->pdata[i]); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      {
        if (!gtk_widget_get_visible (child) || !gtk_widget_get_child_visible (child))
          continue;
        if (G_TYPE_CHECK_INSTANCE_TYPE (child, type))
          return child;
        g_ptr_array_add (queue, child);
      }

  return NULL;
}

/* A scrolled window asks for the height that its child has before any line wraps. Returns how much
 * more the first one below @content needs at @width. */
static int
measure_wrapping (GtkWidget *content, int width)
{
  GtkWidget *widget = ps_widget_find_shown (content, GTK_TYPE_VIEWPORT);
  int least, wrapped, unwrapped;

  if (widget == NULL)
    return 0;

  gtk_widget_measure (widget, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
  gtk_widget_measure (widget, GTK_ORIENTATION_VERTICAL, MAX (width, least), NULL, &wrapped, NULL,
                      NULL);
  gtk_widget_measure (widget, GTK_ORIENTATION_VERTICAL, -1, NULL, &unwrapped, NULL, NULL);
  return MAX (wrapped - unwrapped, 0);
}

void
ps_dialog_present (
    GtkWidget *parent, GtkWidget *content, const char *title, int width, int height, gboolean modal)
{
  GtkWidget *overlay = g_object_new (ADW_TYPE_TOAST_OVERLAY, "child", content, NULL);
  GtkEventController *keys;
  GtkWindow *window;

#if ADW_CHECK_VERSION(1, 5, 0)
  if (modal)
    {
      /* A sheet is narrower than @width, for which its height would be measured. */
      gboolean is_sheet =
          parent != NULL && gtk_widget_get_width (GTK_WIDGET (window_of (parent))) <= 450;

      adw_dialog_present (g_object_new (ADW_TYPE_DIALOG, "child", overlay, "title", title,
                                        "content-width", width, "content-height", height,
                                        "follows-content-size", is_sheet && height < 0, NULL),
                          parent);
      return;
    }
#endif

  if (parent != NULL)
    width = MIN (width, MAX (gtk_widget_get_width (GTK_WIDGET (window_of (parent))), 360));

  window = g_object_new (ADW_TYPE_WINDOW, "content", overlay, "title", title, "default-width",
                         width, "default-height", height, "modal", modal && parent != NULL,
                         "transient-for", window_of (parent), "destroy-with-parent", TRUE,
                         "application", g_application_get_default (), NULL);
  keys = gtk_shortcut_controller_new ();
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys), gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Escape, 0),
                                                        gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (GTK_WIDGET (window), keys);

  if (height < 0 && parent != NULL)
    {
      gtk_widget_measure (overlay, GTK_ORIENTATION_VERTICAL, -1, NULL, &height, NULL, NULL);
      gtk_window_set_default_size (
          window, width,
          MIN (height + measure_wrapping (content, width - 2 * FRAME) + 2 * FRAME,
               gtk_widget_get_height (GTK_WIDGET (window_of (parent)))));
    }
  gtk_window_present (window);
}

void
ps_dialog_fit_height (GtkWidget *content, int width)
{
#if ADW_CHECK_VERSION(1, 5, 0)
  adw_dialog_set_content_height (ADW_DIALOG (gtk_widget_get_ancestor (content, ADW_TYPE_DIALOG)),
                                 -1);
#else
  gtk_window_set_default_size (window_of (content), width, -1);
#endif
}

void
ps_close_window (GtkWindow *window)
{
#if ADW_CHECK_VERSION(1, 5, 0)
  g_autoptr (GListModel) dialogs =
      ADW_IS_APPLICATION_WINDOW (window)
          ? adw_application_window_get_dialogs (ADW_APPLICATION_WINDOW (window))
      : ADW_IS_WINDOW (window) ? adw_window_get_dialogs (ADW_WINDOW (window))
                               : NULL;

  for (guint i = dialogs != NULL ? g_list_model_get_n_items (dialogs) : 0; i > 0; i--)
    {
      g_autoptr (AdwDialog) dialog = g_list_model_get_item (dialogs, i - 1);

      if (dialog != NULL)
        adw_dialog_force_close (dialog);
    }
#endif

  gtk_window_close (window);
}

void
ps_dialog_close (GtkWidget *content)
{
#if ADW_CHECK_VERSION(1, 5, 0)
  GtkWidget *dialog = gtk_widget_get_ancestor (content, ADW_TYPE_DIALOG);

  if (dialog != NULL)
    {
      adw_dialog_close (ADW_DIALOG (dialog));
      return;
    }
#endif

  if (window_of (content) != NULL)
    gtk_window_close (window_of (content));
}

void
ps_widget_get_color (GtkWidget *widget, GdkRGBA *color)
{
#if GTK_CHECK_VERSION(4, 10, 0)
  gtk_widget_get_color (widget, color);
#else
  gtk_style_context_get_color (gtk_widget_get_style_context (widget), color);
#endif
}

void
ps_widget_get_accent (GtkWidget *widget, GdkRGBA *color)
{
  AdwStyleManager *manager = adw_style_manager_get_default ();

#if ADW_CHECK_VERSION(1, 6, 0)
  adw_accent_color_to_standalone_rgba (adw_style_manager_get_accent_color (manager),
                                       adw_style_manager_get_dark (manager), color);
#else
  /* Before 1.6 the accent is always blue. */
  gdk_rgba_parse (color, adw_style_manager_get_dark (manager) ? "#78aeed" : "#1c71d8");
#endif
}

void
ps_split_button_name_dropdown (AdwSplitButton *button)
{
  for (GtkWidget *part = gtk_widget_get_first_child (GTK_WIDGET (button)); part != NULL;
       part = gtk_widget_get_next_sibling (part))
    if (GTK_IS_MENU_BUTTON (part))
      gtk_accessible_update_property (GTK_ACCESSIBLE (part), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      adw_split_button_get_dropdown_tooltip (button), -1);
}

static gboolean
name_menu_item (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  GtkWidget *label = g_value_get_object (values), *item = gtk_widget_get_parent (label);
  GtkAccessibleRole role;

  if (!GTK_IS_LABEL (label) || item == NULL ||
      g_str_equal (gtk_widget_get_css_name (label), "accelerator"))
    return TRUE;

  role = gtk_accessible_get_accessible_role (GTK_ACCESSIBLE (item));
  if (role == GTK_ACCESSIBLE_ROLE_MENU_ITEM || role == GTK_ACCESSIBLE_ROLE_MENU_ITEM_CHECKBOX ||
      role == GTK_ACCESSIBLE_ROLE_MENU_ITEM_RADIO)
    {
      gtk_accessible_reset_relation (GTK_ACCESSIBLE (item), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
      gtk_accessible_update_property (GTK_ACCESSIBLE (item), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      gtk_label_get_text (GTK_LABEL (label)), -1);
    }
  return TRUE;
}

void
ps_name_menu_items (void)
{
  g_type_class_unref (g_type_class_ref (GTK_TYPE_WIDGET));
  g_signal_add_emission_hook (g_signal_lookup ("map", GTK_TYPE_WIDGET), 0, name_menu_item, NULL,
                              NULL);
}

void
ps_gutter_lines_get_cell (GtkSourceGutterLines *lines, guint line, int *y, int *height)
{
  GtkSourceGutterRendererAlignmentMode mode = GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL;

#if GTK_SOURCE_CHECK_VERSION(5, 18, 0)
  double exact_y, exact_height;

  gtk_source_gutter_lines_get_line_extent (lines, line, mode, &exact_y, &exact_height);
  *y = exact_y;
  *height = exact_height;
#else
  gtk_source_gutter_lines_get_line_yrange (lines, line, mode, y, height);
#endif
}

static gboolean
drop_popover (gpointer popover)
{
  gtk_widget_unparent (popover);
  return G_SOURCE_REMOVE;
}

static void
on_popover_closed (GtkPopover *popover)
{
  /* The chosen item's action is looked up after this, through the popover's parent. */
  g_idle_add_full (G_PRIORITY_DEFAULT, drop_popover, g_object_ref (popover), g_object_unref);
}

/* GTK would start from the window, and a widget on the way that places the focus itself would take
 * it out of the menu. */
static void
on_popover_move_focus (GtkWidget *popover, GtkDirectionType direction)
{
  g_signal_stop_emission_by_name (popover, "move-focus");
  gtk_widget_child_focus (popover, direction);
}

/* A menu gets its separators late, and only a parent with a layout manager would make room. */
static gboolean
fit_popover (gpointer popover)
{
  gtk_widget_queue_resize (popover);
  if (gtk_widget_get_mapped (popover))
    gtk_popover_present (popover);
  return G_SOURCE_REMOVE;
}

void
ps_popup_menu (GtkWidget *widget, GMenuModel *menu, double x, double y)
{
  GtkWidget *popover = gtk_popover_menu_new_from_model (menu);

  gtk_widget_set_parent (popover, widget);
  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover), &(GdkRectangle){ x, y, 1, 1 });
  g_signal_connect (popover, "closed", G_CALLBACK (on_popover_closed), NULL);
  g_signal_connect_object (widget, "unrealize", G_CALLBACK (gtk_widget_unparent), popover,
                           G_CONNECT_SWAPPED);
  g_signal_connect (popover, "move-focus", G_CALLBACK (on_popover_move_focus), NULL);
  gtk_popover_popup (GTK_POPOVER (popover));
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, fit_popover, g_object_ref (popover), g_object_unref);
}
